package app

import (
	"slices"

	"workbench/modes"
)

// FrontShell is the number of the shell that takes new commands. label is zero while the first is alone.
func (s *Session) FrontShell() (number, label int) {
	number = s.shell.Front()
	return number, s.shell.Label(number)
}

// SetLogin gives the shells, and the model's commands, the ssh agent and the display of a new login's environment.
func (s *Session) SetLogin(environ []string) { s.shell.SetLogin(environ) }

// WaitingForShell lists the commands that wait behind another, in the shell for which one was last entered.
func (s *Session) WaitingForShell() []*Job {
	q := &s.queues
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waitingForShell()
}

// RunInNewShell opens a shell like the one that they wait for, and moves the commands of WaitingForShell there.
func (s *Session) RunInNewShell() error {
	q := &s.queues
	q.mu.Lock()
	jobs := q.waitingForShell()
	if len(jobs) == 0 {
		q.mu.Unlock()
		return nil
	}
	busy := jobs[0].shell
	q.mu.Unlock()

	opened, err := s.shell.Open(busy)
	if err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	// If the busy shell has come free meanwhile, they all stay there, and so in order.
	if jobs[0].started.IsZero() {
		for _, job := range jobs {
			job.shell = opened
		}
	}
	q.advance()
	return nil
}

func (q *queues) waitingForShell() []*Job {
	for _, newest := range slices.Backward(q.jobs) {
		if newest.Queue != modes.Shell || newest.shell == 0 || !newest.started.IsZero() {
			continue
		}
		inLine := slices.DeleteFunc(slices.Clone(q.jobs), func(job *Job) bool { return job.line() != newest.line() })
		if !inLine[0].started.IsZero() {
			return inLine[1:]
		}
	}
	return nil
}
