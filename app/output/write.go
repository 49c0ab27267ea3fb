// Package output writes files so that a crash leaves the old content or the new, never a part.
package output

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Write replaces path with what write produces, making its folder if need be.
// When it returns nil the file is on the disk; otherwise path is as it was.
func Write(path string, write func(io.Writer) error) error {
	return Replace(path, func(temporary string) error {
		file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		buffered := bufio.NewWriterSize(file, 1<<16)
		if err = write(buffered); err == nil {
			err = buffered.Flush()
		}
		return errors.Join(err, file.Close())
	})
}

// Replace is Write for a writer that needs a file name, such as a child
// process. The temporary name is hidden and has path's extension.
func Replace(path string, create func(temporary string) error) error {
	err := replace(path, create)
	if err == nil {
		return nil
	}
	// The temporary name would only confuse.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && filepath.Dir(pathErr.Path) == filepath.Dir(path) {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func replace(path string, create func(temporary string) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a plain file")
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(folder, ".sonolens-"+rand.Text()[:12]+filepath.Ext(path))
	defer func() { _ = os.Remove(temporary) }()
	if err := create(temporary); err != nil {
		return err
	}
	if err := flush(temporary, os.O_RDWR); err != nil {
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	return flush(folder, os.O_RDONLY)
}

func flush(path string, mode int) error {
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Same reports whether two paths name one existing file.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
