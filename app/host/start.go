package host

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"

	"workbench/app"
	"workbench/app/host/link"
	"workbench/app/host/live"
	"workbench/kernel/sys"
)

// Argument is the only argument of a host's process. Its link to the process that started it is descriptor 3.
const Argument = "--workbench-host"

// maxErrorLog is the size at which a new host empties the log of crashes.
const maxErrorLog = 1 << 20

// Order tells a new host what to open.
type Order struct {
	// Session loses its functions on the way.
	Session app.Options
	// Dir is the working directory of the process that gave the order.
	Dir   string
	Debug bool
}

// Start starts a host, which waits for its Order. It gets this process's environment.
func Start() (*link.Conn, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := sys.SocketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd := exec.Command(self, Argument)
	cmd.ExtraFiles = []*os.File{theirs}
	if _, err := sys.Start(cmd, sys.Detached); err != nil {
		return nil, errors.Join(fmt.Errorf("the session's host did not start: %w", err), ours.Close())
	}
	return link.Open(ours)
}

// Send gives a new host its order. It is a gob, since both ends are one program, and gob leaves out functions.
func (o Order) Send(conn *link.Conn) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(o); err != nil {
		return err
	}
	return conn.Send(encoded.Bytes())
}

// Become makes this process the host that Start began. It gives run the order, the link that it came by,
// and a context that a signal ends. An error of run's, before it has answered, refuses the first client.
func Become(run func(context.Context, Order, *link.Conn) error) error {
	conn, err := link.Open(os.NewFile(3, "link"))
	if err != nil {
		return fmt.Errorf("%s is for workbench's own use: %w", Argument, err)
	}
	var encoded []byte
	if err := conn.Receive(&encoded); err != nil {
		return err
	}
	var order Order
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&order); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), sys.Terminate, sys.HangUp, sys.Interrupt)
	defer stop()
	logErrors()
	if err = os.Chdir(order.Dir); err == nil {
		err = run(ctx, order, conn)
	}
	if err != nil {
		// The Hello comes first: a link that closes with it unread could lose the answer.
		_ = conn.Receive(new(link.Hello))
		return conn.Send(link.Welcome{Refusal: err.Error()})
	}
	return nil
}

// logErrors gives a crash somewhere to be reported. Where it cannot, the host runs without.
func logErrors() {
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(live.ErrorLog()); err == nil && info.Size() > maxErrorLog {
		flags |= os.O_TRUNC
	}
	_ = os.MkdirAll(live.Dir(), 0o700)
	if log, err := os.OpenFile(live.ErrorLog(), flags, 0o600); err == nil {
		_ = sys.RedirectErrors(log)
		_ = log.Close()
	}
}
