package patch

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

const devNull = "/dev/null"

// File is one file's part of a diff.
type File struct {
	// From is empty for a new file, and To for a deleted one.
	From, To string
	// Mode is the permissions that a git header gives the file, or zero.
	Mode fs.FileMode
	// Whole says that the hunks are all of the file, which may replace one that exists.
	Whole bool

	hunks []hunk
	// inOrder says that each hunk comes after the one before, as in OpenAI's format.
	inOrder bool
}

// NewText is the content of a file that is given Whole.
func (f File) NewText() string {
	var text strings.Builder
	for _, h := range f.hunks {
		for _, l := range h.lines {
			text.WriteString(l.text + "\n")
		}
	}
	return text.String()
}

// HasHunks is false for a diff that only renames, deletes or sets a mode.
func (f File) HasHunks() bool { return len(f.hunks) > 0 }

// OldText is all that the hunks quote from the file.
func (f File) OldText() string {
	var lines []string
	for _, h := range f.hunks {
		lines = append(lines, h.oldLines()...)
	}
	return strings.Join(lines, "\n")
}

type hunk struct {
	start int // the first old line, from 1, or -1 when the header does not say
	lines []hunkLine
	// anchors are lines above the hunk, outermost first, and atEnd says that it ends the file.
	anchors []string
	atEnd   bool
}

type hunkLine struct {
	sign  byte // ' ', '-' or '+'
	text  string
	noEnd bool
}

// Parse reads a unified diff, or a patch in OpenAI's format. Line counts are ignored, because models get them wrong.
func Parse(diff string) ([]File, error) {
	p := parser{lines: strings.Split(strings.TrimRight(lf(diff), "\n"), "\n")}
	if start := envelopeIn(p.lines); start >= 0 {
		return parseEnvelope(p.lines, start)
	}
	for p.at < len(p.lines) {
		if err := p.step(); err != nil {
			return nil, fmt.Errorf("line %d of the diff: %w", min(p.at+1, len(p.lines)), err)
		}
	}
	if len(p.files) == 0 {
		return nil, errors.New("this is no unified diff: each file needs the lines '--- PATH' and '+++ PATH', and each hunk '@@'; nor does it start with '*** Begin Patch'")
	}
	for _, f := range p.files {
		if f.From == "" && f.To == "" || f.From == f.To && len(f.hunks) == 0 && f.Mode == 0 {
			return nil, fmt.Errorf("the diff of %q has no file name or no hunk", f.To)
		}
	}
	return p.files, nil
}

type parser struct {
	lines []string
	at    int
	files []File
	// inGitHeader is set between "diff --git" and the file's names.
	inGitHeader bool
}

func (p *parser) peek(ahead int, prefix string) bool {
	return p.at+ahead < len(p.lines) && strings.HasPrefix(p.lines[p.at+ahead], prefix)
}

// atFileHeader tells a header from a removed line that begins with "-- ".
func (p *parser) atFileHeader() bool {
	return p.peek(0, "--- ") && p.peek(1, "+++ ") && (p.peek(2, "@@") || p.peek(1, "+++ "+devNull) || p.peek(0, "--- "+devNull))
}

func (p *parser) step() error {
	text := p.lines[p.at]
	switch {
	case p.peek(0, "diff --git "):
		// Without other headers both names are the same, so they part in the middle.
		names := strings.TrimPrefix(text, "diff --git ")
		from, to := fileNames(names[:len(names)/2], names[len(names)/2:])
		p.files, p.inGitHeader = append(p.files, File{From: from, To: to}), true
	case p.atFileHeader():
		if !p.inGitHeader {
			p.files = append(p.files, File{})
		}
		file := &p.files[len(p.files)-1]
		file.From, file.To = fileNames(text[4:], p.lines[p.at+1][4:])
		if !p.inGitHeader && file.From != "" && file.To != "" {
			file.From = file.To // as in "--- x.orig"; only git's headers rename
		}
		p.inGitHeader = false
		p.at++
	case p.peek(0, "@@"):
		if len(p.files) == 0 {
			return errors.New("a hunk comes before the lines '--- PATH' and '+++ PATH'")
		}
		p.inGitHeader = false
		return p.hunk()
	case p.peek(0, "Binary files "), p.peek(0, "GIT binary patch"), p.peek(0, "copy from "):
		return errors.New("binary changes and copies cannot be applied")
	case p.inGitHeader:
		if err := p.gitHeader(text); err != nil {
			return err
		}
	case len(p.files) > 0 && (p.peek(0, "+") || p.peek(0, "-")):
		return errors.New("this change is outside any hunk: each line of a hunk begins with a space, + or -")
	}
	p.at++
	return nil
}

func (p *parser) gitHeader(text string) error {
	file := &p.files[len(p.files)-1]
	if name, found := strings.CutPrefix(text, "rename from "); found {
		file.From = fileName(name)
	}
	if name, found := strings.CutPrefix(text, "rename to "); found {
		file.To = fileName(name)
	}
	if strings.HasPrefix(text, "deleted file mode ") {
		file.To = ""
	}
	if strings.HasPrefix(text, "new file mode ") {
		file.From = ""
	}
	if _, mode, found := strings.Cut(text, " mode "); found && strings.HasPrefix(text, "new ") {
		file.Mode = map[string]fs.FileMode{"100644": 0o644, "100755": 0o755}[mode]
		if file.Mode == 0 {
			return fmt.Errorf("the mode %s is not that of a plain file", mode)
		}
	}
	return nil
}

func (p *parser) hunk() error {
	h := hunk{start: -1}
	_, _ = fmt.Sscanf(p.lines[p.at], "@@ -%d", &h.start) // a bare @@ will do
	blanks := 0
	for p.at++; p.at < len(p.lines) && !p.atFileHeader(); p.at++ {
		text := p.lines[p.at]
		if text == "" {
			blanks++ // context that lost its space, unless the hunk ends here
			continue
		}
		if text[0] == '\\' && len(h.lines) > 0 {
			h.lines[len(h.lines)-1].noEnd = true
			continue
		}
		if !strings.Contains(" +-", text[:1]) {
			break
		}
		for ; blanks > 0; blanks-- {
			h.lines = append(h.lines, hunkLine{sign: ' '})
		}
		h.lines = append(h.lines, hunkLine{sign: text[0], text: text[1:]})
	}
	if len(h.lines) == 0 {
		return errors.New("a hunk is empty: each of its lines begins with a space, + or -")
	}
	file := &p.files[len(p.files)-1]
	file.hunks = append(file.hunks, h)
	return nil
}

// fileNames drops git's a/ and b/, where both sides agree that they are no folders.
func fileNames(from, to string) (string, string) {
	from, to = fileName(from), fileName(to)
	if (from == "" || strings.HasPrefix(from, "a/")) && (to == "" || strings.HasPrefix(to, "b/")) {
		return strings.TrimPrefix(from, "a/"), strings.TrimPrefix(to, "b/")
	}
	return from, to
}

func fileName(field string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(field), "\t") // a date may follow
	if unquoted, err := strconv.Unquote(name); err == nil {
		return unquoted
	}
	if name == devNull {
		return ""
	}
	return name
}
