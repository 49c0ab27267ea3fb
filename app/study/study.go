// Package study finds the cases in files and folders: their masks, classes, patients and splits, and their names for outputs.
package study

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sonolens/app/output"
	"sonolens/viewer/scan"
)

// AnnotationFolder is the name of the folder, beside the scans, that holds Sonolens's own files.
const AnnotationFolder = "annotations.sonolens"

// IgnoreLabel is nnU-Net's name for the pixels that nobody has judged.
const IgnoreLabel = "ignore"

// Study is the cases that were opened together. It is not changed once made.
type Study struct {
	Root       string // the deepest folder that holds every case
	Cases      []Case
	Tables     []string       // the paths of those that describe its cases
	LabelNames map[int]string // as the data set gives them
	MaskKey    *scan.Key      // gives the values in its masks their labels
	Skipped    []Skipped      // every other file in its folders
	Warnings   []string       // what the user should hear of before anything is done with it

	splitProblem error
	pseudonyms   *pseudonyms     // nil if no case needs one
	identifying  map[string]bool // the words that give any of its patients away
}

// Skipped is a file that is no part of a study.
type Skipped struct {
	Path, Reason string
	notable      bool
}

// Case is one scan.
type Case struct {
	Path string // absolute
	Name string // Path from the study's root, with forward slashes; for the screen and for messages
	// Alias is Name with a pseudonym for each part that could name the patient. Every output uses it.
	Alias       string
	MaskPaths   []string
	Annotations Annotations
	MaskKey     *scan.Key `json:"-"` // the study's

	// From a table, the header or folder names; empty where unknown. They are in lower case.
	Class, Split string
	Patient      string // for the screen only
	// Group is shared by scans that are not independent: one patient's, and duplicates. Outputs use GroupAlias.
	Group, GroupAlias string
	MMPerPixel        float64

	Exam scan.Exam // for the screen only

	identifiers   []string // the patient's names and IDs
	patientFolder string
}

// Open lists the scans in the given files and folders, in natural order.
func Open(paths ...string) (*Study, error) {
	f := &finder{Study: &Study{}, listing: newListing(), derived: map[string]string{}, reasons: map[string]Skipped{}}
	for _, path := range paths {
		if err := f.add(path); err != nil && len(paths) == 1 || errors.Is(err, errTwoDrives) {
			return nil, err
		} else if err != nil {
			f.warn("%v", err)
		}
	}
	if f.dropDerived(); len(f.Cases) == 0 {
		f.listSkipped()
		return nil, errors.New(strings.Join(append([]string{"no scans in " + strings.Join(paths, ", ")}, f.Warnings...), "; "))
	}
	for i := range f.Cases {
		relative, _ := filepath.Rel(f.Root, f.Cases[i].Path) // Root holds every case
		f.Cases[i].Name = filepath.ToSlash(relative)
	}
	slices.SortFunc(f.Cases, func(a, b Case) int { return compareNatural(a.Name, b.Name) })
	f.Cases = slices.CompactFunc(f.Cases, func(a, b Case) bool { return a.Path == b.Path })
	if err := f.describe(); err != nil {
		return nil, err
	}
	f.findAnnotations()
	f.listSkipped()
	f.shareMaskKey()
	return f.Study, nil
}

// shareMaskKey numbers a lone scan's mask along with those beside it, so that it has the labels that it has in its folder.
func (s *Study) shareMaskKey() {
	var paths []string
	for _, c := range s.Cases {
		paths = append(paths, c.MaskPaths...)
	}
	lone, stem := len(s.Cases) == 1, scan.Stem(s.Cases[0].Path)
	s.MaskKey = scan.NewKey(func() []string {
		if lone && len(paths) > 0 {
			return append(scan.Alike(paths[0], stem), paths...)
		}
		return paths
	})
	for number, name := range s.LabelNames {
		if name == IgnoreLabel {
			s.MaskKey.Ignore = number
		}
	}
	for i := range s.Cases {
		s.Cases[i].MaskKey = s.MaskKey
	}
}

// Index returns the place of the case with a path, or −1.
func (s *Study) Index(path string) int {
	return slices.IndexFunc(s.Cases, func(c Case) bool { return c.Path == path })
}

// Filter returns the study with only some of its cases.
func (s *Study) Filter(keep func(Case) bool) *Study {
	part := *s
	part.Cases = slices.DeleteFunc(slices.Clone(s.Cases), func(c Case) bool { return !keep(c) })
	return &part
}

// Without returns the study without the cases in one of its subfolders, such as that of the masks to be scored.
func (s *Study) Without(subfolder string) *Study {
	subfolder, err := filepath.Abs(subfolder)
	if err != nil || output.Within(subfolder, s.Root) {
		return s
	}
	return s.Filter(func(c Case) bool { return !output.Within(subfolder, c.Path) })
}

// frameEnding is how the files of a cine's frames are told apart.
var frameEnding = regexp.MustCompile(`_(frame)?\d{4,}$`)

// OutputStems gives each case a relative path, without extension, for files made from it. Cases keep their
// extension if they differ only in that or in letter case, or would pass for a frame of another.
func (s *Study) OutputStems() []string {
	stems := make([]string, len(s.Cases))
	uses, hasFrames := map[string]int{}, map[string]bool{}
	for i, c := range s.Cases {
		stems[i] = filepath.FromSlash(strings.TrimSuffix(c.Alias, extension(c.Path)))
		uses[NameKey(stems[i])]++
		if !isStill(c.Path) {
			hasFrames[NameKey(stems[i])] = true
		}
	}
	for i, c := range s.Cases {
		key := NameKey(stems[i])
		if cine := frameEnding.ReplaceAllString(key, ""); uses[key] == 1 && (cine == key || !hasFrames[cine]) {
			continue
		}
		full := filepath.FromSlash(c.Alias)
		stems[i] = full
		for n := 2; uses[NameKey(stems[i])] > 0; n++ {
			stems[i] = fmt.Sprintf("%s-%d", full, n)
		}
		uses[NameKey(stems[i])] = 2
	}
	return stems
}

// isStill is true for the formats that hold one frame, and nothing of a patient.
func isStill(path string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".bmp", ".webp"}, strings.ToLower(filepath.Ext(path)))
}
