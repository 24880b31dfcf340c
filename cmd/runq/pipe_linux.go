package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe lets a pipe's writer run further ahead, so that the two take turns
// a sixteenth as often. Where the system refuses, or it is no pipe, nothing changes.
func widenPipe(file *os.File) {
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) })
	}
}
