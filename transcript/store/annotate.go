package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"workbench/transcript"
)

// ErrInUse means that a session is open, or has changed since it was listed.
var ErrInUse = errors.New("is in use")

// IsOpen reports whether a process has a session open.
func IsOpen(entry Entry) bool {
	lock := lockFor(entry.Path)
	defer lock.Close()
	locked, err := claim(lock)
	return err == nil && !locked
}

// AddTo keeps the digest with a session that has ended, as it was read when it was listed.
// The file keeps its time, and so its place among the newest.
func (d Digest) AddTo(entry Entry, past *Session) error {
	d.Record(past.Log)
	records := bytes.NewBufferString("\n") // after a crash the last line has no end
	for _, fact := range [][2]string{{digestFact, encode(d)}, {cardFact, encode(CardOf(past.Header.Dir, past.Log))}} {
		if err := encodeRecord(records, transcript.Op{Verb: transcript.OpSet, Key: fact[0], Text: fact[1]}); err != nil {
			return err
		}
	}
	lock := lockFor(entry.Path)
	defer lock.Close()
	locked, err := claim(lock)
	if err != nil {
		return err
	}
	if info, err := os.Stat(entry.Path); !locked || err != nil || info.Size() != entry.Size || !info.ModTime().Equal(entry.Modified) {
		return fmt.Errorf("session %s %w, so its digest was not kept", entry.ID, ErrInUse)
	}
	if bytes.Equal(new(reader).tail(entry, 1), []byte("\n")) {
		records.Next(1)
	}
	file, err := os.OpenFile(entry.Path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = records.WriteTo(file)
	return errors.Join(err, file.Close(), os.Chtimes(entry.Path, time.Time{}, entry.Modified))
}
