package kernel

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/google/uuid"
)

// These come from receive when the link goes down, and when it is up again. Neither is the end.
var (
	errDropped     = errors.New("dropped")
	errReconnected = errors.New("reconnected")
)

var errDiedOnServer = errors.New("it died on the server")

// websocketLink reaches a kernel through a server. It dials again for as long as the server may
// still hold the kernel, under one session id, for which the server saves output meanwhile.
type websocketLink struct {
	gateway *Gateway
	address string
	ctx     context.Context // ends with close
	cancel  context.CancelFunc

	mu   sync.Mutex
	conn *websocket.Conn // nil while the link is down
	up   chan struct{}   // closes when it is not
}

func dialWebsocket(ctx context.Context, g *Gateway, id string) (*websocketLink, error) {
	address := g.base.JoinPath("api/kernels", id, "channels").String() + "?session_id=" + uuid.NewString()
	l := &websocketLink{gateway: g, address: address, up: make(chan struct{})}
	if err := l.dial(ctx); err != nil {
		return nil, err
	}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	return l, nil
}

func (l *websocketLink) dial(ctx context.Context) error {
	//nolint:bodyclose // Dial closes it
	conn, response, err := websocket.Dial(ctx, l.address, &websocket.DialOptions{HTTPClient: serverClient(), HTTPHeader: l.gateway.header()})
	if err != nil && response != nil && response.Body != nil {
		return l.gateway.refusal(response)
	}
	if err != nil {
		return fmt.Errorf("cannot reach %s: %w", l.gateway.URL(), err)
	}
	conn.SetReadLimit(maxMessage)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conn = conn
	close(l.up)
	return nil
}

func (l *websocketLink) current() (*websocket.Conn, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.conn, l.up
}

func (l *websocketLink) down() bool {
	conn, _ := l.current()
	return conn == nil
}

func (l *websocketLink) send(ctx context.Context, m *message) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	for {
		conn, up := l.current()
		if conn != nil {
			// Under the link's context: the end of the caller's would close the connection.
			return conn.Write(l.ctx, websocket.MessageText, data)
		}
		select {
		case <-up:
		case <-ctx.Done():
			return ctx.Err()
		case <-l.ctx.Done():
			return errClosed
		}
	}
}

func (l *websocketLink) receive() (*message, error) {
	conn, _ := l.current()
	if conn == nil {
		return nil, l.reconnect()
	}
	for {
		kind, data, err := conn.Read(l.ctx)
		if err != nil {
			_ = conn.CloseNow()
			l.mu.Lock()
			defer l.mu.Unlock()
			l.conn, l.up = nil, make(chan struct{})
			return nil, errDropped
		}
		if kind == websocket.MessageBinary {
			data = withoutBuffers(data)
		}
		m := new(message)
		if json.Unmarshal(data, m) != nil {
			continue
		}
		if m.Header.Type == "status" {
			if state := executionState(m); state == "restarting" || state == "dead" {
				return nil, errDiedOnServer
			}
		}
		if m.Channel == iopub && m.Header.Type == "shutdown_reply" {
			return nil, errors.New("it was shut down on the server")
		}
		return m, nil
	}
}

func (l *websocketLink) reconnect() error {
	for pause := 50 * time.Millisecond; l.ctx.Err() == nil; pause = min(2*pause, 5*time.Second) {
		ctx, cancel := context.WithTimeout(l.ctx, attachLimit)
		err := l.dial(ctx)
		cancel()
		switch {
		case err == nil:
			return errReconnected
		case refused(err, http.StatusNotFound, http.StatusUnauthorized, http.StatusForbidden):
			return err
		}
		select {
		case <-time.After(pause):
		case <-l.ctx.Done():
		}
	}
	return errClosed
}

func (l *websocketLink) close() {
	l.cancel()
	if conn, _ := l.current(); conn != nil {
		_ = conn.CloseNow()
	}
}

// withoutBuffers takes the JSON out of a binary message: a count of parts, their offsets, and the parts.
func withoutBuffers(data []byte) []byte {
	if len(data) < 12 {
		return nil
	}
	count := binary.BigEndian.Uint32(data)
	start := binary.BigEndian.Uint32(data[4:])
	end := uint32(len(data))
	if count > 1 {
		end = min(end, binary.BigEndian.Uint32(data[8:]))
	}
	return data[min(start, end):end]
}
