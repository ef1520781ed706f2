package tty

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"workbench/modes"
	"workbench/ui/render"
)

// protocol is a way to show pictures, named as in the images setting.
type protocol string

const (
	byKitty  protocol = "kitty"
	bySixel  protocol = "sixel"
	byITerm  protocol = "iterm"
	byBlocks protocol = "blocks"
)

const askCellSize = "\x1b[16t"

// vt340Cell is the cell that sixel assumes where a terminal tells of no other.
var vt340Cell = image.Pt(10, 20)

// abilities is what a terminal has said of itself.
type abilities struct {
	name  string
	sixel bool
	cell  image.Point
}

// pictures is how a terminal shows images. But for the answers, the screen's goroutine owns it.
type pictures struct {
	mu      sync.Mutex
	answers abilities

	// asked is set by the first picture. Until then the terminal is asked nothing.
	asked bool
	outer outerTerminal

	setting string
	// What the lines of this generation were made for.
	protocol   protocol
	cell       image.Point
	generation int

	// sent counts kitty's pictures.
	sent    int
	painter painter
}

// hear takes the terminal's answer to a question about pictures.
func (t *Terminal) hear(answer string) {
	p := &t.pictures
	p.mu.Lock()
	defer p.mu.Unlock()
	var cell image.Point
	if name, ok := strings.CutPrefix(answer, versionAnswer); ok {
		p.answers.name = name
	} else if features, ok := strings.CutSuffix(answer, "c"); ok {
		p.answers.sixel = slices.Contains(strings.Split(features, ";")[1:], "4")
	} else if _, err := fmt.Sscanf(answer, "\x1b[6;%d;%dt", &cell.Y, &cell.X); err == nil && isCell(cell) {
		p.answers.cell = cell
	}
	modes.Poke(t.changed)
}

func isCell(size image.Point) bool { return size.In(image.Rect(3, 6, 100, 200)) }

// UsePictures follows the images setting, and what the terminal has answered. It returns the pixels
// in a cell, if they matter, and a number that rises when the lines that Picture made are of no more use.
func (t *Terminal) UsePictures(setting string) (cell image.Point, generation int) {
	p := &t.pictures
	p.setting = setting
	if p.asked {
		protocol, cell := t.choosePictures()
		if protocol != p.protocol || cell != p.cell {
			p.protocol, p.cell = protocol, cell
			p.generation++
		}
	}
	return p.cell, p.generation + p.sent/pictureIDs
}

func (t *Terminal) choosePictures() (protocol, image.Point) {
	p := &t.pictures
	p.mu.Lock()
	answers := p.answers
	p.mu.Unlock()
	chosen := p.outer.choose(p.setting, answers)
	if chosen == byBlocks || chosen == byKitty && t.Colors() < 256 {
		return byBlocks, image.Point{}
	}
	return chosen, cmp.Or(answers.cell, p.outer.cell, vt340Cell)
}

// Picture is a render.Graphics.
func (t *Terminal) Picture(picture image.Image, columns, rows int) []render.Line {
	p := &t.pictures
	if !p.asked {
		t.askAboutPictures()
	}
	switch p.protocol {
	case byKitty:
		return t.placeholders(picture, columns, rows)
	case bySixel, byITerm:
		return (&render.Picture{Image: picture, Columns: columns, Rows: rows}).Lines()
	}
	return nil
}

func (t *Terminal) askAboutPictures() {
	p := &t.pictures
	p.asked = true
	p.outer = findOuterTerminal(t.front)
	t.measureCell()
	if t.xtermLike {
		t.send(ansi.RequestNameVersion + ansi.RequestPrimaryDeviceAttributes)
	}
}

// measureCell is also for after a resize, which a change of font comes as.
func (t *Terminal) measureCell() {
	if size, err := t.input.WindowSize(); err == nil && isCell(image.Pt(size.CellDimensions())) {
		t.pictures.outer.cell = image.Pt(size.CellDimensions())
	}
	if t.xtermLike {
		t.send(askCellSize)
	}
	modes.Poke(t.changed) // the next frame goes by what is now known
}

// outerTerminal is what is known of the user's terminal without asking it.
type outerTerminal struct {
	// name is its TERM. In tmux it is empty unless sequences may pass through.
	name string
	cell image.Point
	// tmux answers questions itself, and offers sixel even where the terminal has none.
	inTmux, tmuxHasSixel bool
}

func findOuterTerminal(front Front) outerTerminal {
	if !inTmux(front) {
		return outerTerminal{name: front.Getenv("TERM")}
	}
	ctx, cancel := context.WithTimeout(context.Background(), helperTimeout)
	defer cancel()
	said, _ := front.Output(ctx, "tmux", "display", "-p", "#{?allow-passthrough,#{client_termname},} #{client_termfeatures}")
	name, features, _ := strings.Cut(said, " ")
	return outerTerminal{name: name, inTmux: true, tmuxHasSixel: strings.Contains(features, "sixel")}
}

// choose goes by name for kitty's protocol: other terminals answer its query, and then draw no placeholder.
func (o outerTerminal) choose(setting string, answers abilities) protocol {
	names := strings.ToLower(o.name + " " + answers.name)
	isOneOf := func(wanted ...string) bool {
		return slices.ContainsFunc(wanted, func(name string) bool { return strings.Contains(names, name) })
	}
	switch set := protocol(strings.ToLower(setting)); {
	case set == byKitty || set == bySixel || set == byBlocks:
		return set
	case !o.inTmux && (set == byITerm || isOneOf("iterm2", "wezterm")): // tmux could not keep one in its place
		return byITerm
	case isOneOf("kitty", "ghostty"):
		return byKitty
	case answers.sixel && (!o.inTmux || o.tmuxHasSixel):
		return bySixel
	}
	return byBlocks
}

// HasPlaceholders reports whether the terminal's name says that it shows kitty's pictures.
func HasPlaceholders(front Front) bool {
	return findOuterTerminal(front).choose("", abilities{}) == byKitty
}
