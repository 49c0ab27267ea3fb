// Package imageset reads the folders of real and synthetic pictures that distances, quizzes and augmentation studies compare.
package imageset

import (
	"fmt"
	"slices"
	"strings"

	"sonolens/app/study"
)

// Set is one folder's scans. It is not changed once made.
type Set struct {
	*study.Study
	// Name is the folder's, and stands for the set in results.
	Name string
	// Generator is the network that `synth tee` passed the pictures through, if any.
	Generator string
}

// Open lists a folder's scans, and tells warn what it passed over.
func Open(folder string, warn func(string)) (*Set, error) {
	s, err := study.Open(folder)
	if err != nil {
		return nil, err
	}
	for _, warning := range s.Warnings {
		warn(warning)
	}
	set := &Set{Study: s, Name: s.FolderAlias(study.SetFolder(s.Root))}
	if generators := study.IndexColumn(s.Root, "generator"); len(generators) > 0 {
		set.Generator = generators[0]
	}
	return set, nil
}

// OpenAll opens sets that are to be told apart by their names.
func OpenAll(folders []string, warn func(string)) ([]*Set, error) {
	var sets []*Set
	for _, folder := range folders {
		set, err := Open(folder, warn)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(sets, func(other *Set) bool { return strings.EqualFold(other.Name, set.Name) }); i >= 0 {
			return nil, fmt.Errorf("%s and %s would both be called %s; give the folders different names", folders[i], folder, set.Name)
		}
		sets = append(sets, set)
	}
	return sets, nil
}
