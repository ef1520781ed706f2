package guest

import (
	"context"
	"errors"

	"workbench/app"
	"workbench/app/host/link"
	"workbench/kernel/sys"
)

// Own makes a guest of a session in this process, which needs no host.
func Own(session *app.Session) (*Client, error) {
	one, other, err := sys.SocketPair()
	if err != nil {
		return nil, err
	}
	near, err := link.Open(one)
	if err != nil {
		return nil, errors.Join(err, other.Close())
	}
	far, err := link.Open(other)
	if err != nil {
		return nil, errors.Join(err, near.Close())
	}
	over, end := context.WithCancel(context.Background())
	s := &stay{Guests: New(session), out: newOutbox(), over: over, tasks: map[int]*task{}}
	go s.out.deliver(far, over.Done())
	go func() {
		s.listen(far)
		end()
		_ = far.Close() // nobody is left to tell
	}()
	return NewClient(near), nil
}
