package plain

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"workbench/app"
	"workbench/transcript"
)

// maxSpool is the most text that waits on disk for the end of one block.
const maxSpool = 1 << 30

// eventPrinter prints one line of JSON for each event. Any goroutine may use it.
type eventPrinter struct {
	failed func(error)

	mu  sync.Mutex
	out io.Writer
	log *transcript.Log
	// started holds the first event of each running block.
	started map[transcript.ID]app.Event
	spools  map[transcript.ID]*spool
	evicted map[transcript.ID]bool
}

func newEventPrinter(out io.Writer, failed func(error)) *eventPrinter {
	return &eventPrinter{
		out: out, failed: failed,
		started: map[transcript.ID]app.Event{}, spools: map[transcript.ID]*spool{}, evicted: map[transcript.ID]bool{},
	}
}

// follow moves on to another transcript.
func (p *eventPrinter) follow(log *transcript.Log) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.log = log
	log.SetTap(p)
}

// print leaves out all that only tells of the log's limits, since its reader has had the whole text.
func (p *eventPrinter) print(event app.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	whole := p.spools[event.ID]
	switch {
	case event.Stream == transcript.CutStream:
	case event.Type == app.Removed && p.evicted[event.ID]:
		delete(p.evicted, event.ID)
	case event.Type == app.Grew && whole != nil:
	case event.Type == app.Ended && whole != nil:
		p.printEnd(event, whole)
		whole.close()
		delete(p.spools, event.ID)
	default:
		p.write(strings.NewReader(inertJSON(event) + "\n"))
	}
	switch event.Type {
	case app.Started:
		p.started[event.ID] = event
	case app.Ended, app.Removed:
		delete(p.started, event.ID)
	}
}

// printEnd gives a block's end the whole text, or says that it has not.
func (p *eventPrinter) printEnd(event app.Event, whole *spool) {
	if whole.file == nil {
		p.write(strings.NewReader(inertJSON(struct {
			app.Event
			Cut bool `json:"cut"`
		}{event, true}) + "\n"))
		return
	}
	const emptyText = `"text":"`
	event.Text = ""
	before, after, _ := strings.Cut(inertJSON(event), emptyText)
	p.write(io.MultiReader(strings.NewReader(before+emptyText), io.NewSectionReader(whole.file, 0, whole.size), strings.NewReader(after+"\n")))
}

func (p *eventPrinter) write(line io.Reader) {
	if _, err := io.Copy(p.out, line); err != nil {
		p.failed(err)
	}
}

// Overflow prints the deltas that the log does not have.
func (p *eventPrinter) Overflow(id transcript.ID, text, _ string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	event, running := p.started[id]
	b := p.log.Block(id)
	if !running || b == nil {
		return
	}
	plain := func(text string) string { return (&transcript.Block{Kind: b.Kind, Text: text}).Plain() }
	if p.spools[id] == nil {
		p.spools[id] = newSpool()
		p.spools[id].add(plain(b.Text))
	}
	event.Type, event.Text = app.Grew, plain(text)
	if event.Text != "" {
		p.spools[id].add(event.Text)
		p.write(strings.NewReader(inertJSON(event) + "\n"))
	}
}

// Evicting keeps the block's removal from looking like a cell's own clear.
func (p *eventPrinter) Evicting(id transcript.ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.evicted[id] = true
}

// SeparatesStreams is true because each event names its stream.
func (p *eventPrinter) SeparatesStreams() bool { return true }

// inertJSON also escapes the characters that JSON leaves as they are, and a terminal would act on.
func inertJSON(value any) string {
	data, _ := json.Marshal(value) // only strings and numbers
	text := string(data)
	if transcript.Inert(text) == text {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if transcript.InertRune(r) != r {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// spool keeps a long text out of memory, as the inside of a JSON string. It has no file once it has given up.
type spool struct {
	file *os.File
	size int64
}

func newSpool() *spool {
	file, err := os.CreateTemp("", "workbench-output-")
	if err != nil {
		return &spool{}
	}
	_ = os.Remove(file.Name()) // without a name, not even a crash leaves it behind
	return &spool{file: file}
}

func (s *spool) add(text string) {
	if s.file == nil {
		return
	}
	quoted := inertJSON(text)
	written, err := s.file.WriteString(quoted[1 : len(quoted)-1])
	s.size += int64(written)
	if err != nil || s.size > maxSpool {
		s.close()
	}
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		s.file = nil
	}
}
