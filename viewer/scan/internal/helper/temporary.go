package helper

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/rogpeppe/go-internal/robustio"
)

// Temporary is a file to share with a helper program. On Linux it has no name on the disk,
// so that not even a killed process leaves a copy of a scan behind.
type Temporary struct {
	*os.File
	Path string // by which a child process opens it
}

const temporaryPattern = "sonolens-*"

// temporaryFolder is on Windows one of the user's own, which is quick to list.
func temporaryFolder() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.TempDir(), "sonolens-pixels")
	}
	return os.TempDir()
}

// RemoveLeftovers relies on Windows, which removes no file that is open.
func RemoveLeftovers() {
	if runtime.GOOS != "windows" {
		return
	}
	entries, _ := os.ReadDir(temporaryFolder()) // there may be no such folder
	for _, entry := range entries {
		_ = os.Remove(filepath.Join(temporaryFolder(), entry.Name()))
	}
}

// NewTemporary returns an empty file, which the caller closes.
func NewTemporary() (Temporary, error) {
	_ = os.Mkdir(temporaryFolder(), 0o700) // it may be there
	file, err := os.CreateTemp(temporaryFolder(), temporaryPattern)
	if err != nil {
		return Temporary{}, err
	}
	unnamed := fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd())
	if _, err := os.Stat(unnamed); err == nil && os.Remove(file.Name()) == nil {
		return Temporary{file, unnamed}, nil
	}
	return Temporary{file, file.Name()}, nil
}

// Close also removes the file.
func (t Temporary) Close() error {
	if err := t.File.Close(); err != nil || t.Path != t.Name() {
		return err
	}
	return robustio.RemoveAll(t.Path) // the helper program may be slow to let go
}
