package store

import (
	"runtime"
	"slices"
	"sync"

	"workbench/kernel/sys"
)

// reader reads one file after another into the same memory.
type reader struct{ buffer []byte }

// tail is the last bytes of a file as it was listed, or nothing if they cannot be read. It is good
// until the next call. Over thousands of files, os.Open's extra system calls would be much of the time.
func (r *reader) tail(entry Entry, size int64) []byte {
	file, err := sys.OpenRaw(entry.Path)
	if err != nil {
		return nil
	}
	defer file.Close()
	size = min(size, entry.Size)
	r.buffer = slices.Grow(r.buffer[:0], int(size))[:size]
	n, _ := file.ReadAt(r.buffer, entry.Size-size)
	return r.buffer[:n]
}

// inParallel calls work for each number below count, with a reader that it may use until it returns.
func inParallel(count int, work func(i int, r *reader)) {
	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() {
			var r reader
			for i := first; i < count; i += workers {
				work(i, &r)
			}
		})
	}
	group.Wait()
}
