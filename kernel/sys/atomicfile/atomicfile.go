// Package atomicfile replaces a file in one step, so that a crash leaves the old content or the new.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// Write replaces a file, or the one that a symlink names. A new file is private.
func Write(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft, err := Draft(path, data, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = draft.Cleanup() }() // it has nothing to do once the draft is in place
	return draft.CloseAtomicallyReplace()
}

// Draft writes data beside a file, ready to take its place. It has that file's permissions, owner and
// extended attributes, or else perm less the umask.
func Draft(path string, data []byte, perm fs.FileMode) (*renameio.PendingFile, error) {
	draft, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(perm), renameio.WithExistingPermissions())
	if err == nil {
		inherit(draft.File, path)
		if _, err = draft.Write(data); err == nil {
			err = draft.Sync()
		}
		if err == nil {
			return draft, nil
		}
		_ = draft.Cleanup() // the first error is the cause
	}
	// The draft's own name would only confuse.
	return nil, fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}

// inherit copies what it may: only root can give a file away, and some file systems have no attributes.
func inherit(draft *os.File, path string) {
	old, err := os.Stat(path)
	if err != nil {
		return
	}
	owner := old.Sys().(*syscall.Stat_t)
	_ = draft.Chown(int(owner.Uid), int(owner.Gid))
	buffer := make([]byte, 64<<10) // the most that Linux keeps in a list or a value
	size, err := unix.Listxattr(path, buffer)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(string(buffer[:size]), "\x00") {
		if size, err := unix.Getxattr(path, name, buffer); err == nil {
			_ = unix.Fsetxattr(int(draft.Fd()), name, buffer[:size], 0)
		}
	}
}
