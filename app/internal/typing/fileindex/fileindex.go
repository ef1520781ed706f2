// Package fileindex keeps the names of a folder's files at hand, to be found by a few of their letters.
package fileindex

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"workbench/app/internal/tools/walk"
)

const (
	// maxEntries is how many names are kept, at about 150 bytes each.
	maxEntries = 500_000
	// A folder is walked again once restFactor times as long as its last walk has passed.
	restFactor = 10
	// brief is how long a walk may take and still be waited for, when there are older names to answer with.
	brief = 4 * time.Millisecond
)

// Index is the files and folders under one folder that git does not ignore. Any goroutine may use it.
type Index struct {
	root       string
	background func(work func(context.Context))

	mu      sync.Mutex
	entries []entry
	// walking is closed when the walk under way ends. It is nil between walks.
	walking chan struct{}
	ended   time.Time
	took    time.Duration
}

// New walks nothing yet. background runs work that may outlast a search.
func New(root string, background func(work func(context.Context))) *Index {
	return &Index{root: root, background: background}
}

// Find returns the paths that match best, relative to the root, and a folder's with a slash at its end.
func (x *Index) Find(ctx context.Context, query string, most int) []string {
	return best(x.current(ctx), query, most)
}

func (x *Index) current(ctx context.Context) []entry {
	x.mu.Lock()
	if x.walking == nil && (x.took < brief || time.Since(x.ended) > restFactor*x.took) {
		x.walking = make(chan struct{})
		x.background(x.walk)
	}
	entries, walking := x.entries, x.walking
	worthWaiting := x.took < brief
	x.mu.Unlock()
	if walking == nil || !worthWaiting {
		return entries
	}
	select {
	case <-walking:
	case <-ctx.Done():
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.entries
}

func (x *Index) walk(ctx context.Context) {
	start := time.Now()
	var entries []entry
	for found := range walk.Tree(ctx, x.root, func(string) bool { return true }) {
		path := filepath.ToSlash(strings.TrimLeft(found.Path[len(x.root):], string(filepath.Separator)))
		if found.Type.IsDir() {
			path += "/"
		}
		entries = append(entries, newEntry(path))
		if len(entries) == maxEntries {
			break
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.entries = entries
	x.ended, x.took = time.Now(), time.Since(start)
	close(x.walking)
	x.walking = nil
}
