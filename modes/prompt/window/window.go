// Package window derives a model's request from the transcript. Whatever the transcript holds, the
// request is well formed, within its budget where that can be done, and free of what is hidden or secret.
package window

import (
	"slices"
	"strings"
	"sync"

	"workbench/modes/prompt/llm"
	"workbench/transcript"
	"workbench/transcript/redact/ledger"
)

// Window builds requests. It holds no history, only caches. Any goroutine may use it.
type Window struct {
	secrets *ledger.Ledger

	mu         sync.Mutex
	log        *transcript.Log // whose blocks are cached
	cleaned    map[transcript.ID]*cleaned
	pictures   map[transcript.ID]llm.Part
	marked     []*transcript.Block
	markedWith *ledger.View
	settled    map[terms]*settled
	assembled  *conversation
	// running holds the exchanges that were running in began.
	began   *transcript.Snapshot
	running map[transcript.ID]transcript.Group
}

// New returns a Window that withholds what a ledger knows.
func New(secrets *ledger.Ledger) *Window { return &Window{secrets: secrets} }

// Spec says what request to build.
type Spec struct {
	Model  llm.Model
	System string
	Tools  []llm.Tool
	// Dir is the working directory that System names. The model is told where an input ran elsewhere.
	Dir string
	// MaxLines is the most lines of one output.
	MaxLines int
	// Budget is the most tokens, as Tokens counts them. Past it every block is cut shorter.
	Budget int
	// Turn is the prompt being answered, which sees nothing after its own exchange, or a sub-agent's
	// task, which sees nothing outside itself. Zero stands for the next prompt.
	Turn transcript.ID
	// Began is the transcript as the turn found it. Work that was running then is shown as it was,
	// so that its output does not spoil the provider's cache at every step.
	Began *transcript.Snapshot
}

// Request is a request with what is known about it.
type Request struct {
	llm.Request
	Tokens int
	// Shortened is set when blocks were cut beyond their usual limits to meet the budget.
	Shortened bool
	binding   string
}

// view is one look at a log, with the Window's lock held.
type view struct {
	*Window
	snapshot *transcript.Snapshot
	redactor *ledger.View
}

func (w *Window) open(log *transcript.Log) *view {
	w.mu.Lock()
	if w.log != log {
		w.log = log
		w.cleaned = map[transcript.ID]*cleaned{}
		w.pictures = map[transcript.ID]llm.Part{}
		w.marked = nil
		w.settled = map[terms]*settled{}
		w.assembled = nil
	}
	// The snapshot comes first, so that the redactor has learnt from all of it.
	snapshot := log.Snapshot()
	return &view{w, snapshot, w.secrets.View(log)}
}

func (v *view) close() { v.mu.Unlock() }

// Build makes the request.
func (w *Window) Build(log *transcript.Log, spec Spec) Request {
	v := w.open(log)
	defer v.close()
	d := v.layOut(spec)
	overBudget := d.tokens > spec.Budget
	const bytesPerImage = 2 << 10
	for bytes := resultBytes / 2; d.tokens > spec.Budget && bytes >= leastBytes; bytes /= 2 {
		d = v.draw(spec, cuts{bytes, max(d.skipImages, d.images-1-bytes/bytesPerImage)})
	}
	request := d.assemble()
	request.Shortened = overBudget && d.cut
	return request
}

// layOut drafts the request with the usual limits.
func (v *view) layOut(spec Spec) *draft {
	d := v.draw(spec, cuts{bytes: unlimited})
	if over := d.images - mostImages; over > 0 {
		// Old images go by the batch, so that the start of the request seldom changes.
		const batch = mostImages / 2
		d = v.draw(spec, cuts{unlimited, (over + batch - 1) / batch * batch})
	}
	return d
}

// Size is what a request holds before any cuts, in estimated tokens.
type Size struct {
	// Tokens is all of it, and Fixed the system prompt and the tools.
	Tokens, Fixed int
	Entries       []Entry
	// Stale is set when the newest summary no longer matches what it covers, and is not used.
	Stale bool
}

// Entry is an exchange, an event or the summary in use.
type Entry struct {
	Block  *transcript.Block
	Tokens int
	// Covered is set when the summary stands in for it.
	Covered bool
}

// Measure sizes the request without making it.
func (w *Window) Measure(log *transcript.Log, spec Spec) Size {
	v := w.open(log)
	defer v.close()
	d := v.layOut(spec)
	return Size{d.tokens, d.fixed, slices.Clone(d.entries), d.stale}
}

// Text is the end of what the model may see, as plain text of about spec.Budget tokens.
func (w *Window) Text(log *transcript.Log, spec Spec) string {
	v := w.open(log)
	defer v.close()
	d := v.newFlatDraft(spec, spec.Budget*bytesPerToken/2)
	d.transcript()
	return d.lastText()
}

// lastText joins as many of the last pieces as the budget holds.
func (d *draft) lastText() string {
	first, room := len(d.pieces), d.spec.Budget
	for ; first > 0 && room >= d.pieces[first-1].tokens; first-- {
		room -= d.pieces[first-1].tokens
	}
	return joinText(d.pieces[first:])
}

func joinText(pieces []piece) string {
	var chunks []string
	for _, p := range pieces {
		chunks = append(append(chunks, p.chunks...), "\n")
	}
	return strings.Join(chunks[:max(0, len(chunks)-1)], "")
}
