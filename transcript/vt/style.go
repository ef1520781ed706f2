package vt

import "strconv"

// Color is a palette index or an RGB value. Zero is the terminal's default.
type Color uint32

const (
	indexed Color = 1 << 24
	direct  Color = 2 << 24
)

// Indexed is a colour of the 256-colour palette.
func Indexed(index uint8) Color { return indexed | Color(index) }

// RGB is a direct colour.
func RGB(r, g, b uint8) Color { return direct | Color(r)<<16 | Color(g)<<8 | Color(b) }

// Index returns the palette index, if the colour is one.
func (c Color) Index() (index uint8, ok bool) { return uint8(c), c&indexed != 0 }

// RGB returns the parts of a direct colour, if it is one.
func (c Color) RGB() (r, g, b uint8, ok bool) {
	return uint8(c >> 16), uint8(c >> 8), uint8(c), c&direct != 0
}

// Attr is a set of text attributes.
type Attr uint32

// Each attribute's bit is its SGR number.
const (
	Bold      Attr = 1 << 1
	Faint     Attr = 1 << 2
	Italic    Attr = 1 << 3
	Underline Attr = 1 << 4
	Blink     Attr = 1 << 5
	Reverse   Attr = 1 << 7
	Conceal   Attr = 1 << 8
	Strike    Attr = 1 << 9
)

// Style is how a cell looks. The zero Style is the default.
type Style struct {
	Fg, Bg Color
	Attrs  Attr
}

// Apply returns the style after an SGR sequence with these parameters, such as "1;31".
func (s Style) Apply(params string) Style {
	p := parser{params: make([]param, 1, maxParams)}
	for i := range len(params) {
		p.parameter(params[i])
	}
	s.apply(p.params)
	return s
}

func (s *Style) apply(params []param) {
	for i := 0; i < len(params); i++ {
		code, first := params[i].value, i+1
		for i+1 < len(params) && params[i+1].joined {
			i++
		}
		switch joined := params[first : i+1]; {
		case code == 0:
			*s = Style{}
		case code == 4 && len(joined) > 0 && joined[0].value == 0:
			s.Attrs &^= Underline
		case code == 6:
			s.Attrs |= Blink
		case code <= 9:
			s.Attrs |= 1 << code
		case code == 21:
			s.Attrs |= Underline
		case code == 22:
			s.Attrs &^= Bold | Faint
		case code >= 23 && code <= 29:
			s.Attrs &^= 1 << (code - 20)
		case code == 38 || code == 48 || code == 58:
			if len(joined) > 0 {
				s.extended(code, joined, true)
			} else {
				i += s.extended(code, params[first:], false)
			}
		case code == 39:
			s.Fg = 0
		case code == 49:
			s.Bg = 0
		case code >= 30 && code <= 37:
			s.Fg = Indexed(uint8(code - 30))
		case code >= 40 && code <= 47:
			s.Bg = Indexed(uint8(code - 40))
		case code >= 90 && code <= 97:
			s.Fg = Indexed(uint8(code - 90 + 8))
		case code >= 100 && code <= 107:
			s.Bg = Indexed(uint8(code - 100 + 8))
		}
	}
}

// extended reads a colour given as 5;INDEX or 2;R;G;B, and returns how many parameters it took.
func (s *Style) extended(code int, p []param, colons bool) (taken int) {
	var color Color
	switch {
	case len(p) >= 2 && p[0].value == 5:
		color = Indexed(uint8(p[1].value))
		taken = 2
	case len(p) >= 4 && p[0].value == 2:
		if colons && len(p) > 4 {
			p = p[1:] // a colour space comes first
		}
		color = RGB(uint8(p[1].value), uint8(p[2].value), uint8(p[3].value))
		taken = 4
	default:
		return len(p)
	}
	switch code {
	case 38:
		s.Fg = color
	case 48:
		s.Bg = color
	}
	return taken
}

// appendChange appends the SGR sequence that leads from one style to another.
func appendChange(out []byte, from, to Style) []byte {
	out = append(out, "\x1b["...)
	if from != (Style{}) {
		out = append(out, "0;"...)
	}
	for code := byte(1); to.Attrs>>code != 0; code++ {
		if to.Attrs&(1<<code) != 0 {
			out = append(out, '0'+code, ';')
		}
	}
	out = to.Bg.appendCodes(to.Fg.appendCodes(out, 30), 40)
	out[len(out)-1] = 'm'
	return out
}

func (c Color) appendCodes(out []byte, base uint8) []byte {
	if r, g, b, ok := c.RGB(); ok {
		return appendNumbers(out, base+8, 2, r, g, b)
	}
	switch index, ok := c.Index(); {
	case !ok:
		return out
	case index < 8:
		return appendNumbers(out, base+index)
	case index < 16:
		return appendNumbers(out, base+60+index-8)
	default:
		return appendNumbers(out, base+8, 5, index)
	}
}

func appendNumbers(out []byte, numbers ...uint8) []byte {
	for _, n := range numbers {
		out = append(strconv.AppendUint(out, uint64(n), 10), ';')
	}
	return out
}
