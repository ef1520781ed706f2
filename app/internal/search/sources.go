package search

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"workbench/app/internal/history"
	"workbench/app/internal/search/index"
	"workbench/modes"
	"workbench/modes/prompt/window"
	"workbench/transcript"
	"workbench/transcript/redact"
	"workbench/transcript/store"
)

// A source's name is its kind and its path.
const (
	sessionPrefix = "session:"
	notePrefix    = "note:"
)

func isSession(name string) bool { return strings.HasPrefix(name, sessionPrefix) }

func pathOf(name string) string {
	_, path, _ := strings.Cut(name, ":")
	return path
}

func sessionID(name string) string {
	return strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
}

// file is what sessions and notes have in common as sources.
type file struct {
	name, stamp string
	windowOn    func(*transcript.Log) *window.Window
}

func stampOf(size int64, modified time.Time) string {
	return strconv.FormatInt(size, 36) + " " + strconv.FormatInt(modified.UnixNano(), 36)
}

func (f file) Name() string  { return f.name }
func (f file) Stamp() string { return f.stamp }

func (f file) Changed() bool {
	opened, err := os.Open(pathOf(f.name))
	if err != nil {
		return true
	}
	defer opened.Close()
	info, err := opened.Stat()
	return err != nil || stampOf(info.Size(), info.ModTime()) != f.stamp
}

var numberedMask = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[REDACTED-\d+\]`) })

// unnumbered drops the numbers of masks, which mean something else in each session.
func unnumbered(text string) string {
	return numberedMask().ReplaceAllLiteralString(text, redact.Unnumbered)
}

// sources lists the sessions, newest first, and then the notes.
func (s *Searcher) sources(ctx context.Context) ([]index.Source, error) {
	entries, err := s.opts.Store.All()
	if err != nil {
		return nil, err
	}
	var sources []index.Source
	for _, entry := range entries {
		sources = append(sources, &session{file{sessionPrefix + entry.Path, stampOf(entry.Size, entry.Modified), s.opts.WindowOn}, entry})
	}
	notes, err := s.notes(ctx)
	return append(sources, notes...), err
}

type session struct {
	file
	entry store.Entry
}

func (s *session) MayHold(words []string) bool { return store.MayHold(s.entry, words) }

func (s *session) Read(wanted func(id uint32) bool) (units []index.Unit) {
	past, err := store.Read(s.entry.Path)
	if err != nil {
		return nil // /sessions says what is wrong with it
	}
	groups, _ := past.Log.Snapshot().Portable(false)
	groups = slices.DeleteFunc(groups, func(g transcript.Group) bool { return !wanted(uint32(g.Head().ID)) })
	s.windowOn(past.Log).Redact(past.Log, groups)
	for _, group := range groups {
		head := group.Head()
		var body strings.Builder
		for _, b := range group[1:] {
			if !isCommandsResult(past.Log, b) {
				body.WriteString(b.Plain() + "\n")
			}
		}
		unit := index.Unit{ID: uint32(head.ID), Lead: unnumbered(head.Plain()), Body: unnumbered(body.String())}
		unit.Heading = fmt.Sprintf("%s #%d  %s  %s%s", s.entry.ID, head.Exchange, history.Ago(head.Time), modes.Name(head.Kind).Mark(), transcript.Brief(unit.Lead))
		if !head.Kind.IsInput() {
			unit.Lead, unit.Body = "", unit.Lead+"\n"+unit.Body
		}
		units = append(units, unit)
	}
	return units
}

// isCommandsResult is true of what the model's own /search found: a copy would outlast the hiding of its source.
func isCommandsResult(log *transcript.Log, b *transcript.Block) bool {
	call := log.Block(b.Parent)
	return call != nil && call.Kind == transcript.ToolCall && call.Meta.Name == "workbench"
}
