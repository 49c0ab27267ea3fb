package output

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A shard lists its files apart, since machines that append to one file on a network drive overwrite each other.
const shardListPrefix = "shard-"

func newShardList() string { return hiddenFolder + "/" + shardListPrefix + rand.Text()[:12] + ".jsonl" }

// shardLists gives the paths of the lists that no whole run has taken over yet.
func shardLists(folder string) (paths []string) {
	entries, _ := os.ReadDir(filepath.Join(folder, hiddenFolder)) // most folders have none
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), shardListPrefix) {
			paths = append(paths, filepath.Join(folder, hiddenFolder, entry.Name()))
		}
	}
	return paths
}

// Receipt is what a shard tells the merge of a file that it wrote.
type Receipt struct {
	Name   string `json:"file"`
	Mark   Mark   `json:"mark"`
	SHA256 string `json:"sha256"`
}

// Receipts describes some of the files that this run has written.
func (f *Folder) Receipts(names ...string) (receipts []Receipt) {
	f.listing.Lock()
	defer f.listing.Unlock()
	for _, name := range names {
		if made, written := f.written[filepath.ToSlash(name)]; written {
			receipts = append(receipts, Receipt{made.Name, made.Mark, made.SHA256})
		}
	}
	return receipts
}

// Holds reports whether files are still as they were written.
func (f *Folder) Holds(receipts []Receipt) bool {
	return !slices.ContainsFunc(receipts, func(r Receipt) bool { return !filepath.IsLocal(r.Name) || FileDigest(f.Join(r.Name)) != r.SHA256 })
}

// Adopt counts files that the folder Holds as written by this run.
func (f *Folder) Adopt(receipts []Receipt) {
	for _, r := range receipts {
		f.note(entry{f.command, f.run, r.Name, r.Mark, r.SHA256})
	}
}
