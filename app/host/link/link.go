// Package link is the conversation between a host and one client: JSON values, one a line. It opens
// with a Hello and a Welcome. What follows depends on the kind of client.
package link

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"workbench/kernel/sys"
)

// Version rises when a host could no longer serve the clients of the version before. Hello, Welcome
// and the kinds Status and Stop never change, so any program can list and end any host.
const Version = 1

// MaxMessage is the most bytes in one line. A larger one ends the conversation.
const MaxMessage = 64 << 20

// Kind is what a client has come for.
type Kind string

const (
	// Screen lends its terminal with its Hello.
	Screen Kind = "screen"
	// Status gets one message that describes the session.
	Status Kind = "status"
	// Stop ends the session. The link closes when it has ended.
	Stop Kind = "stop"
)

// Hello is a client's first message.
type Hello struct {
	Version int  `json:"version"`
	Kind    Kind `json:"kind"`
	// Secret is from the host's record, which the model's tools cannot read.
	Secret string `json:"secret,omitempty"`
	// Details are particular to the kind.
	Details json.RawMessage `json:"details,omitempty"`
}

// Welcome answers a Hello.
type Welcome struct {
	// Refusal says why the client is not served, and what to do.
	Refusal string `json:"refusal,omitempty"`
}

// ErrGone is the error when the other end has closed the link.
var ErrGone = errors.New("the session's host has ended")

// Conn is one end of a link. Any goroutine may send, and one at a time may receive.
type Conn struct {
	*sys.Socket
	lines   *bufio.Scanner
	sending sync.Mutex
}

// New takes over a socket.
func New(socket *sys.Socket) *Conn {
	lines := bufio.NewScanner(socket)
	lines.Buffer(nil, MaxMessage)
	return &Conn{Socket: socket, lines: lines}
}

// Open takes over one end of a sys.SocketPair.
func Open(end *os.File) (*Conn, error) {
	socket, err := sys.OpenSocket(end)
	if err != nil {
		return nil, err
	}
	return New(socket), nil
}

// Send writes one message.
func (c *Conn) Send(message any) error { return c.send(message, nil) }

func (c *Conn) send(message any, file *os.File) error {
	line, err := json.Marshal(message)
	if err != nil {
		return err
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	return c.Socket.Send(append(line, '\n'), file)
}

// Receive reads one message.
func (c *Conn) Receive(message any) error {
	if c.lines.Scan() {
		return json.Unmarshal(c.lines.Bytes(), message)
	}
	err := cmp.Or(c.lines.Err(), io.EOF)
	if errors.Is(err, bufio.ErrTooLong) || errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrGone, err)
}

// Greet opens the conversation as a client, with an open file unless that is nil, and lifts any deadline.
func (c *Conn) Greet(kind Kind, secret string, details any, file *os.File) error {
	encoded, err := json.Marshal(details)
	if err != nil {
		return err
	}
	// A host that has already refused or gone fails this, and Receive tells which.
	_ = c.send(Hello{Version: Version, Kind: kind, Secret: secret, Details: encoded}, file)
	var welcome Welcome
	if err := c.Receive(&welcome); err != nil {
		return err
	}
	if welcome.Refusal != "" {
		return errors.New(welcome.Refusal)
	}
	c.SetDeadline(time.Time{})
	return nil
}
