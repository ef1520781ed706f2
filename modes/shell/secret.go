package shell

import (
	"context"
	"strings"

	"workbench/modes"
	"workbench/transcript"
)

// relaySecret asks the user for the password that an unattended program waits for, and types it.
// It reports whether it did. prompt is the program's block, which may be nil.
func (p *Process) relaySecret(user modes.Asker, prompt *transcript.Block) bool {
	question := modes.Question{Title: "The command asks for a password, which the model will not see", Mode: modes.Prompt, Masked: true}
	if prompt != nil {
		text := strings.TrimSpace(prompt.Plain())
		question.Detail = text[strings.LastIndexByte(text, '\n')+1:]
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		select {
		case <-p.pty.Leader.Exited():
			cancel()
		case <-ctx.Done():
		}
	}()
	answer, err := user.Ask(ctx, question)
	// With the echo back on, the password would land in the transcript.
	if err != nil || !p.AsksSecret() {
		return false
	}
	_, err = p.Write([]byte(answer.Text + "\n"))
	return err == nil
}
