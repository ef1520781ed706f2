package filestat

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Born is when a file was made, if its file system knows.
func Born(path string) (time.Time, bool) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat)
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)), err == nil && stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec != 0
}

// Clone makes a private file that shares the blocks of another, where the file system can.
func Clone(from *os.File, to string) error {
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer target.Close()
	if err := unix.IoctlFileClone(int(target.Fd()), int(from.Fd())); err != nil {
		_ = os.Remove(to) // it is empty
		return err
	}
	return nil
}
