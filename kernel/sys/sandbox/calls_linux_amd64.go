package sandbox

import "golang.org/x/sys/unix"

// olderCalls are those to refuse that newer architectures never had.
var olderCalls = []uint32{unix.SYS_CHMOD, unix.SYS_CHOWN, unix.SYS_LCHOWN, unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT}
