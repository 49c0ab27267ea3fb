package source

import (
	"errors"
	"os"
)

// OpenFile opens a regular file that is not empty and gives its length.
func OpenFile(path string) (*os.File, int64, error) {
	// Look first: opening a named pipe would wait for ever.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, 0, err
	case info.IsDir():
		return nil, 0, errors.New("is a folder, not a file")
	case !info.Mode().IsRegular():
		return nil, 0, errors.New("is not a regular file")
	case info.Size() == 0:
		return nil, 0, errors.New("the file is empty")
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}
