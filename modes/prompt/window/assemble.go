package window

import (
	"crypto/sha256"
	"encoding"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"slices"

	"workbench/modes/prompt/llm"
)

// conversation turns pieces into messages that keep the rules of llm.Message.
type conversation struct {
	// opening is the binding of the system prompt and the tools alone.
	opening  string
	pieces   []piece
	messages []llm.Message
	// sum covers all that has been added. A signature holds only while what came before it is unchanged.
	sum     hash.Hash
	replays bool
	// marks let the next request keep the parts that it shares with this one.
	marks []mark
}

// mark is the state of a conversation after a part.
type mark struct {
	pieces, messages, lastParts int
	sum                         []byte
	replays                     bool
}

func (d *draft) assemble() Request {
	request := Request{Tokens: d.tokens, Request: llm.Request{Model: d.spec.Model.Facts, System: d.redactor.Redact(d.spec.System)}}
	c := &conversation{sum: sha256.New()}
	c.hash(request.System)
	if !d.spec.Model.Facts.NoTools {
		for _, tool := range d.spec.Tools {
			tool.Description = d.redactor.Redact(tool.Description)
			c.hash(tool.Name, tool.Description, string(tool.Schema))
			request.Tools = append(request.Tools, tool)
		}
	}
	c.opening = c.binding()
	if !d.isTask() {
		c.takeOver(d.assembled, d.pieces)
		d.assembled = c
	}
	for rest := d.pieces[len(c.pieces):]; len(rest) > 0; {
		n := 1
		for isUserText(&rest[0]) && n < len(rest) && isUserText(&rest[n]) {
			n++
		}
		c.addPieces(rest[:n], d.part(rest[:n]))
		rest = rest[n:]
	}
	if d.spec.Turn != 0 {
		c.endWithUser()
	}
	request.Messages, request.binding = c.messages, c.binding()
	return request
}

// takeOver starts from the parts of an earlier conversation that these pieces would make again.
func (c *conversation) takeOver(earlier *conversation, pieces []piece) {
	if earlier == nil || earlier.opening != c.opening {
		return
	}
	same := 0
	for same < min(len(pieces), len(earlier.pieces)) && pieces[same].equals(&earlier.pieces[same]) {
		same++
	}
	for i, m := range slices.Backward(earlier.marks) {
		if m.pieces > same || m.pieces < len(pieces) && isUserText(&pieces[m.pieces-1]) && isUserText(&pieces[m.pieces]) {
			continue
		}
		_ = c.sum.(encoding.BinaryUnmarshaler).UnmarshalBinary(m.sum) // it is the hash's own state
		c.pieces, c.marks = earlier.pieces[:m.pieces], earlier.marks[:i+1]
		c.replays = m.replays
		// The earlier request may still be in use, so its messages are not written to.
		const room = 8
		c.messages = append(make([]llm.Message, 0, m.messages+room), earlier.messages[:m.messages]...)
		last := &c.messages[m.messages-1]
		last.Parts = last.Parts[:m.lastParts:m.lastParts]
		return
	}
}

func (p *piece) equals(q *piece) bool {
	a, b := &p.part, &q.part
	return p.role == q.role && p.opens == q.opens && p.binding == q.binding && sameItems(p.chunks, q.chunks) && sameItems(p.images, q.images) &&
		a.Kind == b.Kind && a.CallID == b.CallID && a.Name == b.Name && a.IsError == b.IsError && sameItems(a.Replay, b.Replay)
}

// sameItems is slices.Equal, and quick for one slice given twice.
func sameItems[T comparable](a, b []T) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

// addPieces adds the part that some pieces make.
func (c *conversation) addPieces(pieces []piece, part llm.Part) {
	if pieces[0].opens {
		c.endWithUser()
		c.replays = pieces[0].binding == c.binding()
	}
	if !c.replays {
		part.Replay = nil
	}
	if part.Kind != llm.Thinking || c.replays {
		c.add(pieces[0].role, part)
	}
	c.pieces = append(c.pieces, pieces...)
	sum, _ := c.sum.(encoding.BinaryMarshaler).MarshalBinary() // SHA-256 has no error to give
	c.marks = append(c.marks, mark{len(c.pieces), len(c.messages), len(c.messages[len(c.messages)-1].Parts), sum, c.replays})
}

func isUserText(p *piece) bool { return p.role == llm.User && p.part.Kind == llm.Text }

func (d *draft) part(pieces []piece) llm.Part {
	p := pieces[0]
	if p.part.Kind == llm.Image {
		return d.picture(p.images[0])
	}
	p.part.Text = joinText(pieces)
	for _, b := range p.images {
		if picture := d.picture(b); picture.Kind == llm.Image {
			p.part.Images = append(p.part.Images, picture)
		} else {
			p.part.Text += "\n" + picture.Text
		}
	}
	return p.part
}

// endWithUser fills the gap that a hidden prompt leaves.
func (c *conversation) endWithUser() {
	if len(c.messages) == 0 || c.messages[len(c.messages)-1].Role != llm.User {
		c.add(llm.User, llm.Part{Kind: llm.Text, Text: "[go on]"})
	}
}

func (c *conversation) add(role llm.Role, part llm.Part) {
	if len(c.messages) == 0 || c.messages[len(c.messages)-1].Role != role {
		c.messages = append(c.messages, llm.Message{Role: role})
	}
	last := &c.messages[len(c.messages)-1]
	last.Parts = append(last.Parts, part)
	c.hash(string(role), string(part.Kind), part.Text, part.CallID, part.Name, string(part.Replay), fmt.Sprint(part.IsError))
	c.sum.Write(part.Data)
	for _, image := range part.Images {
		c.sum.Write(image.Data)
	}
}

func (c *conversation) hash(fields ...string) {
	for _, field := range fields {
		_, _ = fmt.Fprintf(c.sum, "%d:", len(field)) // a hash takes any write
		_, _ = io.WriteString(c.sum, field)
	}
}

func (c *conversation) binding() string { return hex.EncodeToString(c.sum.Sum(nil)[:8]) }
