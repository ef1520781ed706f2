package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"workbench/app/config"
	"workbench/app/internal/notify"
	"workbench/transcript/store"
)

// Notification calls back a user who is looking at no screen. Every client that has
// ClientOptions.Watched gets it. It holds no text of the transcript.
type Notification struct{ notify.Message }

func (Notification) intent() {}

// The reasons of a Notification that tells of work's end.
const (
	WorkDone   = notify.Done
	WorkFailed = notify.Failed
)

// Title names the session outside the screen: by its /name, or else by the folder that it began in.
func (s *Session) Title() string { return cmp.Or(store.Name(s.Log()), filepath.Base(s.opts.Dir)) }

func newNotifier(s *Session) *notify.Notifier {
	return notify.New(notify.Options{
		Setting: func() config.Notify {
			if !s.opts.Interactive {
				return config.NotifyOff
			}
			return config.Notify(s.Settings().Notify)
		},
		Watched: func() bool {
			return slices.ContainsFunc(s.clients.list(), func(c *Client) bool { return c.opts.Watched != nil && c.opts.Watched() })
		},
		Show: func(message notify.Message) {
			for _, c := range s.clients.list() {
				if c.opts.Watched != nil && c.opts.Intend != nil {
					c.opts.Intend(Notification{message})
				}
			}
		},
		Title:      s.Title,
		Environ:    func() []string { return s.shell.Environ() },
		Background: func(work func(context.Context)) { s.workers.Go(func() { work(s.ctx) }) },
		Warn:       s.Warn,
	})
}

// runAndNotify is runJob, and tells of its end.
func (s *Session) runAndNotify(job *Job) Result {
	began := time.Now()
	result := s.runJob(job)
	work := notify.Work{Outcome: result.Outcome, Mode: job.Queue, Took: time.Since(began)}
	if job.Command != nil {
		work.Command = job.Command.Name
	}
	if job.ctx.Err() == nil {
		s.notifier.Ended(work)
	}
	return result
}
