package grid

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"workbench/kernel/tabular"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/pane"
)

// pageCharacters is as much of each cell as a page holds.
const pageCharacters = 200

var errStopped = errors.New("stopped")

// loader is what the kernel has said of the table, and what it is being asked.
type loader struct {
	view    string
	version int
	// lastRun and wasBusy are the signs that code has run since the last frame.
	lastRun any
	wasBusy bool

	title       string
	rows, total int
	// uncounted is set when counting has failed or been stopped.
	uncounted bool
	page      tabular.Page
	// loaded is the request that the page answers. Its Page is nil before the first.
	loaded tabular.Request
	// failure is why this version has no page.
	failure error

	// There is one request at a time, so that a held key leaves no backlog.
	running *job
	queued  []*job
}

// job is one request.
type job struct {
	request tabular.Request
	// doing names the work, if it takes long.
	doing string
	done  func(tabular.Reply)
	// failed, if nil, shows the error as a passing message.
	failed func(error)

	since  time.Time
	began  bool
	cancel context.CancelFunc
}

func newLoader() loader {
	return loader{view: uuid.NewString(), rows: tabular.Unknown, total: tabular.Unknown}
}

func (p *Pane) request() tabular.Request {
	return tabular.Request{View: p.view, Source: p.source, Version: p.version, Arrangement: p.arrangement}
}

// isCurrent reports whether the answer to a request is about the rows that are to show.
func (p *Pane) isCurrent(request tabular.Request) bool {
	return request.View == p.view && request.Version == p.version && request.Equal(p.arrangement)
}

// follow starts a new version after each piece of code, which may have changed the table.
func (p *Pane) follow() {
	s := p.screen
	lastRun := s.LastFinished(transcript.Code, transcript.ToolCall, transcript.Event, transcript.Notice)
	isBusy := s.Session.Busy(modes.Code)
	hasRun := lastRun != p.lastRun || p.wasBusy && !isBusy
	p.lastRun, p.wasBusy = lastRun, isBusy
	if hasRun && p.loaded.Page != nil {
		p.version++
		p.failure = nil
	}
}

// ask sends a request that the user made with a key.
func (p *Pane) ask(doing string, request tabular.Request, done func(tabular.Reply)) {
	p.queued = append(p.queued, &job{request: request, doing: doing, done: done})
	p.startQueued()
}

func (p *Pane) startQueued() {
	if p.running == nil && len(p.queued) > 0 {
		p.start(p.queued[0])
		p.queued = p.queued[1:]
	}
}

// fetch asks for the first thing that the frame lacks.
func (p *Pane) fetch() {
	switch {
	case p.running != nil || p.failure != nil:
	case !p.hasPage():
		p.start(p.pageJob())
	case p.rows == tabular.Unknown && !p.uncounted:
		request := p.request()
		request.Count = true
		p.start(&job{request: request, doing: "counting", done: func(tabular.Reply) {}, failed: func(err error) {
			p.uncounted = true
			p.screen.Say("The rows are not counted: %v", err)
		}})
	case p.lacksProfile():
		p.start(p.profileJob())
	}
}

// hasPage reports whether the page holds all that is in sight, and some rows beyond.
func (p *Pane) hasPage() bool {
	asked := p.loaded.Page
	if asked == nil || !p.isCurrent(p.loaded) {
		return false
	}
	margin := p.height / 4
	if max(p.top-margin, 0) < asked.Row || p.top+p.height+margin > asked.Row+asked.Rows {
		return false
	}
	return !slices.ContainsFunc(p.columns.inSight, func(slot slot) bool {
		_, isLoaded := p.page.Columns[slot.Key]
		return !isLoaded
	})
}

func (p *Pane) pageJob() *job {
	request := p.request()
	request.Describe = request.View != p.loaded.View || request.Version != p.loaded.Version
	request.Page = &tabular.Range{
		Row: max(p.top-p.height/2, 0), Rows: 2*p.height + 1, Columns: p.columns.nearSight(), Characters: pageCharacters,
	}
	doing := "reading"
	if !request.Equal(p.loaded.Arrangement) {
		doing = "arranging"
	}
	return &job{
		request: request, doing: doing,
		failed: func(err error) { p.pageFailed(request, err) },
		done: func(reply tabular.Reply) {
			p.page, p.loaded = reply.Page, request
			p.columns.measure(p.page)
		},
	}
}

func (p *Pane) pageFailed(request tabular.Request, err error) {
	switch {
	case p.loaded.Page == nil:
		p.close()
		p.screen.Session.Warn(fmt.Errorf("/view: %w", err))
	case !p.isCurrent(request):
	case !request.Equal(p.loaded.Arrangement):
		p.arrangement = p.loaded.Arrangement
		p.screen.Say("The rows stay as they were: %v", err)
	default:
		p.failure = err
	}
}

func (p *Pane) start(j *job) {
	s := p.screen
	ctx, cancel := context.WithCancel(s.Context)
	j.since, j.cancel = time.Now(), cancel
	p.running = j
	type result struct {
		reply tabular.Reply
		err   error
	}
	pane.InBackground(s, func() result {
		defer cancel()
		reply, err := s.Session.Table(ctx, j.request, func() { s.Post(func() { j.began = true }) })
		if err != nil && ctx.Err() != nil {
			err = errStopped
		}
		return result{reply, err}
	}, func(r result) {
		if p.running == j {
			p.running = nil
			p.finish(j, r.reply, r.err)
			p.startQueued()
		}
	})
}

func (p *Pane) finish(j *job, reply tabular.Reply, err error) {
	switch {
	case err == nil:
		p.learn(j.request, reply)
		j.done(reply)
	case j.failed != nil:
		j.failed(err)
	default:
		p.screen.Say("%v", err)
	}
}

// learn takes what any reply says of the table as a whole.
func (p *Pane) learn(request tabular.Request, reply tabular.Reply) {
	if shape := reply.Shape; shape != nil {
		p.title = shape.Title
		p.changeColumns(func() { p.columns.set(*shape) })
		p.columns.measure(p.page)
		p.loaded.View = "" // the page is of another shape
	}
	if !request.Equal(p.arrangement) {
		return
	}
	p.rows, p.total = reply.Rows, reply.Total
	p.cursor.row = p.nearestRow(p.cursor.row)
	if p.seeksEnd && p.rows != tabular.Unknown {
		p.goToEnd()
	}
}

func (p *Pane) isReading() bool { return p.running != nil && p.running.began }

func (p *Pane) stop() {
	p.queued = nil
	if p.running != nil {
		p.running.cancel()
	}
}

// release lets the kernel free the table.
func (p *Pane) release() {
	p.stop()
	p.running = nil
	s, request := p.screen, tabular.Request{View: p.view, Close: true}
	go func() { _, _ = s.Session.Table(s.Context, request, func() {}) }() // a kernel drops old views by itself too
}

func (p *Pane) reload() {
	p.release()
	p.view, p.version = uuid.NewString(), 0
	p.failure = nil
	p.uncounted = false
}
