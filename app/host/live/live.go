// Package live finds the hosts that are running. Each keeps a record and a socket in one private
// folder. That is in the data folder, which tools cannot read and which no logout removes.
package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"workbench/app/config"
	"workbench/app/host/link"
	"workbench/kernel/sys"
)

// answerWait is how long a host may take to answer a Hello.
const answerWait = 5 * time.Second

// Dir is the user's folder of hosts.
func Dir() string { return filepath.Join(config.DataDir(), "live") }

// ErrorLog is where hosts report a crash.
func ErrorLog() string { return filepath.Join(Dir(), "errors.log") }

// Host is the record of a running host. Other versions of the program read it, so fields are only added.
type Host struct {
	// Session is the id of the session that it shows now, and Dir is where that began.
	Session string `json:"session"`
	Dir     string `json:"dir"`
	// Since is when it took up that session.
	Since time.Time `json:"since"`
	// Machine tells apart the hosts of machines that share a home folder.
	Machine string `json:"machine"`
	PID     int    `json:"pid"`
	Secret  string `json:"secret"`

	// stem is the path of the record and of the socket, without the extension.
	stem string
}

func (h Host) recordPath() string { return h.stem + ".json" }
func (h Host) socketPath() string { return h.stem + ".sock" }

// Status is a host's answer to link.Status.
type Status struct {
	Title   string `json:"title"`
	Screens int    `json:"screens"`
	// Work is idle, working or asking.
	Work string `json:"work"`
}

// List returns this user's hosts on this machine, newest first.
func List() []Host { return ListIn(Dir()) }

// ListIn is List for another folder. It removes what dead hosts have left.
func ListIn(dir string) []Host {
	entries, _ := os.ReadDir(dir) // where there is no folder, no host can be reached
	var hosts []Host
	for _, entry := range entries {
		name, isRecord := strings.CutSuffix(entry.Name(), ".json")
		if !isRecord {
			continue
		}
		h := Host{stem: filepath.Join(dir, name)}
		record, err := os.ReadFile(h.recordPath())
		if err != nil || json.Unmarshal(record, &h) != nil {
			continue
		}
		switch {
		case h.Listens():
			hosts = append(hosts, h)
		case h.Machine == machine() && !sys.Exists(h.PID):
			h.remove()
		}
	}
	slices.SortFunc(hosts, func(a, b Host) int { return b.Since.Compare(a.Since) })
	return hosts
}

func machine() string {
	name, _ := os.Hostname() // machines without one count as the same
	return name
}

// Listens reports whether the host is still there.
func (h Host) Listens() bool {
	socket, err := sys.DialSocket(h.socketPath())
	if err != nil {
		return false
	}
	_ = socket.Close()
	return true
}

func (h Host) remove() {
	// What stays is found dead, and tried again, by the next List.
	_ = os.Remove(h.recordPath())
	_ = os.Remove(h.socketPath())
}

// Find returns the host of the session with an id.
func Find(id string) (Host, bool) { return among(List(), id) }

// WithPrefix returns the hosts whose session's id starts with prefix.
func WithPrefix(prefix string) []Host {
	return slices.DeleteFunc(List(), func(h Host) bool { return !strings.HasPrefix(h.Session, strings.ToLower(prefix)) })
}

// Connect greets the host. The error is link.ErrGone if it has ended.
func (h Host) Connect(kind link.Kind, details any, file *os.File) (*link.Conn, error) {
	socket, err := sys.DialSocket(h.socketPath())
	if sys.IsConnectionRefused(err) || errors.Is(err, fs.ErrNotExist) {
		return nil, link.ErrGone
	} else if err != nil {
		return nil, err
	}
	conn := link.New(socket)
	conn.SetDeadline(time.Now().Add(answerWait))
	err = conn.Greet(kind, h.Secret, details, file)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("session %s does not answer. `workbench sessions stop %[1]s` ends it, and it then resumes from its file", h.Session)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// Status asks the host what it is doing.
func (h Host) Status() (Status, error) {
	var status Status
	conn, err := h.Connect(link.Status, nil, nil)
	if err != nil {
		return status, err
	}
	defer conn.Close()
	conn.SetDeadline(time.Now().Add(answerWait))
	err = conn.Receive(&status)
	return status, err
}

// Stop ends the session and waits for that. A host that does not end in good time is killed.
func (h Host) Stop() error {
	const endWait = 30 * time.Second
	socket, err := sys.DialSocket(h.socketPath())
	if err != nil {
		return err
	}
	conn := link.New(socket)
	defer conn.Close()
	conn.SetDeadline(time.Now().Add(answerWait))
	if err = conn.Greet(link.Stop, h.Secret, nil, nil); err == nil {
		conn.SetDeadline(time.Now().Add(endWait))
		err = conn.Receive(new(any))
	}
	switch {
	case errors.Is(err, link.ErrGone):
		return nil
	case errors.Is(err, os.ErrDeadlineExceeded) && socket.Peer() > 0:
		defer h.remove()
		return sys.Signal(socket.Peer(), sys.Kill)
	}
	return err
}
