// Package repomap outlines a source tree: the definitions that the most files use, within a budget.
package repomap

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"workbench/app/internal/tools/walk"
	"workbench/modes/prompt/tools"
)

// Options says what to map.
type Options struct {
	// Root is the folder or file to map, and Dir is where the map's paths start from.
	Root, Dir string
	// Allowed says which files may be read.
	Allowed func(path string) bool
	// MaxBytes and MaxLines are the budget.
	MaxBytes, MaxLines int
}

type file struct {
	path        string
	peripheral  bool
	definitions []definition
}

type definition struct {
	file      *file
	line      int
	name      uint32 // its slot among the counts
	signature string
	// weight is low for a name so plain that most of its mentions mean something else.
	weight, score float32
}

// Names are counted by their hash alone. A rare collision only moves a rank.
const slots = 1 << 20

// scanner reads files on one goroutine.
type scanner struct {
	reader walk.Reader
	files  []*file
	counts []count
}

// count is how many files mention a name.
type count struct{ files, lastFile int32 }

// Build returns the map, or nothing if it finds no definition.
func Build(ctx context.Context, o Options) string {
	known := languages()
	var mu sync.Mutex
	var scanners []*scanner
	walk.Each(walk.Files(ctx, o.Root), func() func(int, string) {
		s := &scanner{counts: make([]count, slots)}
		mu.Lock()
		defer mu.Unlock()
		scanners = append(scanners, s)
		return func(_ int, path string) {
			if l := known[strings.ToLower(filepath.Ext(path))]; l != nil && ctx.Err() == nil && o.Allowed(path) {
				s.scan(&file{path: path, peripheral: isPeripheral(tools.Shorten(o.Root, path))}, l)
			}
		}
	})
	return render(rank(scanners), o)
}

func (s *scanner) scan(f *file, l *language) {
	s.files = append(s.files, f)
	number := 0
	for chunk := range s.reader.Chunks(f.path) {
		for line := range bytes.Lines(bytes.TrimPrefix(chunk, []byte("\uFEFF"))) {
			number++
			text := bytes.TrimLeft(line, " \t")
			if len(text) == 0 || text[0] == '/' || text[0] == '#' || text[0] == '*' {
				f.peripheral = f.peripheral || number < 10 && bytes.Contains(text, []byte("DO NOT EDIT"))
				continue
			}
			if name := l.definedName(line); len(name) > 0 && string(name) != "_" {
				f.definitions = append(f.definitions, definition{file: f, line: number, name: slotOf(name), signature: signature(line), weight: weightOf(name)})
			}
			if !f.peripheral {
				s.countWords(text)
			}
		}
	}
}

func (s *scanner) countWords(text []byte) {
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && isWordByte(text[end]) {
			end++
		}
		if end-start > 2 {
			if c := &s.counts[slotOf(text[start:end])]; c.lastFile != int32(len(s.files)) {
				c.files, c.lastFile = c.files+1, int32(len(s.files))
			}
		}
		start = end
	}
}

// slotOf is FNV-1a, which gives the same map on every run.
func slotOf(name []byte) uint32 {
	hash := uint32(2166136261)
	for _, b := range name {
		hash = (hash ^ uint32(b)) * 16777619
	}
	return (hash ^ hash>>20) % slots
}

func weightOf(name []byte) float32 {
	switch compound := bytes.ContainsAny(name[1:], "_ABCDEFGHIJKLMNOPQRSTUVWXYZ"); {
	case name[0] == '_':
		return 0.005
	case name[0] >= 'A' && name[0] <= 'Z':
		return 1
	case compound:
		return 0.4
	}
	return 0.02
}

func signature(line []byte) string {
	const most = 140
	line = bytes.TrimRight(line, " \t\r\n{:")
	if head, _, found := bytes.Cut(line, []byte(" { ")); found {
		line = head
	}
	// A value may be long, and may be a secret.
	if head, value, found := bytes.Cut(line, []byte(" = ")); found && !bytes.Contains(head, []byte("(")) && !bytes.Contains(value, []byte("=>")) {
		line = head
	}
	if len(line) > most {
		return string(line[:max(bytes.LastIndexAny(line[:most], " ("), 0)]) + " …"
	}
	return string(bytes.TrimRight(line, " "))
}

// rank orders all definitions by how many files use them, shared among those of the same name.
func rank(scanners []*scanner) []*definition {
	var all []*definition
	definers := make([]int32, slots)
	for _, s := range scanners {
		for _, f := range s.files {
			for i := range f.definitions {
				all = append(all, &f.definitions[i])
				definers[f.definitions[i].name]++
			}
		}
	}
	for _, d := range all {
		var mentions int32
		for _, s := range scanners {
			mentions += s.counts[d.name].files
		}
		users, sharers := float64(max(mentions-definers[d.name], 0)+1), float64(definers[d.name])
		d.score = d.weight * float32(users/(sharers*math.Sqrt(sharers)))
		if d.file.peripheral {
			d.score /= 10000
		}
	}
	slices.SortFunc(all, func(a, b *definition) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return inReadingOrder(a, b)
	})
	return all
}

func inReadingOrder(a, b *definition) int {
	return cmp.Or(strings.Compare(a.file.path, b.file.path), a.line-b.line)
}

func render(ranked []*definition, o Options) string {
	const footer = 100
	size := footer
	lines := 1
	taken := 0
	headings := map[*file]string{}
	for _, d := range ranked {
		if headings[d.file] == "" {
			headings[d.file] = tools.Shorten(o.Dir, d.file.path) + "\n"
			size += len(headings[d.file])
			lines++
		}
		size += len(d.row())
		lines++
		if size > o.MaxBytes || lines > o.MaxLines {
			break
		}
		taken++
	}
	var text strings.Builder
	for _, d := range slices.SortedFunc(slices.Values(ranked[:taken]), inReadingOrder) {
		text.WriteString(headings[d.file] + d.row())
		delete(headings, d.file)
	}
	if taken < len(ranked) {
		fmt.Fprintf(&text, "[the %d most used of %d definitions; map a folder or file for more]\n", taken, len(ranked))
	}
	return strings.ToValidUTF8(text.String(), "\uFFFD")
}

func (d *definition) row() string { return fmt.Sprintf("  %d: %s\n", d.line, d.signature) }
