package app

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"workbench/app/internal/curate"
	"workbench/modes"
	"workbench/transcript"
	"workbench/transcript/store"
)

// Log is the current transcript. It is another one after /new or /resume.
func (s *Session) Log() *transcript.Log { return s.transcripts.currentLog() }

// ID names the session for resuming.
func (s *Session) ID() string { return s.transcripts.currentFile().Header().ID }

// Private reports whether every new input is hidden from the model.
func (s *Session) Private() bool { return curate.Private(s.Log()) }

// Unsaved is why the session file is behind the transcript, or nil.
func (s *Session) Unsaved() error { return s.transcripts.currentFile().Err() }

// OnTranscript calls fn with the current log, and with each one that /new or /resume brings.
func (s *Session) OnTranscript(fn func(*transcript.Log)) {
	s.transcripts.follow(fn)
	fn(s.Log())
}

// switchTo moves to the session file at path, or to a new session when path is empty.
// The kernel and the shell stay.
func (s *Session) switchTo(path string) error {
	if path == s.transcripts.currentFile().Path() {
		return nil
	}
	if err := s.Unsaved(); err != nil {
		return fmt.Errorf("%w; leaving it now would lose work", err)
	}
	if slices.ContainsFunc(modes.All, s.Busy) {
		return errors.New("something is still running: wait for it, or interrupt it")
	}
	wasPrivate := s.Private()
	if err := s.transcripts.load(path); err != nil {
		return err
	}
	if wasPrivate { // only /private ends it
		curate.GoPrivate(s.Log())
	}
	s.transcripts.announce()
	return nil
}

// transcripts holds the current transcript and its file, and moves on to others.
type transcripts struct {
	store store.Store
	dir   string
	// changed and publish are called for each operation on the current log.
	changed func()
	publish func(session string, log *transcript.Log, op transcript.Op)

	mu        sync.Mutex
	log       *transcript.Log
	file      *store.File
	followers []func(*transcript.Log)
}

func (t *transcripts) currentLog() *transcript.Log {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.log
}

func (t *transcripts) currentFile() *store.File {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.file
}

// open takes the session whose id begins with prefix, or else the directory's newest, or else a new one.
func (t *transcripts) open(prefix string, newest bool) error {
	if prefix != "" {
		entry, err := t.store.Find(t.dir, prefix)
		if err != nil {
			return err
		}
		return t.load(entry.Path)
	}
	if !newest {
		return t.load("")
	}
	entries, err := t.store.List(t.dir)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return t.load(entries[0].Path)
	}
	return t.begin("This directory has no session to continue, so this is a new one.")
}

// load resumes the session file at path, or begins a new session when path is empty.
func (t *transcripts) load(path string) error {
	if path == "" {
		return t.begin()
	}
	resumed, err := t.store.Resume(path, t.changed)
	if err != nil {
		return err
	}
	return t.adopt(resumed.Log, resumed.File, resumed.Warnings)
}

func (t *transcripts) begin(notices ...string) error {
	log := transcript.NewLog()
	return t.adopt(log, t.store.Create(t.dir, log, t.changed), notices)
}

func (t *transcripts) adopt(log *transcript.Log, file *store.File, notices []string) error {
	id := file.Header().ID
	log.Observe(func(op transcript.Op) {
		t.changed()
		t.publish(id, log, op)
	})
	t.mu.Lock()
	old := t.file
	t.log, t.file = log, file
	t.mu.Unlock()
	t.changed()
	for _, text := range notices {
		log.Add(transcript.Block{Kind: transcript.Notice, Text: text})
	}
	if old != nil {
		return old.Close()
	}
	return nil
}

// follow has announce call fn: once at the end of Open, and after each move to another transcript.
func (t *transcripts) follow(fn func(*transcript.Log)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.followers = append(t.followers, fn)
}

func (t *transcripts) announce() {
	t.mu.Lock()
	log, followers := t.log, t.followers
	t.mu.Unlock()
	for _, follower := range followers {
		follower(log)
	}
}
