// Package walk goes through a tree of files as git sees it: without .git, and without what is ignored.
package walk

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"iter"
	"os"
	"runtime"
	"sync"

	"workbench/kernel/sys"
	"workbench/kernel/sys/textfile"
)

// Entry is a file, a folder or a link.
type Entry struct {
	Path string
	Type fs.FileMode
}

// Tree yields what is under a folder, by name, each folder before its content. It follows no link,
// and enters only the folders that enter accepts. One that cannot be read counts as empty.
func Tree(ctx context.Context, root string, enter func(folder string) bool) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		var visit func(folder string, ignores Ignores) bool
		visit = func(folder string, ignores Ignores) bool {
			entries, _ := os.ReadDir(folder)
			names := make([]string, len(entries))
			for i, e := range entries {
				names[i] = e.Name()
			}
			prefix := withSlash(folder)
			ignores = ignores.Enter(folder, names)
			for _, e := range entries {
				path := prefix + e.Name()
				if e.Name() == ".git" || ignores.Match(path, e.IsDir()) {
					continue
				}
				if !yield(Entry{path, e.Type()}) || e.IsDir() && enter(path) && !visit(path, ignores) {
					return false
				}
			}
			return ctx.Err() == nil
		}
		visit(root, IgnoresAbove(root))
	}
}

// Files yields the plain files of a Tree, or root itself if it is one.
func Files(ctx context.Context, root string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if info, err := os.Stat(root); err == nil && info.Mode().IsRegular() {
			yield(root)
			return
		}
		for e := range Tree(ctx, root, func(string) bool { return true }) {
			if e.Type.IsRegular() && !yield(e.Path) {
				return
			}
		}
	}
}

// Each hands paths, with their places in the sequence, to a worker on every processor.
func Each(paths iter.Seq[string], newWorker func() func(place int, path string)) {
	const batchSize = 16
	type batch struct {
		first int
		paths []string
	}
	batches := make(chan batch, 8)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			work := newWorker()
			for b := range batches {
				for i, path := range b.paths {
					work(b.first+i, path)
				}
			}
		})
	}
	var next batch
	for path := range paths {
		next.paths = append(next.paths, path)
		if len(next.paths) == batchSize {
			batches <- next
			next = batch{first: next.first + batchSize}
		}
	}
	batches <- next
	close(batches)
	workers.Wait()
}

// Reader reads text files through one buffer. It goes below os.File, whose set-up costs more than
// reading a small file.
type Reader struct{ buffer []byte }

// maxLine is the longest line that a Reader holds in one piece.
const maxLine = 16 << 20

// Chunks yields a file in pieces of whole lines, each valid until the next. It yields nothing of a
// binary file, which has a NUL near its start, or of one that cannot be read.
func (r *Reader) Chunks(path string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		file, err := sys.OpenRawNoFollow(path)
		if err != nil {
			return
		}
		defer file.Close()
		if r.buffer == nil {
			r.buffer = make([]byte, 128<<10)
		}
		for filled, first := 0, true; ; first = false {
			n, _ := file.Read(r.buffer[filled:])
			if n == 0 {
				if filled > 0 {
					yield(r.buffer[:filled])
				}
				return
			}
			filled += n
			if first && bytes.IndexByte(r.buffer[:min(n, 8<<10)], 0) >= 0 {
				if bytes.HasPrefix(r.buffer[:n], []byte("\xff\xfe")) || bytes.HasPrefix(r.buffer[:n], []byte("\xfe\xff")) {
					text, _ := textfile.Read(path) // UTF-16, as Windows tools save it
					yield([]byte(text))
				}
				return
			}
			if filled < len(r.buffer) {
				continue
			}
			end := bytes.LastIndexByte(r.buffer, '\n') + 1
			if end == 0 && filled < maxLine {
				r.buffer = append(r.buffer, make([]byte, filled)...)
				continue
			}
			end = cmp.Or(end, filled)
			if !yield(r.buffer[:end]) {
				return
			}
			filled = copy(r.buffer, r.buffer[end:])
		}
	}
}
