package tty

import "time"

// verb is what a message between a front and its host means.
type verb string

// The host's requests. The front answers each with verbReply.
const (
	// verbTake puts the terminal in raw mode, and verbRelease puts it back.
	verbTake    verb = "take"
	verbRelease verb = "release"
	verbEdit    verb = "edit"
	verbRun     verb = "run"
	verbOutput  verb = "output"
)

// verbFarewell is the host's last message.
const verbFarewell verb = "farewell"

// The front's messages.
const (
	verbReply     verb = "reply"
	verbResized   verb = "resized"
	verbContinued verb = "continued"
	// verbLeave follows a hang-up, or a signal to end.
	verbLeave verb = "leave"
)

// message goes either way over a link. A change that an older host or front would misread needs a new link.Version.
type message struct {
	Verb verb `json:"verb"`
	// ID pairs a reply with its request.
	ID int `json:"id,omitempty"`
	// Text is the path to edit, or a helper's input or output.
	Text    string        `json:"text,omitempty"`
	Command []string      `json:"command,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"`
	Error   string        `json:"error,omitempty"`

	Farewell Farewell `json:"farewell,omitzero"`
	// Stalled is set with a farewell if the terminal took no output, and so has not been reset.
	Stalled bool `json:"stalled,omitempty"`
}

// Farewell is what a front is to do once it has its terminal back.
type Farewell struct {
	// Text is printed, and Error is failed with.
	Text  string `json:"text,omitempty"`
	Error string `json:"error,omitempty"`
	// Attach is the id of another live session to go on to.
	Attach string `json:"attach,omitempty"`
}
