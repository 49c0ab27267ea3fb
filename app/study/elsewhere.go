package study

import (
	"path"
	"path/filepath"
	"strings"
)

// MasksIn finds each case's masks in a folder from elsewhere, under the scan's name with or without
// an ending such as _mask. They may lie in the same subfolders as the scans, or, if a scan's name
// is unique in the study, in the folder itself. The result is keyed by Case.Path.
func (s *Study) MasksIn(folder string) (map[string][]string, error) {
	folders := newListing()
	if err := folders.read(folder).err; err != nil {
		return nil, err
	}
	uses := map[string]int{}
	for _, c := range s.Cases {
		uses[stemKey(c.Path)]++
	}
	found := map[string][]string{}
	for _, c := range s.Cases {
		places := []string{filepath.Join(folder, filepath.FromSlash(path.Dir(c.Name)))}
		if uses[stemKey(c.Path)] == 1 {
			places = append(places, folder)
		}
		for _, place := range places {
			if names := folders.read(place).masksNamed(stemKey(c.Path)); names != nil {
				found[c.Path] = joinAll(place, names)
				break
			}
		}
	}
	return found, nil
}

// masksNamed prefers names with a mask's ending, since a picture without one beside them is a copy of the scan.
func (f *folder) masksNamed(stem string) []string {
	for _, key := range []string{stem, strings.TrimSuffix(stem, "_0000")} {
		for _, names := range [][]string{f.masks[key], f.byStem[key+"_seg"], f.byStem[key+"_pred"], f.byStem[key]} {
			if names != nil {
				return names
			}
		}
	}
	return nil
}
