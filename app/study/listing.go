package study

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sonolens/app/output"
	"sonolens/viewer/scan"
)

// maskName matches the stems of masks as BUSI, BrEaST and CAMUS name them; group 1 is the scan's stem.
var maskName = regexp.MustCompile(`^(.+)[_.-](mask|tumou?r|other|seg|label|gt)_?\d*$`)

// maskFolders are the usual names of a folder that holds masks under their scans' names.
var maskFolders = []string{"masks", "mask", "labels", "label", "gt", "labelstr", "labelsts"}

// listing reads each folder once.
type listing struct{ folders map[string]*folder }

type folder struct {
	scans, orphans, tables, folders []string
	masks                           map[string][]string // by the scan's stem, in lower case
	byStem                          map[string][]string // every picture, by its own
	err                             error
}

func newListing() *listing { return &listing{folders: map[string]*folder{}} }

func stemKey(name string) string { return strings.ToLower(scan.Stem(name)) }

func (l *listing) read(path string) *folder {
	if known, ok := l.folders[path]; ok {
		return known
	}
	f := &folder{masks: map[string][]string{}, byStem: map[string][]string{}}
	l.folders[path] = f
	var entries []os.DirEntry
	entries, f.err = os.ReadDir(path)
	var pictures []string
	for _, entry := range entries {
		name, kind := entry.Name(), entry.Type()
		if strings.HasPrefix(name, ".") || name == AnnotationFolder || name == "__MACOSX" {
			continue
		}
		if kind&fs.ModeSymlink != 0 {
			if info, err := os.Stat(filepath.Join(path, name)); err == nil {
				kind = info.Mode().Type()
			}
		}
		switch {
		case kind.IsDir():
			f.folders = append(f.folders, name)
		case !kind.IsRegular():
		case isTable(name):
			f.tables = append(f.tables, name)
		case scan.Recognize(filepath.Join(path, name)):
			if mark := output.MarkOf(filepath.Join(path, name)); mark != output.Result && mark != output.Translation {
				pictures = append(pictures, name)
			}
			f.byStem[stemKey(name)] = append(f.byStem[stemKey(name)], name)
		}
	}
	slices.SortFunc(pictures, compareNatural)
	for _, name := range pictures {
		match := maskName.FindStringSubmatch(stemKey(name))
		switch {
		case match != nil && f.byStem[match[1]] != nil:
			f.masks[match[1]] = append(f.masks[match[1]], name)
		case match != nil && match[2] == "mask":
			f.masks[match[1]] = append(f.masks[match[1]], name)
			f.orphans = append(f.orphans, name)
		default: // "left_tumor.png" is a scan unless there is a "left.png"
			f.scans = append(f.scans, name)
		}
	}
	return f
}

// masksOf finds a scan's masks beside it, or else in a folder of masks within or beside its own.
func (l *listing) masksOf(scanPath string) []string {
	home, key := filepath.Dir(scanPath), stemKey(scanPath)
	if names := l.read(home).masks[key]; names != nil {
		return joinAll(home, names)
	}
	for _, place := range l.maskFoldersNear(home) {
		f := l.read(place)
		// nnU-Net adds a channel number to its images' names only.
		for _, key := range []string{key, strings.TrimSuffix(key, "_0000")} {
			if names := slices.Concat(f.byStem[key], f.masks[key]); names != nil {
				return joinAll(place, names)
			}
		}
	}
	return nil
}

// maskFoldersNear looks beside a folder only if its name says that it holds
// the images, so that scans with the same name in two classes do not share a mask.
func (l *listing) maskFoldersNear(home string) []string {
	parents := []string{home}
	if isImageFolder(filepath.Base(home)) {
		parents = append(parents, filepath.Dir(home))
	}
	var places []string
	for _, parent := range parents {
		for _, name := range l.read(parent).folders {
			if slices.Contains(maskFolders, strings.ToLower(name)) {
				places = append(places, filepath.Join(parent, name))
			}
		}
	}
	return places
}

func (l *listing) holdsMasksOfSibling(path string) bool {
	parent := l.read(filepath.Dir(path))
	return slices.Contains(maskFolders, strings.ToLower(filepath.Base(path))) &&
		(len(parent.scans) > 0 || slices.ContainsFunc(parent.folders, isImageFolder))
}

func isImageFolder(name string) bool {
	return slices.Contains([]string{"images", "image", "img", "imgs", "scans", "original", "imagestr", "imagests"}, strings.ToLower(name))
}

func joinAll(folder string, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(folder, name)
	}
	return paths
}

// compareNatural orders names as people do: "scan 2" before "scan 10".
func compareNatural(a, b string) int {
	digits := func(s string) (count int) {
		for count < len(s) && '0' <= s[count] && s[count] <= '9' {
			count++
		}
		return count
	}
	for restA, restB := a, b; restA != "" && restB != ""; {
		lengthA, lengthB := digits(restA), digits(restB)
		order := 0
		if lengthA > 0 && lengthB > 0 {
			numberA, numberB := strings.TrimLeft(restA[:lengthA], "0"), strings.TrimLeft(restB[:lengthB], "0")
			order = cmp.Or(cmp.Compare(len(numberA), len(numberB)), strings.Compare(numberA, numberB))
		} else {
			lengthA, lengthB = 1, 1
			order = cmp.Compare(unicode.ToLower(rune(restA[0])), unicode.ToLower(rune(restB[0])))
		}
		if order != 0 {
			return order
		}
		restA, restB = restA[lengthA:], restB[lengthB:]
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}
