package study

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sonolens/viewer/scan"
)

var splitNames = map[string]string{
	"train": "train", "training": "train",
	"val": "val", "valid": "val", "validation": "val",
	"test": "test", "testing": "test",
}

var knownClasses = []string{"benign", "malignant", "normal"}

// describeFromFolders takes each case's split and class from the folders that lead to it.
func (s *Study) describeFromFolders() {
	for i := range s.Cases {
		c := &s.Cases[i]
		// The root is whatever the user called it, so only a known class counts there.
		if root := strings.ToLower(filepath.Base(s.Root)); slices.Contains(knownClasses, root) {
			c.Class = root
		}
		for name := range strings.SplitSeq(strings.ToLower(path.Dir(c.Name)), "/") {
			if split, ok := splitNames[name]; ok {
				c.Split = split
			} else if name != "." && !isImageFolder(name) && !slices.Contains(knownClasses, c.Class) {
				c.Class = name
			}
		}
	}
}

// describeFromTables applies the tables in the study's folders and in the one
// above it, so that a class opened alone keeps its split.
func (s *Study) describeFromTables(folders *listing) error {
	places := []string{filepath.Dir(s.Root), s.Root}
	for _, c := range s.Cases {
		places = append(places, filepath.Dir(c.Path))
	}
	slices.Sort(places)
	var index *caseIndex
	for _, place := range slices.Compact(places) {
		for _, name := range folders.read(place).tables {
			rows, err := readTable(filepath.Join(place, name))
			if err != nil && place != filepath.Dir(s.Root) {
				s.Warnings = append(s.Warnings, err.Error())
			}
			if index == nil && len(rows) > 0 {
				index = s.newCaseIndex()
			}
			strays, err := index.apply(place, rows, folders)
			if err != nil {
				return fmt.Errorf("%s: %w", filepath.Join(place, name), err)
			}
			if len(strays) > 0 && place != filepath.Dir(s.Root) {
				s.Warnings = append(s.Warnings, fmt.Sprintf("%s: no scan is there for %d of its rows, such as %q on line %d",
					filepath.Join(place, name), len(strays), strays[0].cells[fileColumn], strays[0].line))
			}
		}
	}
	return nil
}

// caseIndex finds the cases that a table's row names, in any letter case, with or without extension.
type caseIndex struct{ byPath, byName map[string][]*Case }

func (s *Study) newCaseIndex() *caseIndex {
	index := &caseIndex{map[string][]*Case{}, map[string][]*Case{}}
	for i := range s.Cases {
		c := &s.Cases[i]
		for _, name := range slices.Compact([]string{filepath.Base(c.Path), scan.Stem(c.Path)}) {
			pathKey, nameKey := fileKey(filepath.Join(filepath.Dir(c.Path), name)), fileKey(name)
			index.byPath[pathKey] = append(index.byPath[pathKey], c)
			index.byName[nameKey] = append(index.byName[nameKey], c)
		}
	}
	return index
}

// fileKey is the same for a name whose accents are stored apart from their letters, as on a Mac.
func fileKey(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// apply describes the cases that the rows name, and returns the rows that name no file.
func (index *caseIndex) apply(place string, rows []row, folders *listing) (strays []row, err error) {
	earlier := map[*Case]row{}
	for _, r := range rows {
		file := filepath.FromSlash(strings.ReplaceAll(r.cells[fileColumn], `\`, "/"))
		if !filepath.IsAbs(file) {
			file = filepath.Join(place, file)
		}
		cases := index.byPath[fileKey(file)]
		// A bare name may mean a scan in a folder below, unless it names one beside the table.
		if cases == nil && folders.read(place).byStem[stemKey(file)] == nil {
			cases = slices.DeleteFunc(slices.Clone(index.byName[fileKey(r.cells[fileColumn])]), func(c *Case) bool {
				return !strings.HasPrefix(c.Path, place)
			})
			if len(cases) > 1 {
				return nil, fmt.Errorf("line %d: %q could be %s or %s; give its folder too", r.line, r.cells[fileColumn], cases[0].Name, cases[1].Name)
			}
			if len(cases) == 0 && !exists(file) {
				strays = append(strays, r)
			}
		}
		for _, c := range cases {
			if first, twice := earlier[c]; twice && first.split() != "" && r.split() != "" && first.split() != r.split() {
				return nil, fmt.Errorf("lines %d and %d put %s in both %s and %s", first.line, r.line, c.Name, first.split(), r.split())
			}
			earlier[c] = r
			if err := r.describe(c); err != nil {
				return nil, fmt.Errorf("line %d: %w", r.line, err)
			}
		}
	}
	return strays, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (r row) split() string {
	split := keyword(r.cells[splitColumn])
	return cmp.Or(splitNames[split], split)
}

func (r row) describe(c *Case) error {
	c.Split = cmp.Or(r.split(), c.Split)
	c.Class = cmp.Or(keyword(r.cells[classColumn]), c.Class)
	c.Group = cmp.Or(keyword(r.cells[groupColumn]), c.Group)
	for unit, millimetres := range map[column]float64{mmColumn: 1, cmColumn: 10} {
		text := keyword(r.cells[unit])
		if text == "" {
			continue
		}
		// No pixel is a thousand millimetres wide, so a comma is a decimal one.
		size, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		if err != nil || !(size > 0) || math.IsInf(size, 0) {
			return fmt.Errorf("pixel size %q is not a positive number", r.cells[unit])
		}
		c.MMPerPixel = size * millimetres
	}
	return nil
}
