package ui

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"workbench/app"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/composer"
)

// readyTimeout bounds how long enter waits to learn whether the input is whole.
const readyTimeout = 300 * time.Millisecond

// typing is the composer and what goes with it.
type typing struct {
	composer composer.Composer
	history  map[modes.Name]*composer.History
	popup    *popup
	// redoing is the input that the next submission of its kind replaces.
	redoing *transcript.Block
	// lastQueue is the mode that the user last turned to, by a key or a submission.
	lastQueue modes.Name
	lastTyped time.Time
	suggesting
}

func (w *workspace) input() app.Input {
	return app.Input{Mode: w.mode, Text: w.composer.Text(), Pasted: w.composer.Pasted()}
}

func (w *workspace) enter() {
	ctx, cancel := context.WithTimeout(w.ctx, readyTimeout)
	defer cancel()
	switch whole, indent := w.session.Ready(ctx, w.input()); {
	case whole || strings.TrimSpace(w.composer.Text()) == "":
		w.submit()
	case w.composer.AtEnd() && !w.composer.EndsBlock():
		w.composer.Replace(w.composer.Cursor(), w.composer.Cursor(), "\n"+indent)
	default:
		w.newline()
	}
}

func (w *workspace) newline() {
	in, _ := w.session.Resolve(w.input())
	w.composer.Newline(in.Mode == modes.Code)
}

func (w *workspace) submit() {
	typed := w.input()
	w.view.Follow()
	// The blank line that ends a block of code is no part of it.
	end := len(strings.TrimRight(typed.Text, " \t\n"))
	if blanks := strings.IndexByte(typed.Text[end:], '\n'); blanks >= 0 {
		typed.Text = typed.Text[:end+blanks]
	}
	if len(typed.Text) > app.MaxInput {
		w.say("This input is over the limit of %d MB: put it in a file", app.MaxInput>>20)
		return
	}
	if strings.TrimSpace(typed.Text) != "" {
		if w.redoing != nil {
			typed.Replaces = w.redoing.ID
		}
		job := w.start(typed)
		defer runtime.Gosched() // the job starts now, and not behind this key's frame
		w.remember(job)
		w.lastQueue, w.warnedQuit = job.Queue, w.warnedQuit && job.Command != nil
	}
	w.composer.Set("", nil)
	w.redoing, w.popup, w.lastTyped = nil, nil, time.Time{}
	w.cancelSuggestion()
	if w.browser.open {
		w.focus, w.browser.selected = inBrowser, 0
	}
	w.focusWaitingDialog()
}

// start submits an input. What a command prints is then shown from its top.
func (w *workspace) start(typed app.Input) *app.Job {
	job := w.client.Submit(typed)
	if job.Command != nil {
		inBackground(w, job.Wait, func(result app.Result) {
			w.refresh()
			if len(w.activities) == 0 {
				w.view.ReadFromStart(result.Block)
			}
		})
	}
	return job
}

// holdsKey reports whether a submission may have a credential in it, and so must not be kept or shown again.
func holdsKey(job *app.Job) bool { return job.Command != nil && job.Command.Name == "key" }

// remember adds an input to the history of the mode that it was typed in, and of the one it went to.
func (w *workspace) remember(job *app.Job) {
	if holdsKey(job) {
		return
	}
	w.history[job.Typed.Mode].Add(composer.Entry{Text: job.Typed.Text, Pasted: job.Typed.Pasted})
	if job.Command == nil && job.Input.Mode != job.Typed.Mode && !job.Input.Private {
		w.history[job.Input.Mode].Add(composer.Entry{Text: job.Input.Text, Pasted: job.Input.Pasted})
	}
}

func (w *workspace) extendHistory(inputs []*transcript.Block) {
	older := map[modes.Name][]composer.Entry{}
	for _, b := range inputs {
		older[modes.Name(b.Kind)] = append(older[modes.Name(b.Kind)], composer.Entry{Text: b.Text, Pasted: b.Meta.Pasted})
	}
	for mode, history := range w.history {
		history.Extend(older[mode])
	}
}

func (w *workspace) stepHistory(by int) {
	if !w.composer.MoveRows(by) {
		w.history[w.mode].Step(&w.composer, -by)
	}
}

func (w *workspace) searchHistory() {
	entries := w.history[w.mode].Entries()
	if len(entries) == 0 {
		w.say("No %s history yet", w.mode)
		return
	}
	question := modes.Question{Title: "History of " + string(w.mode), Initial: transcript.Headline(w.composer.Text())}
	for _, e := range entries {
		question.Items = append(question.Items, modes.Item{Label: strings.Join(strings.Fields(e.Text[:min(len(e.Text), 1000)]), " ")})
	}
	w.open(question, func(answer modes.Answer) {
		w.composer.Set(entries[answer.Index].Text, entries[answer.Index].Pasted)
	}).filtering = true
}

// asTyped writes an input so that submitting it in its mode sends it where it was bound.
func (w *workspace) asTyped(in app.Input) composer.Entry {
	prefix := ""
	if in.Literal {
		typed := in
		typed.Literal = false
		if resolved, command := w.session.Resolve(typed); command != nil || resolved.Mode != in.Mode || resolved.Text != in.Text {
			prefix = map[modes.Name]string{modes.Code: ";", modes.Shell: "!", modes.Prompt: " "}[in.Mode]
		}
	}
	if in.Private {
		prefix = "/private " + prefix
	}
	pasted := slices.Clone(in.Pasted)
	for i := range pasted {
		pasted[i].Start, pasted[i].End = pasted[i].Start+len(prefix), pasted[i].End+len(prefix)
	}
	return composer.Entry{Text: prefix + in.Text, Pasted: pasted}
}

// compose puts an input in the composer, in its mode. What was there goes to history.
func (w *workspace) compose(in app.Input) {
	if draft := w.input(); strings.TrimSpace(draft.Text) != "" {
		w.history[w.mode].Add(composer.Entry{Text: draft.Text, Pasted: draft.Pasted})
	}
	entry := w.asTyped(in)
	w.switchMode(in.Mode)
	w.composer.Set(entry.Text, entry.Pasted)
	for _, d := range w.dialogs {
		d.focused = d.Mode == ""
	}
}

// offer is compose for text that the user did not just ask for, so it never disturbs their typing.
func (w *workspace) offer(in app.Input) {
	if in.Mode == "" {
		in.Mode = w.mode
	}
	switch typedAhead := in.Mode == modes.Shell && !in.Literal; {
	case typedAhead && w.mode == modes.Shell: // keys that a command left unread came before the composer's
		cursor := w.composer.Cursor()
		w.composer.Replace(0, 0, in.Text)
		w.composer.Move(func(*composer.Composer) int { return len(in.Text) + cursor })
	case !typedAhead && w.composer.Text() == "" && w.console() == nil:
		w.compose(in)
	default:
		w.history[in.Mode].Add(w.asTyped(in))
		w.say("Kept in %s history: %s, then up", in.Mode, modeKey(in.Mode))
	}
}

func (w *workspace) withdraw() {
	if in, ok := w.session.Withdraw(); ok {
		w.compose(in)
	}
}

func (w *workspace) redoLast() {
	w.redo(w.snapshot.Last(func(b *transcript.Block) bool { return b.Kind.IsInput() && b.Kind != transcript.Note }))
}

func (w *workspace) redo(input *transcript.Block) {
	if input == nil || !slices.Contains(modes.All, modes.Name(input.Kind)) {
		w.say("There is no input to redo")
		return
	}
	w.compose(app.Input{Mode: modes.Name(input.Kind), Text: input.Text, Pasted: input.Meta.Pasted, Literal: true, Private: input.Withheld})
	w.redoing = input
}

func (w *workspace) redoHint() string {
	if in, command := w.session.Resolve(w.input()); command != nil || in.Mode != modes.Name(w.redoing.Kind) {
		return fmt.Sprintf("Not the kind of #%d, so enter adds it at the end", w.redoing.Exchange)
	}
	return fmt.Sprintf("Redo: enter replaces #%d and all after it · esc disarms", w.redoing.Exchange)
}
