package plain

import (
	"strings"

	"workbench/transcript"
)

// overflow is how far a stream that has outgrown its block has been printed.
type overflow struct {
	// early is what was printed from the screen, and has not yet come as text that is final.
	early string
	// redrawn is whether the program has changed a printed line. From then on only final text is printed.
	redrawn bool
	// live is the part of the screen that has not been printed.
	live string
}

// advance takes more final text and the screen after it, and returns what to print.
func (o *overflow) advance(text, screen string, terminal bool) (news string) {
	lines := ""
	if !terminal && !o.redrawn {
		lines = wholeLines(screen)
	}
	o.live = screen[len(lines):]
	if news, grew := strings.CutPrefix(text+lines, o.early); grew {
		o.early = lines
		return news
	}
	if rest, printed := strings.CutPrefix(o.early, text); printed {
		o.early = rest
		return ""
	}
	news = text[sharedLines(text, o.early):]
	o.early, o.redrawn = "", true
	return news
}

// Overflow prints at once, so that a program waits for a slow reader and nothing piles up.
// What the model's calls print stays cut.
func (p *printer) Overflow(id transcript.ID, text, screen string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	b := p.log.Block(id)
	if b == nil {
		return
	}
	if printed := p.progress[id]; printed == nil || !printed.overflowed {
		p.catchUp(b)
	}
	printed := p.progress[id]
	if printed == nil {
		printed = &progress{}
		p.progress[id] = printed
	}
	if !printed.overflowed && printed.to != nil {
		printed.overflow = &overflow{early: printed.text}
		text = b.Text + text
	}
	printed.overflowed = true
	if printed.overflow != nil {
		news := printed.overflow.advance(text, screen, printed.to.terminal)
		p.print(printed.to, b, printed.to.safe(b.Kind, news))
		p.send(printed.to)
	}
}

// Evicting prints a block while it is still there.
func (p *printer) Evicting(id transcript.ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	b := p.log.Block(id)
	if printed := p.progress[id]; b != nil && (printed == nil || !printed.done) {
		p.catchUp(b)
	}
	// Its progress must last until it is gone, or a frame would print it again.
	delete(p.progress, p.lastEvicted)
	p.lastEvicted = id
	p.evicted.Store(id, true)
}

// SeparatesStreams is false where both go to one terminal or file.
func (p *printer) SeparatesStreams() bool { return p.out != p.err }

// catchUp prints all that is new, without waiting to see whether a block's cell clears it.
func (p *printer) catchUp(b *transcript.Block) {
	p.clearing.Delete(b.Parent)
	p.printNews()
	p.send(p.out)
}

func wholeLines(text string) string { return text[:strings.LastIndexByte(text, '\n')+1] }
