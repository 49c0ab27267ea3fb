package output

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// What a claimed folder holds besides its results.
const (
	hiddenFolder = ".sonolens"
	listFile     = hiddenFolder + "/files.jsonl"
	lockFile     = hiddenFolder + "/lock"
)

// Run says what is about to write into a folder.
type Run struct {
	Command string // as it is typed, such as "evaluate"; a folder holds the files of one
	// Inputs and Variant, if given, tell this run from others of the command. Those are refused, unless Adds is set.
	Inputs  []string
	Variant string
	Adds    bool
	Alone   bool // the folder must be new, or this command's
	Shard   bool // other shards may have the folder at the same time
}

// entry is a line of a folder's list. It is added before its file is put in place, so a killed run leaves no file unlisted.
type entry struct {
	Command string `json:"sonolens"`
	Run     string `json:"run,omitempty"`
	Name    string `json:"file"`
	Mark    Mark   `json:"mark"`
	SHA256  string `json:"sha256"`
}

// Folder is the output folder of one run. Goroutines may share it.
type Folder struct {
	Path string

	command, run string
	ownList      string // the list that this run adds to
	shard, isNew bool
	lock         *flock.Flock
	earlier      map[string][]entry // by name; a killed run may have left several

	listing sync.Mutex
	written map[string]entry
	taken   map[string]bool // the names in lower case, as some disks compare them
}

// Claim keeps other windows and commands out of a folder until Release, or until the process ends.
func Claim(path string, run Run) (*Folder, error) {
	f := &Folder{Path: path, command: run.Command, run: run.digest(path), shard: run.Shard, written: map[string]entry{}, taken: map[string]bool{}}
	if f.ownList = listFile; run.Shard {
		f.ownList = newShardList()
	}
	_, err := os.Stat(path)
	f.isNew = errors.Is(err, fs.ErrNotExist)
	if err := os.MkdirAll(f.Join(hiddenFolder), 0o777); err != nil {
		return nil, fmt.Errorf("cannot write into %s: %w", path, errors.Unwrap(err))
	}
	f.lock = flock.New(f.Join(lockFile), flock.SetPermissions(0o666))
	try := f.lock.TryLock
	if run.Shard {
		try = f.lock.TryRLock
	}
	if locked, err := try(); err == nil && !locked { // some network drives have no locks
		return nil, fmt.Errorf("%s is being written by another window or command; wait for it, or choose another folder", path)
	}
	if err := f.admit(run); err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

// digest holds no path, and stays the same when inputs and output move together.
func (r Run) digest(folder string) string {
	if r.Inputs == nil {
		return ""
	}
	names := []string{r.Variant}
	for _, input := range r.Inputs {
		relative, err := filepath.Rel(Resolved(folder), Resolved(input))
		if err != nil { // they are on two of Windows's drives
			relative = Resolved(input)
		}
		names = append(names, relative)
	}
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(names, "\x00"))))
}

func (f *Folder) admit(run Run) error {
	for _, name := range releasedFiles(f.Path, run.Command) {
		if err := f.list(entry{f.command, f.run, name, Result, FileDigest(f.Join(name))}); err != nil {
			return err
		}
	}
	f.earlier = readList(f.Path)
	maps.DeleteFunc(f.earlier, func(name string, _ []entry) bool { return !exists(f.Join(name)) })
	for _, entries := range f.earlier {
		switch last := entries[len(entries)-1]; {
		case last.Command != f.command:
			return fmt.Errorf("%s holds the files of sonolens %s; choose another folder", f.Path, last.Command)
		case last.Run != f.run && !run.Adds:
			return fmt.Errorf("%s holds the files of sonolens %s for another study or format; choose another folder", f.Path, f.command)
		}
	}
	if run.Alone && len(f.earlier) == 0 {
		return RequireEmpty(f.Path)
	}
	return nil
}

// RequireEmpty accepts a folder that is missing, or has only hidden files.
func RequireEmpty(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") }) {
		return fmt.Errorf("%s already holds other files: choose a new folder", folder)
	}
	return nil
}

func readList(folder string) map[string][]entry {
	entries := map[string][]entry{}
	for _, list := range append([]string{filepath.Join(folder, listFile)}, shardLists(folder)...) {
		content, _ := os.ReadFile(list) // without a list no file is ours
		for line := range bytes.Lines(content) {
			var e entry
			if json.Unmarshal(line, &e) == nil && filepath.IsLocal(e.Name) {
				entries[e.Name] = append(entries[e.Name], e)
			}
		}
	}
	return entries
}

// IsResult reports whether a file that has no room for a mark, such as a table, is among a run's results.
func IsResult(path string) bool {
	folder, name := filepath.Dir(path), filepath.Base(path)
	entries := slices.Concat(readList(folder)[name], readList(filepath.Dir(folder))[filepath.Base(folder)+"/"+name])
	return slices.ContainsFunc(entries, func(e entry) bool { return e.Mark == Result }) || MarkOf(path) == Result
}

// IsExport reports whether a folder holds copies of a study's scans for another program.
func IsExport(folder string) bool {
	for _, entries := range readList(folder) {
		return entries[0].Mark == DataSet && !strings.HasPrefix(entries[0].Command, "synth ")
	}
	return false
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// FileDigest is the SHA-256 of as much of a file as can be read.
func FileDigest(path string) string {
	sum := sha256.New()
	if file, err := os.Open(path); err == nil {
		_, _ = io.Copy(sum, file) // a part matches nothing
		_ = file.Close()
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Join gives the path of a file in the folder.
func (f *Folder) Join(name string) string { return filepath.Join(f.Path, filepath.FromSlash(name)) }

// Lists reports whether this run or an earlier one wrote a file.
func (f *Folder) Lists(name string) bool {
	f.listing.Lock()
	defer f.listing.Unlock()
	name = filepath.ToSlash(name)
	return f.earlier[name] != nil || f.taken[strings.ToLower(name)]
}

func (f *Folder) isUnchanged(name string) bool {
	digest := FileDigest(f.Join(name))
	return slices.ContainsFunc(f.earlier[name], func(e entry) bool { return e.SHA256 == digest })
}

// Check says why Write would refuse a name.
func (f *Folder) Check(name string, mark Mark) error {
	name = filepath.ToSlash(name)
	err := Check(f.Join(name), mark)
	switch {
	case err != nil && f.earlier[name] == nil:
		return err
	case err != nil && !f.isUnchanged(name):
		return fmt.Errorf("%s was edited after Sonolens wrote it, and is not replaced; move it, or choose another folder", f.Join(name))
	}
	return nil
}

// Write adds a file, in place of an earlier run's that nobody has edited.
func (f *Folder) Write(name string, mark Mark, content Content) error {
	name = filepath.ToSlash(name)
	if err := f.take(name); err != nil {
		return err
	}
	if err := f.Check(name, mark); err != nil {
		return err
	}
	made := entry{Command: f.command, Run: f.run, Name: name, Mark: mark}
	err := Write(f.Join(name), func(w io.Writer) error {
		sum := sha256.New()
		if err := mark.on(name, content)(io.MultiWriter(w, sum)); err != nil {
			return err
		}
		made.SHA256 = hex.EncodeToString(sum.Sum(nil))
		return f.list(made)
	})
	if err == nil {
		f.note(made)
	}
	return err
}

// WriteJSON is Write for a value as indented JSON.
func (f *Folder) WriteJSON(name string, mark Mark, value any) error {
	return f.Write(name, mark, JSON(value))
}

// Reuse counts a file that is up to date already as written by this run.
func (f *Folder) Reuse(name string, mark Mark) error {
	name = filepath.ToSlash(name)
	made := entry{f.command, f.run, name, mark, FileDigest(f.Join(name))}
	f.note(made)
	return errors.Join(f.take(name), f.list(made))
}

func (f *Folder) take(name string) error {
	f.listing.Lock()
	defer f.listing.Unlock()
	if f.taken[strings.ToLower(name)] {
		return fmt.Errorf("%s would be the name of two cases' files; rename one of the scans", f.Join(name))
	}
	f.taken[strings.ToLower(name)] = true
	return nil
}

func (f *Folder) note(made entry) {
	f.listing.Lock()
	defer f.listing.Unlock()
	f.written[made.Name] = made
}

func (f *Folder) list(e entry) error {
	f.listing.Lock()
	defer f.listing.Unlock()
	file, err := os.OpenFile(f.Join(f.ownList), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(e), file.Close())
}

// Finish removes what this run wrote last time and has not written now. A file that was edited since stays, and is an error.
func (f *Folder) Finish() error {
	var problems []error
	listed, spellings := maps.Clone(f.written), map[string]string{}
	for name := range f.written {
		spellings[strings.ToLower(name)] = name
	}
	for _, name := range slices.Sorted(maps.Keys(f.earlier)) {
		last := f.earlier[name][len(f.earlier[name])-1]
		switch _, written := f.written[name]; {
		case written:
		case f.wroteAs(name, spellings):
		case last.Run != f.run:
			listed[name] = last
		case f.isUnchanged(name):
			problems = append(problems, f.remove(name))
		default:
			if listed[name] = last; !f.taken[strings.ToLower(name)] { // else Write has said so
				problems = append(problems, fmt.Errorf("%s is left from an earlier run, because it was edited; move it, or it will pass for part of this one", f.Join(name)))
			}
		}
	}
	return errors.Join(append(problems, f.replaceLists(listed))...)
}

// wroteAs reports whether an earlier name is, on a disk that ignores letter case, that of a file just written.
func (f *Folder) wroteAs(name string, spellings map[string]string) bool {
	spelling, written := spellings[strings.ToLower(name)]
	return written && Same(f.Join(name), f.Join(spelling))
}

// replaceLists leaves one list, or none if there are no files.
func (f *Folder) replaceLists(listed map[string]entry) error {
	outdated := shardLists(f.Path)
	if len(listed) == 0 {
		outdated = append(outdated, f.Join(listFile))
	} else if err := Write(f.Join(listFile), listOf(listed)); err != nil {
		return err
	}
	for _, path := range outdated {
		_ = os.Remove(path) // it may not be there
	}
	return nil
}

func listOf(entries map[string]entry) Content {
	return func(w io.Writer) (err error) {
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			err = errors.Join(err, json.NewEncoder(w).Encode(entries[name]))
		}
		return err
	}
}

// discard takes back a run that failed, and of which a part would pass for the whole.
func (f *Folder) discard() {
	if len(f.written) == 0 {
		return
	}
	for name := range f.written {
		_ = f.remove(name) // the run's own error says more
		delete(f.earlier, name)
	}
	clear(f.written)
	_ = f.Finish()
}

// remove also removes the folders that this leaves empty.
func (f *Folder) remove(name string) error {
	err := os.Remove(f.Join(name))
	for folder := filepath.Dir(name); folder != "." && os.Remove(f.Join(folder)) == nil; {
		folder = filepath.Dir(folder)
	}
	return err
}

// WriteAll claims a folder for write, and then leaves in it all of that run's files, or if it fails none.
func WriteAll(path string, run Run, write func(*Folder) error) error {
	f, err := Claim(path, run)
	if err != nil {
		return err
	}
	defer f.Release()
	if err := write(f); err != nil {
		f.discard()
		return err
	}
	return f.Finish()
}

// Release gives up the claim. A folder into which nothing was written is left as it was found.
func (f *Folder) Release() {
	_ = f.lock.Unlock()
	if !f.shard && !exists(f.Join(listFile)) && shardLists(f.Path) == nil {
		_, _ = os.Remove(f.Join(lockFile)), os.Remove(f.Join(hiddenFolder))
		if f.isNew {
			_ = os.Remove(f.Path) // which fails if it holds anything
		}
	}
}
