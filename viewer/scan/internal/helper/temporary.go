package helper

import (
	"fmt"
	"os"
)

// Temporary is a file to share with a helper program. On Linux it has no name on the disk,
// so that not even a killed process leaves a copy of a scan behind.
type Temporary struct {
	*os.File
	Path string // by which a child process opens it
}

// NewTemporary returns an empty file, which the caller closes.
func NewTemporary() (Temporary, error) {
	file, err := os.CreateTemp("", "sonolens-*")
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
	return os.Remove(t.Path)
}
