package study

import (
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app/output"
)

// MasksIn finds each case's masks in a folder from elsewhere, under the scan's name or its alias, with or
// without an ending such as _mask. They may lie in the same subfolders as the scans, or, if a scan's name
// is unique in the study, in the folder itself. The result is keyed by Case.Path.
func (s *Study) MasksIn(folder string) (map[string][]string, error) {
	folders, indexed := newListing(), map[string]masksByName{}
	if err := folders.list(folder).err; err != nil {
		return nil, err
	}
	found := map[string][]string{}
	for _, stems := range [][]string{s.WithRealNames().OutputStems(), s.OutputStems()} {
		uses := map[string]int{}
		for _, stem := range stems {
			uses[NameKey(filepath.Base(stem))]++
		}
		for i, stem := range stems {
			key, places := NameKey(filepath.Base(stem)), []string{filepath.Join(folder, filepath.Dir(stem))}
			if uses[key] == 1 {
				places = append(places, folder)
			}
			for _, place := range places {
				if indexed[place] == nil {
					indexed[place] = indexMasks(folders.read(place))
				}
				if paths := indexed[place].find(key); paths != nil && found[s.Cases[i].Path] == nil {
					found[s.Cases[i].Path] = paths
				}
			}
		}
	}
	return found, nil
}

// masksByName has the paths of a folder's pictures by their stem, and those named as masks also by their scan's and a slash.
type masksByName map[string][]string

func indexMasks(f *folder) masksByName {
	index := masksByName{}
	for _, name := range f.pictures {
		index[stemKey(name)] = append(index[stemKey(name)], f.join(name))
		for _, key := range maskKeys(name) {
			index[key+"/"] = append(index[key+"/"], f.join(name))
		}
	}
	return index
}

// find prefers names with a mask's ending, since a picture without one beside them is a copy of the scan.
func (index masksByName) find(stem string) []string {
	for _, key := range []string{stem, strings.TrimSuffix(stem, "_0000")} {
		for _, ending := range []string{"_pred", "/", ""} {
			if paths := index[key+ending]; paths != nil {
				return paths
			}
		}
	}
	return nil
}

// MaskSeekers returns a function that lists the cases which would take a file for the mask that came
// with them, if it were written into one of some folders. Those need not exist yet.
func (s *Study) MaskSeekers(folders ...string) func(path string) []*Case {
	l, added := newListing(), map[string]bool{}
	for _, folder := range folders {
		for at := output.Resolved(folder); !added[at] && !exists(at); at = filepath.Dir(at) {
			parent := l.list(filepath.Dir(at))
			parent.folders, added[at] = append(parent.folders, filepath.Base(at)), true
		}
	}
	places, seekers := map[string][]string{}, map[[2]string][]*Case{}
	for i, c := range s.Cases {
		home := filepath.Dir(c.Path)
		if places[home] == nil {
			for _, place := range append(l.maskFolders(output.Resolved(home)), home) {
				places[home] = append(places[home], output.Resolved(place))
			}
		}
		for _, place := range places[home] {
			for _, key := range slices.Compact(scanKeys(filepath.Base(c.Path))[:exactKeys]) {
				seekers[[2]string{place, key}] = append(seekers[[2]string{place, key}], &s.Cases[i])
			}
		}
	}
	return func(path string) (cases []*Case) {
		place := output.Resolved(filepath.Dir(path))
		for _, key := range append(maskKeys(path), stemKey(path)) {
			cases = append(cases, seekers[[2]string{place, key}]...)
		}
		return cases
	}
}
