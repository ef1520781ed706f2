package checkpoint

import (
	"fmt"
	"io/fs"
	"os"
	"time"

	"workbench/app/internal/undo/blobs"
	"workbench/app/internal/undo/snapshot"
	"workbench/kernel/sys/filestat"
)

// Version names what is at a path: a file, a link or a folder. The zero value is nothing.
type Version struct {
	Hash string      `json:"hash,omitempty"`
	Mode fs.FileMode `json:"mode,omitempty"`
}

const (
	folderHash = "folder"
	// unreadHash stands for a file that was too large to read, by its size, time and inode.
	unreadHash = "unread_%d_%d_%d"
)

// Exists reports whether anything is there.
func (v Version) Exists() bool { return v.Hash != "" }

func versionOf(f File) Version {
	if !f.Exists() {
		return Version{}
	}
	return Version{blobs.Hash(f.Data), f.Mode}
}

// VersionOfNode names what a snapshot saw.
func VersionOfNode(n *snapshot.Node) Version {
	switch {
	case n == nil:
		return Version{}
	case n.Mode.IsDir():
		return Version{folderHash, n.Mode}
	case n.Hash == "":
		return Version{fmt.Sprintf(unreadHash, n.Size, n.Written, n.Inode), n.Mode}
	}
	return Version{n.Hash, n.Mode}
}

// unread returns the size and time of a version that has no true hash.
func (v Version) unread() (size int64, written time.Time, ok bool) {
	var nanoseconds int64
	var inode uint64
	_, err := fmt.Sscanf(v.Hash, unreadHash, &size, &nanoseconds, &inode)
	return size, time.Unix(0, nanoseconds), err == nil
}

// hasContent reports whether restoring it takes a copy.
func (v Version) hasContent() bool {
	return v.Exists() && v.Hash != folderHash && v.Hash != blobs.Empty
}

// onDisk names what is at a path now. A file that fits an unread version gets its name, and is not read.
func onDisk(path string, likely ...Version) (Version, filestat.Info, error) {
	if snapshot.IsMissing(path) {
		return Version{}, filestat.Info{}, nil
	}
	info, err := filestat.Of(path)
	switch {
	case err != nil:
		return Version{}, info, err
	case info.Mode.IsDir():
		return Version{folderHash, info.Mode}, info, nil
	case info.Mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return Version{blobs.Hash([]byte(target)), info.Mode}, info, err
	case !info.Mode.IsRegular():
		return Version{}, info, fmt.Errorf("%s is not a plain file", path)
	}
	for _, v := range likely {
		if size, written, ok := v.unread(); ok && size == info.Size && written.UnixNano() == info.Written {
			return Version{v.Hash, info.Mode}, info, nil
		}
	}
	hash, err := blobs.HashFile(path)
	return Version{hash, info.Mode}, info, err
}
