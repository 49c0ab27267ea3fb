package annotation

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"sonolens/app/output"
	"sonolens/app/study"
)

// FormatVersion is written into every JSON file. Files with a higher one are left alone.
const FormatVersion = 1

// The ways in which a stored file can be unusable.
var (
	ErrDamaged = errors.New("is damaged")
	ErrNewer   = errors.New("was written by a newer Sonolens, and is left as it is")
)

// Header starts every JSON file.
type Header struct {
	Version int       `json:"format_version"`
	Saved   time.Time `json:"saved"`
	// Upright is absent from what version 0.1.0 wrote, which did not turn tracked sequences.
	Upright bool `json:"upright,omitempty"`
}

// A place is the two folders in which a file may be: beside the scans, and
// among the user's own files for when that cannot be written.
type place struct {
	beside, spare string
	owner         *study.Case // nil for the files about a whole study
}

// newest returns the path of the later saved copy of a JSON file, or "" if there is none.
// An unreadable copy loses to a readable one, and one from a newer version wins.
func (p place) newest(name string) string {
	var paths []string
	for _, folder := range []string{p.beside, p.spare} {
		if _, err := os.Stat(filepath.Join(folder, name)); folder != "" && (err == nil || errors.Is(err, fs.ErrPermission)) {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	if len(paths) < 2 {
		return strings.Join(paths, "")
	}
	var beside, spare Header
	if errors.Is(readJSON(paths[0], &beside), ErrNewer) {
		return paths[0]
	}
	if errors.Is(readJSON(paths[1], &spare), ErrNewer) || spare.Saved.After(beside.Saved) {
		return paths[1]
	}
	return paths[0]
}

// readJSON checks the format version before it reads the rest.
func readJSON(path string, into any) error {
	content, err := robustio.ReadFile(path) // Windows refuses while the file is being replaced
	if err != nil {
		return err
	}
	var version struct {
		Number int `json:"format_version"`
	}
	err = json.Unmarshal(content, &version)
	switch {
	case err == nil && version.Number > FormatVersion:
		return fmt.Errorf("%s %w", path, ErrNewer)
	case err == nil && version.Number < 1:
		err = errors.New("it has no format version")
	case err == nil:
		err = json.Unmarshal(content, into)
	}
	return damaged(path, err)
}

func damaged(path string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%s %w (%w)", path, ErrDamaged, cause)
}

// fileState is what a store knows of one JSON file.
type fileState struct {
	sync.Mutex
	known time.Time // when the copy that the store last read or wrote was saved
}

func (s *Store) lock(p place, name string) *fileState {
	value, _ := s.files.LoadOrStore(filepath.Join(p.beside, name), &fileState{})
	file := value.(*fileState)
	file.Lock()
	return file
}

// Receipt says how a save went.
type Receipt struct {
	Path   string
	Notice string // for the user, if anything was unusual
}

// save writes a JSON file, through write, beside the scans or else in the spare folder.
// A file there that this store did not read or write is kept under another name.
func (s *Store) save(p place, name string, write func(folder string, header Header, foreign bool) error) (Receipt, error) {
	file := s.lock(p, name)
	defer file.Unlock()
	var receipt Receipt
	var onDisk Header
	existing, foreign := p.newest(name), false
	if existing != "" {
		err := readJSON(existing, &onDisk)
		if errors.Is(err, ErrNewer) {
			return receipt, err
		}
		foreign = err != nil || file.known.IsZero() || !file.known.Equal(onDisk.Saved)
	}
	// The later copy wins, so the time must rise even if the clock does not.
	header := Header{Version: FormatVersion, Saved: time.Now().UTC(), Upright: true}
	if !header.Saved.After(onDisk.Saved) {
		header.Saved = onDisk.Saved.Add(time.Millisecond)
	}
	attempt := func(folder string) error {
		receipt.Path = filepath.Join(folder, name)
		if foreign && existing == receipt.Path {
			kept, err := keepAside(existing)
			if err != nil {
				return err
			}
			receipt.Notice = "The file there was damaged or changed by another window; it is kept as " + kept
		}
		if p.owner != nil {
			if err := p.owner.KeepIdentity(folder); err != nil {
				return err
			}
		}
		return write(folder, header, foreign)
	}
	err := attempt(p.beside)
	if err != nil && p.spare != "" && attempt(p.spare) == nil {
		receipt.Notice = fmt.Sprintf("Saving in %s instead, because Sonolens %v", s.spare, err)
		err = nil
	}
	if err == nil {
		file.known = header.Saved
	}
	return receipt, err
}

func keepAside(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	kept := path + ".kept-" + digest(content)
	return kept, output.Write(kept, output.Bytes(content))
}

// load reads the newest copy of a JSON file into content, whose header is given, and returns its path.
// If check fails, or anything else does, the next save keeps the file aside.
func (s *Store) load(p place, name string, content any, header *Header, check func(path string) error) (string, error) {
	file := s.lock(p, name)
	defer file.Unlock()
	file.known = time.Time{}
	path := p.newest(name)
	if path == "" {
		return "", nil
	}
	err := readJSON(path, content)
	if err == nil {
		err = check(path)
	}
	if err == nil {
		file.known = header.Saved
	}
	return path, err
}

func digest(parts ...[]byte) string {
	sum := sha256.Sum256(slices.Concat(parts...))
	return hex.EncodeToString(sum[:6])
}
