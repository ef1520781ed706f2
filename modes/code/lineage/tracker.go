// Package lineage knows what each cell depends on: it marks those that have gone stale, and finds
// those that a result needs.
//
// It keeps each run of a cell as a fact of the log, in order. The kernel knows nothing of rewinds
// and branches, so neither does that list.
package lineage

import (
	"encoding/json"
	"strconv"
	"sync"
	"time"

	"workbench/kernel"
	"workbench/transcript"
)

const entryFact = "lineage/"

// Run is one execution of a cell's or a call's code.
type Run struct {
	Block transcript.ID `json:"block"`
	// Number is its key in Out, if it has one.
	Number int       `json:"number,omitempty"`
	Kernel string    `json:"kernel"`
	Began  time.Time `json:"began"`
	Ended  time.Time `json:"ended"`
	Failed bool      `json:"failed,omitempty"`
	// Replay says that the block's outputs are those of an earlier run.
	Replay bool `json:"replay,omitempty"`
	// Supersedes is the block that this one runs again.
	Supersedes transcript.ID `json:"supersedes,omitempty"`
	// Effects are nil if the kernel could not tell them. The run may then have used anything.
	Effects *kernel.Effects `json:"effects,omitempty"`
}

// Undo says that variables were put back as they were before some calls, or with Redo, after them.
type Undo struct {
	Calls []transcript.ID `json:"calls"`
	Names []string        `json:"names"`
	Redo  bool            `json:"redo,omitempty"`
}

// entry has one of its fields.
type entry struct {
	Run  *Run  `json:"run,omitempty"`
	Undo *Undo `json:"undo,omitempty"`
}

// Tracker follows the log that it was last given. Its zero value is ready, and any goroutine may use it.
type Tracker struct {
	mu      sync.Mutex
	log     *transcript.Log
	entries int
	graph   *graph
}

// follow reads a log's entries, if it is not the one in hand. The caller holds mu.
func (t *Tracker) follow(log *transcript.Log) {
	if t.log == log {
		return
	}
	t.log, t.graph = log, newGraph()
	for t.entries = 0; ; t.entries++ {
		text := log.Fact(entryFact + strconv.Itoa(t.entries))
		if text == "" {
			break
		}
		var e entry
		if json.Unmarshal([]byte(text), &e) == nil {
			t.graph.apply(e)
		}
	}
	for _, n := range t.graph.latest {
		if b := log.Block(n.Block); b != nil {
			n.marked = b.Meta.Standing()
		}
	}
}

// Ran records a run, and brings the marks of all cells up to date.
func (t *Tracker) Ran(log *transcript.Log, run Run) { t.record(log, entry{Run: &run}) }

// Restored records an undo, and brings the marks of all cells up to date.
func (t *Tracker) Restored(log *transcript.Log, undo Undo) { t.record(log, entry{Undo: &undo}) }

func (t *Tracker) record(log *transcript.Log, e entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.follow(log)
	text, _ := json.Marshal(e) // plain data
	log.Set(entryFact+strconv.Itoa(t.entries), string(text))
	t.entries++
	if !t.graph.apply(e) {
		return
	}
	for n, standing := range t.graph.standings() {
		if n.marked != standing {
			n.marked = standing
			log.Describe(n.Block, func(meta *transcript.Meta) { meta.SetStanding(standing) })
		}
	}
}

// OnlyLooks reports whether a block's code left every variable and file as it was.
func (t *Tracker) OnlyLooks(log *transcript.Log, block transcript.ID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.follow(log)
	n := t.graph.latest[block]
	return n != nil && !n.alters
}

// Needs lists what must run in a fresh kernel for some blocks to give their results again.
// It reports false if one of them has no recorded run.
func (t *Tracker) Needs(log *transcript.Log, blocks []transcript.ID) (Plan, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.follow(log)
	var targets []*node
	for _, block := range blocks {
		n := t.graph.shown[block]
		if n == nil {
			return Plan{}, false
		}
		targets = append(targets, n)
	}
	return t.graph.plan(targets), true
}
