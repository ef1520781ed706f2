// Package lines keeps JSON-RPC messages that are too large from a library that would read them whole.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// edge is how much of each end of a long line is searched for its id.
const edge = 512

// Limit passes on the lines of in that have at most most bytes. It answers each longer one on replies,
// with an error in a single Write.
func Limit(in io.Reader, replies io.Writer, most int) io.Reader {
	return &limited{in: bufio.NewReaderSize(in, 64<<10), replies: replies, most: most}
}

type limited struct {
	in      *bufio.Reader
	replies io.Writer
	most    int
	// line is what is left of the last one read, and err what ended that.
	line []byte
	err  error
}

func (l *limited) Read(p []byte) (int, error) {
	for len(l.line) == 0 {
		if l.err != nil {
			return 0, l.err
		}
		l.line, l.err = l.next()
	}
	n := copy(p, l.line)
	l.line = l.line[n:]
	return n, nil
}

// next returns nothing for a line that is blank or too long.
func (l *limited) next() ([]byte, error) {
	var line, end []byte
	for {
		piece, err := l.in.ReadSlice('\n')
		if len(line) <= l.most {
			line = append(line, piece...)
		}
		end = append(end[max(0, len(end)-edge):], piece[max(0, len(piece)-edge):]...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case len(line) > l.most:
			return nil, l.refuse(idOf(line[:min(edge, len(line))], end))
		case len(bytes.TrimSpace(line)) == 0:
			return nil, err
		default:
			return line, err
		}
	}
}

func (l *limited) refuse(id []byte) error {
	const reply = `{"jsonrpc":"2.0","id":%s,"error":{"code":-32600,"message":"the message is over the limit of %d MB"}}` + "\n"
	_, err := fmt.Fprintf(l.replies, reply, id, l.most>>20)
	return err
}

// idOf finds a message's id where only plain strings stand between it and an end, so that the sender stops waiting.
func idOf(start, end []byte) []byte {
	const (
		text  = `"[ !#-\[\]-~]*"`
		id    = `"id"\s*:\s*(0|-?[1-9]\d*|` + text + `)\s*`
		other = text + `\s*:\s*` + text + `\s*`
	)
	if match := regexp.MustCompile(`^\s*\{\s*(?:` + other + `,\s*)*` + id + `,`).FindSubmatch(start); match != nil {
		return match[1]
	}
	if match := regexp.MustCompile(`,\s*` + id + `(?:,\s*` + other + `)*\}\s*$`).FindSubmatch(end); match != nil {
		return match[1]
	}
	return []byte("null")
}
