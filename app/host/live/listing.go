package live

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"workbench/app/host/link"
	"workbench/kernel/sys"
)

// Listing is a host's own record and socket. Any goroutine may use it.
type Listing struct {
	serve func(*link.Conn)

	mu       sync.Mutex
	record   Host
	listener *sys.Listener
	closed   bool
}

// NewListing writes nothing yet. serve is called for each client, on a goroutine of its own.
func NewListing(dir string, serve func(*link.Conn)) *Listing {
	stem := filepath.Join(Dir(), strings.ToLower(rand.Text()[:10]))
	return &Listing{serve: serve, record: Host{Dir: dir, Machine: machine(), PID: os.Getpid(), Secret: rand.Text(), stem: stem}}
}

// Admits reports whether a client has read the record.
func (l *Listing) Admits(secret string) bool {
	return subtle.ConstantTimeCompare([]byte(secret), []byte(l.record.Secret)) == 1
}

// Publish makes the host known as that of a session. It puts back whatever has been deleted since last time.
func (l *Listing) Publish(session string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil
	}
	if err := os.MkdirAll(Dir(), 0o700); err != nil {
		return err
	}
	if !exists(l.record.socketPath()) {
		if err := l.listen(); err != nil {
			return err
		}
	}
	if session == l.record.Session && exists(l.record.recordPath()) {
		return nil
	}
	l.record.Session, l.record.Since = session, time.Now()
	return l.write()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (l *Listing) listen() error {
	listener, err := sys.ListenSocket(l.record.socketPath())
	if err != nil {
		return err
	}
	l.stopListening()
	l.listener = listener
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			go l.serve(link.New(socket))
		}
	}()
	return nil
}

func (l *Listing) stopListening() {
	if l.listener != nil {
		_ = l.listener.Close() // it has nothing to save
	}
}

// write does not wait for the disk: the record is of no use after a power cut.
func (l *Listing) write() error {
	record, err := json.Marshal(l.record)
	if err != nil {
		return err
	}
	draft := l.record.stem + ".new"
	if err := os.WriteFile(draft, record, 0o600); err != nil {
		return errors.Join(err, os.RemoveAll(draft))
	}
	return os.Rename(draft, l.record.recordPath())
}

// Close takes the host off the list for good.
func (l *Listing) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.record.remove()
	l.stopListening()
}
