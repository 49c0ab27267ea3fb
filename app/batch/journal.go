package batch

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ProgressFolder is the folder, within a run's output, that holds its journal.
const ProgressFolder = "progress"

// Journal has a run note each case as it is done, so that the same run started again
// goes on from there, and so that several machines can share it. The zero value notes nothing.
type Journal struct {
	Folder string
	// Shard, unless it is zero, is the part of the cases to do. The run then ends with ErrShardDone.
	Shard Shard
	// Merge computes nothing, and fails unless the shards have done every case.
	Merge bool
}

// IsSharded reports whether the run is a shard, or the merging of shards.
func (j Journal) IsSharded() bool { return j.Shard.Count > 0 || j.Merge }

// journalName begins the names of a run's files, and of no other run's.
func journalName(recipe string) string { return Digest(recipe)[:16] }

const shardSuffix = "-%d-of-%d.jsonl"

func (j Journal) paths(recipe string) []string {
	if j.Folder == "" {
		return nil
	}
	paths, _ := fs.Glob(os.DirFS(j.Folder), journalName(recipe)+"-*.jsonl") // the pattern is sound
	for i, name := range paths {
		paths[i] = filepath.Join(j.Folder, name)
	}
	return paths
}

// shardCount is the number of parts into which the run was split, or 0 if its files do not agree on one.
func (j Journal) shardCount(recipe string) (count int) {
	for _, path := range j.paths(recipe) {
		var shard Shard
		_, err := fmt.Sscanf(strings.TrimPrefix(filepath.Base(path), journalName(recipe)), shardSuffix, &shard.Index, &shard.Count)
		if err != nil || count != 0 && count != shard.Count {
			return 0
		}
		count = shard.Count
	}
	return count
}

// open gives each shard a file of its own, since machines that append to one file on a network drive overwrite each other.
func (j Journal) open(recipe string) (*os.File, error) {
	if err := os.MkdirAll(j.Folder, 0o777); err != nil {
		return nil, err
	}
	name := journalName(recipe) + fmt.Sprintf(shardSuffix, max(j.Shard.Index, 1), max(j.Shard.Count, 1))
	file, err := os.OpenFile(filepath.Join(j.Folder, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	if _, err := file.WriteString("\n"); err != nil { // a crash may have cut the last line short
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Clear removes a run's journal, once its results are safe elsewhere.
func (j Journal) Clear(recipe string) {
	paths := j.paths(recipe)
	for _, path := range paths {
		_ = os.Remove(path) // a leftover does no harm
	}
	if len(paths) > 0 {
		_ = os.Remove(j.Folder) // which fails if it holds anything else
	}
}

// EachLine calls use on each line of a file, however long.
func EachLine(path string, use func([]byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for reader := bufio.NewReader(file); ; {
		line, err := reader.ReadBytes('\n')
		if len(line) == 0 && errors.Is(err, io.EOF) {
			return nil
		} else if len(line) == 0 {
			return err
		}
		if err := use(line); err != nil {
			return err
		}
	}
}

// FileStamps change with the files.
func FileStamps(paths ...string) (stamps []int64) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamps = append(stamps, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamps
}
