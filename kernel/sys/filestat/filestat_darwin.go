package filestat

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Born is when a file was made, if its file system knows.
func Born(path string) (time.Time, bool) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	return time.Unix(stat.Btim.Unix()), err == nil && stat.Btim.Sec > 0
}

// Clone makes a private file that shares the blocks of another, where the file system can.
func Clone(from *os.File, to string) error {
	if err := unix.Fclonefileat(int(from.Fd()), unix.AT_FDCWD, to, 0); err != nil {
		return err
	}
	return os.Chmod(to, 0o600)
}
