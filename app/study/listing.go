package study

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app/batch"
	"sonolens/app/output"
	"sonolens/viewer/scan"
)

// listing reads each folder once.
type listing struct {
	folders map[string]*folder
	names   map[string]folderName
}

// folder has the names of what lies in one, without what is hidden.
type folder struct {
	path           string
	folders, files []string
	err            error
	byRest         map[string][]string // the folders, once they are needed so
	stems          map[string]bool     // the files, likewise

	// The files by kind, once they are sorted.
	pictures, others []string
	marks            map[string]output.Mark
	pairing          *pairing
}

func newListing() *listing { return &listing{map[string]*folder{}, map[string]folderName{}} }

func (l *listing) parse(name string) folderName {
	if _, known := l.names[name]; !known {
		l.names[name] = parseFolder(name)
	}
	return l.names[name]
}

// list opens no file.
func (l *listing) list(path string) *folder {
	if known, ok := l.folders[path]; ok {
		return known
	}
	f := &folder{path: path}
	l.folders[path] = f
	var entries []os.DirEntry
	entries, f.err = os.ReadDir(path)
	for _, entry := range entries {
		name, kind := entry.Name(), entry.Type()
		if strings.HasPrefix(name, ".") || name == AnnotationFolder || name == "__MACOSX" {
			continue
		}
		if kind&fs.ModeSymlink != 0 {
			if info, err := os.Stat(f.join(name)); err == nil {
				kind = info.Mode().Type()
			}
		}
		if kind.IsDir() {
			f.folders = append(f.folders, name)
		} else if kind.IsRegular() {
			f.files = append(f.files, name)
		}
	}
	return f
}

// read also sorts the files by kind, and reads the pictures' marks.
func (l *listing) read(path string) *folder {
	f := l.list(path)
	if f.marks != nil {
		return f
	}
	isPicture, marks := make([]bool, len(f.files)), make([]output.Mark, len(f.files))
	batch.ForEach(context.Background(), len(f.files), nil, func(i int) error {
		if isPicture[i] = !isTable(f.files[i]) && scan.Recognize(f.join(f.files[i])); isPicture[i] {
			marks[i] = output.MarkOf(f.join(f.files[i]))
		}
		return nil
	})
	f.marks = map[string]output.Mark{}
	for i, name := range f.files {
		switch {
		case isPicture[i]:
			f.pictures, f.marks[name] = append(f.pictures, name), marks[i]
		case !isTable(name):
			f.others = append(f.others, name)
		}
	}
	slices.SortFunc(f.pictures, compareNatural)
	return f
}

func (f *folder) join(name string) string { return filepath.Join(f.path, name) }

// canBeReference is false for what Sonolens made, unless that is a data set.
func canBeReference(mark output.Mark) bool { return mark == "" || mark == output.DataSet }

// maxDepthBelowLayout is how far scans may lie below the folder in which images and masks part.
const maxDepthBelowLayout = 3

// maskFolders finds the folders that mirror a folder of scans, nearest first: masks for images,
// annotations/train for images/train, test-mask for test-image, labelsTr for imagesTr.
func (l *listing) maskFolders(home string) []string {
	places := l.mirrors(home, nil, noRole, true, 2)
	var rests []string
	saysImages := false
	for at, depth := home, 0; depth < maxDepthBelowLayout && at != filepath.Dir(at); at, depth = filepath.Dir(at), depth+1 {
		name := l.parse(filepath.Base(at))
		if saysImages = saysImages || name.role == imageRole || name.split() != ""; name.rest != "" {
			rests = slices.Insert(rests, 0, name.rest)
		}
		if saysImages || rests != nil {
			// Beside a folder called study, one called study_seg is more likely a model's answers.
			places = append(places, l.mirrors(filepath.Dir(at), rests, noRole, saysImages, depth+2)...)
		}
	}
	seen := map[string]bool{home: true}
	return slices.DeleteFunc(places, func(place string) (again bool) {
		again, seen[place] = seen[place], true
		return again
	})
}

// mirrors lists the folders of masks below a path whose names have the given rests, and whose last role is that of masks.
// Unless compound is set, a folder's name has either a role or a rest.
func (l *listing) mirrors(path string, rests []string, role role, compound bool, depth int) (places []string) {
	if role == maskRole && len(rests) == 0 {
		places = append(places, path)
	}
	if depth == 0 {
		return places
	}
	f := l.list(path)
	if f.byRest == nil {
		f.byRest = map[string][]string{}
		for _, child := range f.folders {
			f.byRest[l.parse(child).rest] = append(f.byRest[l.parse(child).rest], child)
		}
	}
	for _, child := range f.byRest[""] {
		if next := l.parse(child).role; next != noRole {
			places = append(places, l.mirrors(f.join(child), rests, next, compound, depth-1)...)
		}
	}
	if len(rests) == 0 {
		return places
	}
	for _, child := range f.byRest[rests[0]] {
		if next := l.parse(child).role; compound || next == noRole {
			places = append(places, l.mirrors(f.join(child), rests[1:], cmp.Or(next, role), compound, depth-1)...)
		}
	}
	return places
}
