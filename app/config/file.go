package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"workbench/kernel/sys/textfile"
)

// statement is a [section] header or an assignment. The TOML library keeps neither positions nor
// comments and stops at the first fault, so a file is cut into statements, which it decodes one by one.
type statement struct {
	// text[start:end] is the statement without its comment, and text[next:] begins the next line.
	start, end, next int
	line             int
	header           bool
	depth            int // of its deepest brackets
	// key includes the section.
	section, key key
	raw          any
	err          error
}

func statements(text string) []statement {
	var all []statement
	var section key
	lost := false // under a broken header
	for at, line := 0, 1; at < len(text); {
		s := cut(text, at)
		s.line = line
		line += strings.Count(text[at:s.next], "\n")
		at = s.next
		if s.start == s.end {
			continue
		}
		s.header = text[s.start] == '['
		if s.header {
			s.decode(text, nil)
			section = s.key
			lost = s.err != nil
		} else if lost {
			continue
		} else {
			s.decode(text, section)
		}
		s.section = section
		all = append(all, s)
	}
	return all
}

// cut finds the end of the statement that begins on the line at start.
func cut(text string, start int) statement {
	start = len(text) - len(strings.TrimLeft(text[start:], " \t"))
	end := start
	var depth, deepest int
	header := strings.HasPrefix(text[start:], "[")
	for at := start; at < len(text); {
		switch c := text[at]; c {
		case '\n':
			if depth <= 0 || header {
				return statement{start: start, end: end, next: at + 1, depth: deepest}
			}
			at++
		case ' ', '\t':
			at++
		case '#':
			comment, _, _ := strings.Cut(text[at:], "\n")
			at += len(comment)
		case '"', '\'':
			at = endOfString(text, at)
			end = at
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
			at++
			end = at
		case ']', '}':
			depth--
			at++
			end = at
		default:
			at++
			end = at
		}
	}
	return statement{start: start, end: end, next: len(text), depth: deepest}
}

func endOfString(text string, start int) int {
	quote := text[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[start:], triple) {
		quote = triple
	}
	for at := start + len(quote); at < len(text); at++ {
		switch {
		case text[at] == '\n' && len(quote) == 1:
			return at
		case text[at] == '\\' && quote[0] == '"':
			at++
		case strings.HasPrefix(text[at:], quote) && (len(quote) == 1 || !strings.HasPrefix(text[at+1:], quote)):
			return at + len(quote)
		}
	}
	return len(text)
}

func (s *statement) decode(text string, section key) {
	source := text[s.start:s.end]
	// The library's time grows with the square of the nesting.
	if name, _, _ := strings.Cut(source, "="); strings.Count(name, ".") > maxNesting || s.depth > maxNesting {
		s.err = errors.New("this is nested more deeply than any setting")
		return
	}
	meta, err := toml.Decode(source+"\n", &s.raw)
	if fault := (toml.ParseError{}); errors.As(err, &fault) {
		s.line += min(max(fault.Position.Line-1, 0), strings.Count(source, "\n"))
		err = errors.New(fault.Message)
	}
	s.err = err
	if err != nil {
		return
	}
	if len(meta.Keys()) == 0 || strings.HasPrefix(source, "[[") {
		s.err = errors.New("a section is written [name], with single brackets")
		return
	}
	// The keys in an inline table are listed too, and are longer.
	own := slices.MinFunc(meta.Keys(), func(a, b toml.Key) int { return len(a) - len(b) })
	for _, part := range own {
		inner, _ := s.raw.(map[string]any)
		s.raw = inner[part]
	}
	_, s.key, _ = locate(slices.Concat(section, key(own)))
}

const maxNesting = 32

// leaves visits the values that an assignment sets: one, or those of an inline table.
func leaves(k key, raw any, visit func(key, any)) {
	inline, isTable := raw.(map[string]any)
	if !isTable {
		visit(k, raw)
	}
	for _, name := range slices.Sorted(maps.Keys(inline)) {
		_, inner, _ := locate(slices.Concat(k, key{name}))
		leaves(inner, inline[name], visit)
	}
}

// parseFile reads all that is sound in a settings file.
func parseFile(path, text string) (values layer, problems []error) {
	lines := map[string]int{}
	unsure := false // of the rules that the user meant the model to keep
	for _, s := range statements(text) {
		report := func(k key, err error) {
			problems = append(problems, textfile.Problem{Path: path, Line: s.line, Err: err})
			unsure = unsure || s.err != nil && (s.header || strings.Contains(text[s.start:s.end], "permissions")) || len(k) > 0 && k[0] == "permissions"
		}
		if s.err != nil {
			report(s.section, s.err)
		}
		if s.err != nil || s.header {
			continue
		}
		leaves(s.key, s.raw, func(k key, raw any) {
			row, k, err := lookup(k)
			if err != nil {
				report(nearest(k), err)
				return
			}
			row.key = k
			value, err := row.convert(raw)
			if first := lines[k.String()]; first != 0 {
				err = fmt.Errorf("%s is already set on line %d", k, first)
			}
			if err != nil {
				report(k, err)
				return
			}
			lines[k.String()] = s.line
			values = append(values, assignment{k, value, fmt.Sprintf("%s:%d", path, s.line)})
		})
		if len(problems) >= maxProblems {
			return values.askingAlways(path), append(problems, fmt.Errorf("%s has too many faults, so the rest of it is not read", path))
		}
	}
	if unsure {
		return values.askingAlways(path), append(problems, fmt.Errorf("until %s is mended, permissions.mode is ask", path))
	}
	return values, problems
}

const maxProblems = 20

// askingAlways makes every call of the model ask, because a fault in the file may have lost a rule.
func (l layer) askingAlways(path string) layer {
	ask, _ := parseAssignment("permissions.mode", "ask", "a fault in "+path)
	return append(l, ask)
}
