// Package output is the one way to write a file. A crash leaves the old content or the new, never a part,
// and a file that the user names is replaced only if it carries Sonolens's mark.
package output

import (
	"bufio"
	"crypto/rand"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"
)

// Content writes a file's bytes.
type Content = func(io.Writer) error

// Bytes is the content of a file that is in memory.
func Bytes(content []byte) Content {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}

// JSON is a value as indented JSON.
func JSON(value any) Content {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}

// CSV is a table. Users' text in it must have been through Cell.
func CSV(records [][]string) Content {
	return func(w io.Writer) error { return csv.NewWriter(w).WriteAll(records) }
}

// Write replaces a file in a place that is Sonolens's own, such as a setting or an annotation; the user's places are for File and Folder.
// It makes the folder if need be. When it returns nil the file is on the disk; otherwise path is as it was.
func Write(path string, content Content) error {
	err := replace(path, content)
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

// WriteJSON is Write for a value as indented JSON.
func WriteJSON(path string, value any) error { return Write(path, JSON(value)) }

// CheckName refuses a file name that Windows, if this is Windows, would take for a device, for a hidden part of another file or for another name.
func CheckName(name string) error {
	if runtime.GOOS == "windows" && (!filepath.IsLocal(name) || strings.ContainsAny(name, `*?"<>|`) || strings.TrimRight(name, ". ") != name) {
		return fmt.Errorf(`Windows allows no file called %q; avoid CON, PRN, AUX, NUL, COM1 and LPT1, a last dot or space, and :*?"<>|`, name) //nolint:staticcheck // a proper noun
	}
	return nil
}

func replace(path string, content Content) error {
	if err := CheckName(filepath.Base(path)); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a plain file")
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(folder, ".sonolens-"+rand.Text()[:12])
	file, link, err := createTemporary(temporary)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary) }()
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = content(buffered); err == nil {
		err = errors.Join(buffered.Flush(), file.Sync(), link())
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	// Windows replaces no file that is open, be it only for a moment, by a reader or a virus scanner.
	if err := robustio.Rename(temporary, path); err != nil && runtime.GOOS == "windows" {
		return fmt.Errorf("it is open in another program, or read-only (%s)", strings.TrimSuffix(errors.Unwrap(err).Error(), "."))
	} else if err != nil {
		return err
	}
	return syncFolder(folder)
}

func createNamed(path string) (file *os.File, link func() error, err error) {
	file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return file, func() error { return nil }, err
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which cannot
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Same reports whether two paths name one existing file.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Resolved gives one name to a path that links give several. The path need not exist.
func Resolved(path string) string {
	path, _ = filepath.Abs(path) // fails only without a working folder, and then so does every write
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolved(parent), filepath.Base(path))
	}
	return path
}

// Within reports whether path is folder or lies below it.
func Within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
