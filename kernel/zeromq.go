package kernel

import (
	"bufio"
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	delimiter = "<IDS|MSG>"
	dialRetry = 5 * time.Millisecond
)

// zeroMQLink is a kernel's four sockets. They are bare connections, which do not reconnect, so
// that the end of the kernel shows as the end of the link.
type zeroMQLink struct {
	key      []byte
	sockets  map[string]*zmq4.Conn
	sending  sync.Mutex
	incoming chan *message
	err      error // why incoming closed
	readers  sync.WaitGroup
}

// dialZeroMQ connects to a kernel, and waits for its sockets to appear until it has exited.
func dialZeroMQ(ctx context.Context, address connection, exited <-chan struct{}) (transport, error) {
	if address.Key != "" && address.Scheme != "" && address.Scheme != "hmac-sha256" {
		return nil, fmt.Errorf("its signature scheme is %s, and only hmac-sha256 is supported", address.Scheme)
	}
	l := &zeroMQLink{key: []byte(address.Key), sockets: map[string]*zmq4.Conn{}, incoming: make(chan *message)}
	// A kernel sends its questions to the stdin socket that has the shell socket's identity.
	identity := zmq4.SocketIdentity(rand.Text())
	for channel, port := range map[string]int{shell: address.Shell, iopub: address.IOPub, stdin: address.Stdin, control: address.Control} {
		conn, err := address.dial(ctx, port)
		for err != nil {
			select {
			case <-time.After(dialRetry):
				conn, err = address.dial(ctx, port)
			case <-exited:
				l.close()
				return nil, err
			case <-ctx.Done():
				l.close()
				return nil, context.Cause(ctx)
			}
		}
		l.sockets[channel], err = handshake(ctx, conn, channel, identity)
		if err != nil {
			delete(l.sockets, channel)
			l.close()
			return nil, errors.Join(err, conn.Close())
		}
	}
	for channel, socket := range l.sockets {
		l.readers.Go(func() { l.read(channel, socket) })
	}
	go func() {
		l.readers.Wait()
		close(l.incoming)
	}()
	return l, nil
}

func handshake(ctx context.Context, conn net.Conn, channel string, identity zmq4.SocketIdentity) (*zmq4.Conn, error) {
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	kind := zmq4.Dealer
	if channel == iopub {
		kind = zmq4.Sub
	}
	socket, err := zmq4.Open(bufferedConn{conn, bufio.NewReader(conn)}, null.Security(), kind, identity, false, nil)
	if err == nil && channel == iopub {
		err = socket.SendMsg(zmq4.NewMsg([]byte{1})) // subscribe to every topic
	}
	return socket, err
}

// bufferedConn saves two or three system calls for each frame.
type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (l *zeroMQLink) read(channel string, socket *zmq4.Conn) {
	for {
		received, err := socket.RecvMsg()
		if err != nil {
			// The last output must be read before the link ends, so this socket has the say.
			if channel == iopub {
				l.err = linkError(err)
				l.close()
			}
			return
		}
		if m := parseFrames(l.key, received.Frames); m != nil {
			m.Channel = channel
			l.incoming <- m
		}
	}
}

func (l *zeroMQLink) receive() (*message, error) {
	if m, ok := <-l.incoming; ok {
		return m, nil
	}
	return nil, l.err
}

func (l *zeroMQLink) send(_ context.Context, m *message) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	return l.sockets[m.Channel].SendMsg(zmq4.NewMsgFrom(frames(l.key, m)...))
}

func (l *zeroMQLink) close() {
	for _, socket := range l.sockets {
		_ = socket.Close()
	}
}

func frames(key []byte, m *message) [][]byte {
	own, _ := json.Marshal(m.Header)
	parent, _ := json.Marshal(m.Parent)
	signed := [][]byte{own, parent, []byte("{}"), m.Content}
	return append([][]byte{[]byte(delimiter), sign(key, signed)}, signed...)
}

// parseFrames returns nil for what is not a message, or is not signed with the key.
func parseFrames(key []byte, frames [][]byte) *message {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return bytes.Equal(frame, []byte(delimiter)) })
	if at < 0 || len(frames) < at+6 {
		return nil
	}
	signature, signed := frames[at+1], frames[at+2:at+6]
	m := &message{Content: signed[3]}
	if len(key) > 0 && !hmac.Equal(signature, sign(key, signed)) || json.Unmarshal(signed[0], &m.Header) != nil {
		return nil
	}
	_ = json.Unmarshal(signed[1], &m.Parent) // some kernels write no parent as an empty list
	return m
}

func sign(key []byte, parts [][]byte) []byte {
	if len(key) == 0 {
		return nil
	}
	mac := hmac.New(sha256.New, key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}
