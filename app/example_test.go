package app_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"workbench/app"
	"workbench/modes"
	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// Inputs go to any mode, and each mode keeps its state between them.
func Example() {
	session, err := app.Open(app.Options{Settings: []string{"kernel.name=builtin"}})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	for _, in := range []app.Input{
		{Mode: modes.Code, Text: "x = 6 * 7"},
		{Mode: modes.Code, Text: "print(x)"},
		{Mode: modes.Shell, Text: "echo hello; false"},
	} {
		result := session.Run(context.Background(), in)
		for child := range session.Log().Snapshot().Group(result.Block).Children() {
			fmt.Print(child.Head().Plain())
		}
		if !result.OK() {
			fmt.Println("exit status", result.Exit)
		}
	}
	// Output:
	// 42
	// hello
	// exit status 1
}

func ExampleSession_OnEvent() {
	session, err := app.Open(app.Options{Settings: []string{"model=ollama/demo"}, Connect: connectDemo})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	session.OnEvent(func(event app.Event) {
		if event.Kind == transcript.Reply && event.Type == app.Ended {
			fmt.Println(event.State, event.Text)
		}
	})
	session.Run(context.Background(), app.Input{Mode: modes.Prompt, Text: "hello"})
	// Output: done You said hello.
}

// A tool of your own passes the same gate as the built-in ones, and Ask answers what the gate may not allow.
func Example_toolAndApproval() {
	type arguments struct {
		Service string `json:"service" help:"The service to restart"`
	}
	restart := tools.Define("restart", "shell", "Restart a service", func(_ context.Context, args arguments) (*tools.Action, error) {
		return &tools.Action{
			Effects: tools.Effects{Unconfined: "it restarts a live service"},
			Title:   args.Service, Preview: "restart " + args.Service,
			Run: func(_ context.Context, grant tools.Grant) error {
				fmt.Println("restarting", args.Service)
				grant.Answer("it is up again", "")
				return nil
			},
		}, nil
	})
	session, err := app.Open(app.Options{
		Settings: []string{"model=ollama/demo"},
		Connect:  connectDemo, // apis.Connect for the real providers
		Tools:    []tools.Tool{restart},
		Ask: func(_ context.Context, question modes.Question) (modes.Answer, error) {
			fmt.Printf("approving: %s %s\n", question.Call.Tool, question.Call.Arguments)
			return question.Choose(modes.Accept)
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	session.Run(context.Background(), app.Input{Mode: modes.Prompt, Text: "restart the web server"})
	// Output:
	// approving: restart {"service": "web"}
	// restarting web
}

// demo stands in for a model, so that the examples need no server.
type demo struct{}

func connectDemo(llm.Endpoint) (llm.Provider, error) { return demo{}, nil }

func (demo) Models(context.Context) ([]llm.Facts, error) {
	return []llm.Facts{{Name: "demo", Window: 32768}}, nil
}

func (demo) Stream(_ context.Context, request llm.Request, emit func(llm.Event)) (llm.Response, error) {
	parts := request.Messages[len(request.Messages)-1].Parts
	if said := parts[len(parts)-1].Text; strings.Contains(said, "restart") {
		emit(llm.Event{Part: llm.Part{Kind: llm.Call, CallID: "1", Name: "restart", Text: `{"service": "web"}`}})
	} else {
		emit(llm.Event{Part: llm.Part{Kind: llm.Text, Text: "You said hello."}, Delta: true})
	}
	return llm.Response{Stop: llm.Finished}, nil
}
