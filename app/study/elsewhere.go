package study

import (
	"path/filepath"
	"strings"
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
