package app

import (
	"errors"
	"fmt"
	"slices"

	"workbench/modes"
	"workbench/transcript"
	"workbench/transcript/store"
)

// Log is the current transcript. It is another one after /new or /resume.
func (s *Session) Log() *transcript.Log {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log
}

// ID names the session for resuming.
func (s *Session) ID() string { return s.currentFile().Header().ID }

// Unsaved is why the session file is behind the transcript, or nil.
func (s *Session) Unsaved() error { return s.currentFile().Err() }

func (s *Session) currentFile() *store.File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.file
}

func (s *Session) openTranscript() error {
	switch {
	case s.opts.Resume != "":
		entry, err := s.store.Find(s.opts.Dir, s.opts.Resume)
		if err != nil {
			return err
		}
		return s.load(entry.Path)
	case s.opts.Continue:
		entries, err := s.store.List(s.opts.Dir)
		if err != nil {
			return err
		}
		if len(entries) > 0 {
			return s.load(entries[0].Path)
		}
		defer s.Tell("This directory has no session to continue, so this is a new one.")
	}
	return s.begin()
}

// switchTo moves to the session file at path, or to a new session when path is empty.
// The kernel and the shell stay.
func (s *Session) switchTo(path string) error {
	if path == s.currentFile().Path() {
		return nil
	}
	if err := s.Unsaved(); err != nil {
		return fmt.Errorf("%w; leaving it now would lose work", err)
	}
	if slices.ContainsFunc(modes.All, s.Busy) {
		return errors.New("something is still running: wait for it, or interrupt it with ctrl-C")
	}
	move, private := s.begin, s.Private()
	if path != "" {
		move = func() error { return s.load(path) }
	}
	if err := move(); err != nil {
		return err
	}
	if private { // only /private ends it
		s.Log().Set(privateFact, "on")
	}
	s.announceSwitch()
	return nil
}

func (s *Session) begin() error {
	log := transcript.NewLog()
	return s.adopt(log, s.store.Create(s.opts.Dir, log, s.Notify))
}

func (s *Session) load(path string) error {
	resumed, err := s.store.Resume(path, s.Notify)
	if err != nil {
		return err
	}
	err = s.adopt(resumed.Log, resumed.File)
	for _, warning := range resumed.Warnings {
		s.Tell("%s", warning)
	}
	return err
}

func (s *Session) adopt(log *transcript.Log, file *store.File) error {
	id := file.Header().ID
	log.Observe(func(op transcript.Op) {
		s.Notify()
		s.clients.publish(id, log, op)
	})
	s.mu.Lock()
	old := s.file
	s.log, s.file = log, file
	s.mu.Unlock()
	s.Notify()
	if old != nil {
		return old.Close()
	}
	return nil
}

func (s *Session) announceSwitch() {
	s.mu.Lock()
	reactions := s.switched
	s.mu.Unlock()
	for _, react := range reactions {
		react(s.Log())
	}
}

// OnTranscript calls fn with the current log, and with each one that /new or /resume brings.
func (s *Session) OnTranscript(fn func(*transcript.Log)) {
	s.mu.Lock()
	s.switched = append(s.switched, fn)
	log := s.log
	s.mu.Unlock()
	fn(log)
}

// stateNote follows every move back in the transcript.
const stateNote = "The kernel and the shell did not go back."

// rewind ends the transcript before an exchange, and interrupts the work in what is left behind.
func (s *Session) rewind(root *transcript.Block) string {
	s.Log().Rewind(root.ID)
	s.queues.interruptAbsent(s.Log().Snapshot())
	return fmt.Sprintf("Went back to before exchange %d; /branches has the old line. %s", root.Exchange, stateNote)
}
