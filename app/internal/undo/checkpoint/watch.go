package checkpoint

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"workbench/transcript"
)

const (
	// maxHeld is the most bytes of uncommitted files that a Watcher keeps in memory.
	maxHeld = 256 << 20
	// maxRecorded is the most bytes, old and new together, that one command adds to the journal.
	maxRecorded = 128 << 20
)

// Watcher records what a command does to the files that git tracks, that the command names or that the model
// has written. It only reads from git, and never through a filter, so it restores the bytes that were on disk.
type Watcher struct {
	mu    sync.Mutex
	files map[string]watched // as last seen, so that only what changed is read again
}

// watched is a file before a command. Its bytes are in git under object, or else in File.
type watched struct {
	File
	repository, object string
	stamp              stamp
	// settled is whether a later write must change the stamp: clocks of file systems are coarse.
	settled bool
}

type stamp struct {
	size              int64
	inode             uint64
	modified, changed unix.Timespec
}

// acrossRename is the part of a stamp that a rename keeps.
func (s stamp) acrossRename() stamp { return stamp{size: s.size, inode: s.inode, modified: s.modified} }

func stampOf(path string) (s stamp, settled bool) {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return stamp{}, false
	}
	return stamp{stat.Size, stat.Ino, stat.Mtim, stat.Ctim}, time.Since(time.Unix(stat.Ctim.Unix())) > 2*time.Second
}

// Around calls run, and records what changed meanwhile for the exchange that holds a block.
// Its error says which changes cannot be undone.
func (w *Watcher) Around(ctx context.Context, j Journal, block transcript.ID, repositories, named []string, run func()) error {
	before, scanErr := w.scan(ctx, j, repositories, named)
	var folders []string
	for _, path := range named {
		folders = append(folders, missingFolders(filepath.Dir(path))...)
	}
	run()
	ctx = context.WithoutCancel(ctx) // after an interrupt undo is wanted most
	edits, err := changesSince(ctx, before)
	edits = append(edits, newNames(ctx, repositories, before, edits)...)
	if len(edits) > 0 {
		j.record(block, edits, change{ByCommand: true, Folders: folders})
	}
	return errors.Join(scanErr, err)
}

// newNames finds where the files that seem deleted were moved to, so that undo leaves no second copy.
func newNames(ctx context.Context, repositories []string, before map[string]watched, edits []Edit) (moved []Edit) {
	gone := map[stamp]bool{}
	for _, edit := range edits {
		if !edit.After.Exists() {
			gone[before[edit.Path].stamp.acrossRename()] = true
		}
	}
	if len(gone) == 0 {
		return nil
	}
	for _, repository := range repositories {
		listing, _ := git(ctx, repository, "", "ls-files", "--cached", "--others", "--exclude-standard", "-z") // scan reports a broken one
		for name := range strings.SplitSeq(string(listing), "\x00") {
			path := filepath.Join(repository, name)
			if _, known := before[path]; known {
				continue
			}
			if now, _ := stampOf(path); gone[now.acrossRename()] {
				if file, err := Read(path); err == nil {
					delete(gone, now.acrossRename())
					moved = append(moved, Edit{Path: path, After: file})
				}
			}
		}
	}
	return moved
}

func changesSince(ctx context.Context, before map[string]watched) ([]Edit, error) {
	// Those whose old bytes are in git go under their repository, and the others under "".
	changed, size := map[string][]Edit{}, int64(0)
	for path, old := range before {
		if now, _ := stampOf(path); old.settled && now == old.stamp {
			continue
		}
		now, err := Read(path)
		if err != nil || now.Equal(old.File) && old.object == "" || now.Mode == old.Mode && isObject(now, old.object) {
			continue
		}
		if size += old.stamp.size + int64(len(now.Data)); size > maxRecorded {
			return nil, fmt.Errorf("more than %d MB of files changed", maxRecorded>>20)
		}
		changed[old.repository] = append(changed[old.repository], Edit{path, old.File, now})
	}
	edits := changed[""]
	delete(changed, "")
	var errs []error
	for repository, wanting := range changed {
		var objects []string
		for _, edit := range wanting {
			objects = append(objects, before[edit.Path].object)
		}
		contents, err := readObjects(ctx, repository, objects)
		for i, content := range contents {
			wanting[i].Before.Data = content
		}
		edits, errs = append(edits, wanting[:len(contents)]...), append(errs, err)
	}
	return edits, errors.Join(errs...)
}

func (w *Watcher) scan(ctx context.Context, j Journal, repositories, named []string) (map[string]watched, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	wanted := map[string]watched{}
	for _, path := range named {
		wanted[path] = watched{}
	}
	inForce, _ := j.replay()
	for _, c := range inForce {
		wanted[string(c.Path)] = watched{}
	}
	var errs []error
	for _, repository := range repositories {
		listing, err := git(ctx, repository, "", "ls-files", "--stage", "-z")
		errs = append(errs, err)
		for record := range strings.SplitSeq(string(listing), "\x00") {
			header, name, _ := strings.Cut(record, "\t")
			if fields := strings.Fields(header); len(fields) == 3 && strings.HasPrefix(fields[0], "100") {
				wanted[filepath.Join(repository, name)] = watched{repository: repository, object: fields[1]}
			}
		}
	}

	files, held := make(map[string]watched, len(wanted)), 0
	var collecting sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for paths := range slices.Chunk(slices.Collect(maps.Keys(wanted)), 256) {
		group.Go(func() error {
			for _, path := range paths {
				if ctx.Err() != nil {
					break
				}
				file, ok := look(path, wanted[path], w.files[path])
				collecting.Lock()
				if held += len(file.Data); ok && (file.Data == nil || held <= maxHeld) {
					files[path] = file
				}
				collecting.Unlock()
			}
			return nil
		})
	}
	if errs = append(errs, group.Wait()); held > maxHeld {
		errs = append(errs, fmt.Errorf("more than %d MB of files differ from git's index", maxHeld>>20))
	}
	w.files = files
	return files, errors.Join(errs...)
}

// look fills in a file as it is now. It fails for one that could not be restored.
func look(path string, file, last watched) (watched, bool) {
	file.stamp, file.settled = stampOf(path)
	if last.settled && last.stamp == file.stamp && (last.object == "" || last.object == file.object) {
		return last, true
	}
	var err error
	if file.File, err = Read(path); isObject(file.File, file.object) {
		file.Data = nil
	} else {
		file.repository, file.object = "", ""
	}
	return file, err == nil
}

// isObject reports whether git's name for a file's bytes is object.
func isObject(f File, object string) bool {
	if !f.Exists() || object == "" {
		return false
	}
	hash := sha1.New()
	if len(object) == 2*sha256.Size {
		hash = sha256.New()
	}
	hash.Write(fmt.Appendf(nil, "blob %d\x00", len(f.Data)))
	hash.Write(f.Data)
	return hex.EncodeToString(hash.Sum(nil)) == object
}

// readObjects returns the contents of the objects, up to the first that git lacks.
func readObjects(ctx context.Context, repository string, objects []string) ([][]byte, error) {
	output, err := git(ctx, repository, strings.Join(objects, "\n")+"\n", "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	var contents [][]byte
	for reader := bufio.NewReader(bytes.NewReader(output)); len(contents) < len(objects); {
		var size int
		if _, err := fmt.Fscanf(reader, "%d\n", &size); err != nil {
			return contents, fmt.Errorf("git has lost the object %s", objects[len(contents)])
		}
		content := make([]byte, size+1) // a newline follows
		if _, err := io.ReadFull(reader, content); err != nil {
			return contents, err
		}
		contents = append(contents, content[:size])
	}
	return contents, nil
}

// git runs a command that reads. It starts no program that the repository's settings name.
func git(ctx context.Context, repository, input string, arguments ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", repository, "-c", "core.fsmonitor=false"}, arguments...)...)
	cmd.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1", "GIT_ALLOW_PROTOCOL=")
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		return nil, fmt.Errorf("git %s: %s", arguments[0], bytes.TrimSpace(failed.Stderr))
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) || ctx.Err() != nil {
		return nil, nil // without git nothing is tracked, and after an interrupt nothing runs
	}
	return output, err
}
