package history

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"workbench/modes/code"
	"workbench/transcript"
	"workbench/transcript/store"
)

// maxName is the most characters in a session's name.
const maxName = 100

func (h *History) fork(context.Context, string) (string, error) {
	if h.opts.Host.Log().Snapshot().Exchanges() == 0 {
		return "", errors.New("there is nothing to copy yet")
	}
	original := h.opts.File()
	id, err := h.opts.Store.Fork(original, func(log *transcript.Log) {
		code.Disown(log)
		if name := store.Name(log); name != "" {
			store.SetName(log, name+" (fork)")
		}
		log.Add(transcript.Block{Kind: transcript.Notice, Text: "This is a fork of session " + original.Header().ID + "."})
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("The transcript is copied to a new session. Variables do not go with it: /rerun there rebuilds them.\n"+
		"Open it in another terminal with: workbench -r %s", id), nil
}

func (h *History) name(_ context.Context, text string) (string, error) {
	name := transcript.Inert(strings.Join(strings.Fields(text), " "))
	switch {
	case utf8.RuneCountInString(name) > maxName:
		return "", fmt.Errorf("a name may have %d characters at most", maxName)
	case h.opts.Redactor().Redact(name) != name:
		return "", errors.New("that seems to hold a secret, and a name shows in the window's title and in notifications")
	}
	store.SetName(h.opts.Host.Log(), name)
	return fmt.Sprintf("This session is now named “%s”.", name), nil
}
