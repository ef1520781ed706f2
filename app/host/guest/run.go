package guest

import (
	"fmt"
	"strings"

	"workbench/app"
	"workbench/modes"
	"workbench/transcript"
)

// mostWaiting is how many replies may wait for a slow guest before it gets only the starts and ends of blocks.
const mostWaiting = 4096

// run submits an input and sends its events. The input is the user's, so it goes on if the guest is lost.
func (t *task) run(text string) Done {
	in := app.Input{Text: text}
	if why := t.refusalFromInside(in); why != "" {
		return Done{Error: why}
	}
	name := fmt.Sprint("run-", t.inputs.Add(1))
	client, leave := t.join(name, t.ask)
	defer leave()
	behind := false
	client.OnEvent(func(event app.Event) {
		isStep := event.Type == app.Grew || event.Type == app.Replaced
		if (event.Author == name || isSessionsWord(event)) && (!isStep || !behind) {
			behind = t.send(Reply{Event: &event}) > mostWaiting || behind
		}
	})
	return Done{OK: client.Run(t.ctx, in).OK()}
}

// isSessionsWord reports whether an event is a warning or a notice of no one's, such as why a command failed.
func isSessionsWord(event app.Event) bool {
	isWord := event.Kind == transcript.Notice || event.Kind == transcript.Event
	return isWord && event.Type == app.Ended && event.Parent == 0 && event.Author == "" && !strings.HasPrefix(event.Name, "/")
}

// refusalFromInside keeps the model from typing as the user, and an input from waiting for the work that sent it.
func (t *task) refusalFromInside(in app.Input) string {
	if !t.inside {
		return ""
	}
	resolved, command := t.session.Resolve(in)
	queue := resolved.Mode
	if command != nil {
		queue = command.Queue
	}
	switch {
	case t.session.Busy(modes.Prompt):
		return "a program inside the session cannot send to it while a model is at work there"
	case command != nil && !app.CodeMayRun(command, resolved.Text):
		return fmt.Sprintf("a program inside the session may be the model's, so it cannot run this /%s: type it yourself", command.Name)
	case t.session.Busy(queue):
		return fmt.Sprintf("a program inside the session cannot send to %s mode while that is busy: it could wait for itself", queue)
	}
	return ""
}
