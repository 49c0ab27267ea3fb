package output

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// createTemporary makes a file that has no name until link is called, so that a killed process leaves no part of a scan behind.
func createTemporary(path string) (file *os.File, link func() error, err error) {
	descriptor, err := unix.Open(filepath.Dir(path), unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o666)
	if err != nil { // network drives have no such files
		return createNamed(path)
	}
	file, unnamed := os.NewFile(uintptr(descriptor), path), fmt.Sprint("/proc/self/fd/", descriptor)
	if _, err := os.Stat(unnamed); err != nil {
		_ = file.Close()
		return createNamed(path)
	}
	return file, func() error { return unix.Linkat(unix.AT_FDCWD, unnamed, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW) }, nil
}
