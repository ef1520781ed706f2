// Package app is workbench without a screen, and its public Go API. The full screen, ask and run are
// all its clients.
//
// # A session
//
// [Open] reads the user's settings, applies [Options] over them and returns a [Session]. It starts no
// process until a mode is used. [Session.Close] ends them all. The session is saved as it goes, and
// [Session.ID] resumes it.
//
// # Inputs
//
// [Session.Run] submits an [Input] and waits for it; [Session.Submit] only queues it. Each mode has
// its own queue. An input is read as if typed, with its prefix or slash command, unless it is Literal.
// For a prompt made of text that the user did not write, also set Pasted, so that no reference in it runs.
//
// # Clients
//
// [Session.Join] adds a [Client], which submits in its own name, has its own signal of change and can
// leave. Every client is asked each question, and the first answer wins. Options.Ask, Options.Intend,
// [Session.Submit] and [Session.Run] are those of a first client, which is all that most programs need.
//
// # Results
//
// A [Result] says how an input ended and names its block. What the input produced stands under that
// block in [Session.Log]. [Session.OnEvent] reports the same as it happens.
//
// # Models, tools and approvals
//
// Prompts need Options.Connect, which is apis.Connect for the real providers. It is not the default, so
// that a program without prompts links no model SDK. Options.Tools adds tools, made with tools.Define
// from a struct of arguments, which may hold lists and other structs.
// A tool declares its effects, and passes the same gate as a built-in one. What the gate may not allow
// by itself goes to Options.Ask, and is refused without it.
package app
