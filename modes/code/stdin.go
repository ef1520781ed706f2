package code

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"workbench/kernel"
	"workbench/modes"
	"workbench/transcript"
)

// asksForCompletions starts an answer that is none. The kernel's debugger.py replies with a prompt
// that starts so too, while the user's question stays open.
const asksForCompletions = "\x00complete "

// stdin puts one cell's questions to the user.
type stdin struct {
	ctx   context.Context // the cell's
	asker modes.Asker
	shown *cell
	// completes is whether the kernel knows asksForCompletions.
	completes bool
	open      *question
}

type question struct {
	prompt   string
	withdraw context.CancelFunc
	requests chan completionRequest
	waiting  completionRequest

	// closed is closed once answer and err are set.
	closed chan struct{}
	answer modes.Answer
	err    error
}

type completionRequest struct {
	before string
	found  chan modes.Completion
}

// input is a kernel.Cell's Input. It echoes the answer as a terminal would.
func (s *stdin) input(ctx context.Context, prompt string, password bool) (string, error) {
	if found, ok := strings.CutPrefix(prompt, asksForCompletions); ok && s.open != nil {
		s.open.waiting.fulfil(found)
	} else {
		s.ask(prompt, password)
	}
	q := s.open
	select {
	case q.waiting = <-q.requests:
		return asksForCompletions + q.waiting.before, nil
	case <-ctx.Done():
	case <-q.closed:
	}
	s.close()
	echo := q.prompt
	if !password {
		echo += transcript.Inert(q.answer.Text)
	}
	s.shown.show(kernel.Output{Type: kernel.Stream, Name: "stdout", Text: echo + "\n"})
	if errors.Is(q.err, modes.ErrNoOneToAsk) {
		return "", io.EOF
	}
	return q.answer.Text, q.err
}

func (s *stdin) ask(prompt string, password bool) {
	s.close()
	if password && prompt == "" {
		prompt = "Password: " // ipykernel drops getpass's default
	}
	ctx, withdraw := context.WithCancel(s.ctx)
	q := &question{prompt: prompt, withdraw: withdraw, requests: make(chan completionRequest), closed: make(chan struct{})}
	title := cmp.Or(strings.TrimSpace(plain(prompt)), "The cell asks for input")
	asked := modes.Question{Title: title, Mode: modes.Code, Masked: password, Stdin: true}
	if s.completes && !password && (prompt == "(Pdb) " || prompt == "ipdb> ") {
		asked.Complete = q.complete
	}
	s.open = q
	go func() {
		defer close(q.closed)
		q.answer, q.err = s.asker.Ask(ctx, asked)
	}()
}

// close takes back the open question, if there is one.
func (s *stdin) close() {
	if q := s.open; q != nil {
		q.withdraw()
		<-q.closed
		s.open = nil
	}
}

func (q *question) complete(before string) (found modes.Completion) {
	request := completionRequest{before, make(chan modes.Completion, 1)}
	select {
	case q.requests <- request:
	case <-q.closed:
	}
	select {
	case found = <-request.found:
	case <-q.closed:
	}
	return found
}

func (r completionRequest) fulfil(reply string) {
	var found struct {
		Word    string
		Matches []string
	}
	_ = json.Unmarshal([]byte(reply), &found) // then there are no matches
	completion := modes.Completion{Start: len(strings.TrimSuffix(r.before, found.Word)), End: len(r.before)}
	for _, match := range found.Matches {
		completion.Candidates = append(completion.Candidates, modes.Candidate{Text: plain(match)})
	}
	r.found <- completion
}
