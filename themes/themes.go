// Package themes holds the palettes, built in and the user's own, as the styles that the screen uses.
package themes

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/gdamore/tcell/v2"
)

// Names with a meaning of their own.
const (
	Auto     = "auto"     // by the terminal's background
	Terminal = "terminal" // the terminal's own 16 colours
)

// For names the theme that Auto takes on a background, which is also what a user's theme starts from.
func For(dark bool) string {
	if dark {
		return "dusk"
	}
	return "paper"
}

//go:embed builtin/*.toml
var builtin embed.FS

// Theme is a palette as styles. Ordinary text keeps the terminal's own colours.
type Theme struct {
	Name string
	// Muted is secondary text, and Rule is lines and gutters.
	Muted, Rule tcell.Style
	// Selected is a chosen row or dragged text. Match and Current are what a search found.
	Selected, Match, Current tcell.Style
	// Code, Prompt and Shell are the modes' colours.
	Code, Prompt, Shell           tcell.Style
	Error, Warning, Success, Link tcell.Style
	Keyword, String, Number       tcell.Style
	Comment, Function, Type       tcell.Style
	Added, Removed                Tint
}

// Tint is the background of a diff's changed line, and of the changed words in it. A theme that does not
// know the terminal's background has none.
type Tint struct{ Line, Word tcell.Color }

func (p *palette) tints() (added, removed Tint) {
	tint := func(line, word int32) Tint { return Tint{tcell.NewHexColor(line), tcell.NewHexColor(word)} }
	switch {
	case !p.Chrome.Surface.color.Valid():
		return Tint{}, Tint{}
	case p.Dark:
		return tint(0x16301f, 0x1f5233), tint(0x3a1c20, 0x672a30)
	}
	return tint(0xe2f7e4, 0xb2e8ba), tint(0xfdeaea, 0xf8c2c2)
}

// palette is a theme's file.
type palette struct {
	Dark   bool `toml:"dark"`
	Chrome struct {
		Muted     ink `toml:"muted"`
		Rule      ink `toml:"rule"`
		Surface   ink `toml:"surface"`
		OnSurface ink `toml:"on_surface"`
		Code      ink `toml:"code"`
		Prompt    ink `toml:"prompt"`
		Shell     ink `toml:"shell"`
		Error     ink `toml:"error"`
		Warning   ink `toml:"warning"`
		Success   ink `toml:"success"`
		Link      ink `toml:"link"`
	} `toml:"chrome"`
	Syntax struct {
		Keyword  ink `toml:"keyword"`
		String   ink `toml:"string"`
		Number   ink `toml:"number"`
		Comment  ink `toml:"comment"`
		Function ink `toml:"function"`
		Type     ink `toml:"type"`
	} `toml:"syntax"`
}

// ink is a colour as a file writes it.
type ink struct {
	color tcell.Color
	dim   bool
}

func (i *ink) UnmarshalText(text []byte) error {
	name := strings.ToLower(strings.TrimSpace(string(text)))
	*i = ink{color: tcell.GetColor(name), dim: name == "dim"}
	if index, err := strconv.ParseUint(name, 10, 8); err == nil {
		i.color = tcell.PaletteColor(int(index))
	}
	if name != "" && !i.dim && !i.color.Valid() {
		return fmt.Errorf("%q is not a colour: write #rrggbb, a name, a number from 0 to 255, or dim", text)
	}
	return nil
}

func (i ink) style() tcell.Style { return tcell.StyleDefault.Foreground(i.color).Dim(i.dim) }

// Names lists the themes: the built-in ones and those in the user's folder.
func Names(userDir string) []string {
	var names []string
	own, _ := os.ReadDir(userDir) // most users have none
	shipped, _ := builtin.ReadDir("builtin")
	for _, entry := range append(shipped, own...) {
		if name, isTheme := strings.CutSuffix(strings.ToLower(entry.Name()), ".toml"); isTheme {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Load reads a theme by name. One in the user's folder wins, and may leave any colour out.
func Load(name, userDir string) (*Theme, error) {
	name = strings.ToLower(name)
	own, _ := os.ReadDir(userDir)
	for _, entry := range own {
		if strings.ToLower(entry.Name()) == name+".toml" {
			return loadOwn(name, filepath.Join(userDir, entry.Name()))
		}
	}
	var p palette
	if err := p.readBuiltin(name); errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
		return nil, fmt.Errorf("there is no theme %q; there are %s, %s", name, Auto, strings.Join(Names(userDir), ", "))
	} else if err != nil {
		return nil, err
	}
	return p.theme(name), nil
}

func (p *palette) readBuiltin(name string) error {
	_, err := toml.DecodeFS(builtin, "builtin/"+name+".toml", p)
	return err
}

func loadOwn(name, path string) (*Theme, error) {
	p := palette{Dark: true}
	meta, err := toml.DecodeFile(path, &p)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return nil, fmt.Errorf("%s: a theme has no key %s", path, unknown[0])
	}
	if err := p.readBuiltin(For(p.Dark)); err != nil {
		return nil, err
	}
	_, err = toml.DecodeFile(path, &p)
	return p.theme(name), err
}

// Monochrome is the theme for NO_COLOR: weight and reversal alone.
func Monochrome() *Theme {
	var p palette
	p.Chrome.Muted.dim = true
	p.Chrome.Rule.dim = true
	p.Syntax.Comment.dim = true
	t := p.theme("monochrome")
	t.Error, t.Keyword = t.Error.Bold(true), t.Keyword.Bold(true)
	return t
}

func (p *palette) theme(name string) *Theme {
	c, s := p.Chrome, p.Syntax
	selected := c.OnSurface.style().Background(c.Surface.color).Reverse(!c.Surface.color.Valid())
	added, removed := p.tints()
	return &Theme{
		Added: added, Removed: removed,
		Name: name, Muted: c.Muted.style(), Rule: c.Rule.style(), Selected: selected,
		Match: c.Warning.style().Bold(true).Underline(true), Current: c.Warning.style().Bold(true).Reverse(true),
		Code: c.Code.style(), Prompt: c.Prompt.style(), Shell: c.Shell.style(),
		Error: c.Error.style(), Warning: c.Warning.style(), Success: c.Success.style(), Link: c.Link.style(),
		Keyword: s.Keyword.style(), String: s.String.style(), Number: s.Number.style(),
		Comment: s.Comment.style(), Function: s.Function.style(), Type: s.Type.style(),
	}
}
