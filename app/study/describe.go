package study

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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
			if err := index.apply(place, rows, folders); err != nil {
				return fmt.Errorf("%s: %w", filepath.Join(place, name), err)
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
			pathKey, nameKey := strings.ToLower(filepath.Join(filepath.Dir(c.Path), name)), strings.ToLower(name)
			index.byPath[pathKey] = append(index.byPath[pathKey], c)
			index.byName[nameKey] = append(index.byName[nameKey], c)
		}
	}
	return index
}

func (index *caseIndex) apply(place string, rows []row, folders *listing) error {
	for _, r := range rows {
		file := filepath.FromSlash(strings.ReplaceAll(r.cells[fileColumn], `\`, "/"))
		if !filepath.IsAbs(file) {
			file = filepath.Join(place, file)
		}
		cases := index.byPath[strings.ToLower(file)]
		// A bare name may mean a scan in a folder below, unless it names one beside the table.
		if cases == nil && folders.read(place).byStem[stemKey(file)] == nil {
			cases = slices.DeleteFunc(slices.Clone(index.byName[strings.ToLower(r.cells[fileColumn])]), func(c *Case) bool {
				return !strings.HasPrefix(c.Path, place)
			})
			if len(cases) > 1 {
				return fmt.Errorf("line %d: %q could be %s or %s; give its folder too", r.line, r.cells[fileColumn], cases[0].Name, cases[1].Name)
			}
		}
		for _, c := range cases {
			if err := r.describe(c); err != nil {
				return fmt.Errorf("line %d: %w", r.line, err)
			}
		}
	}
	return nil
}

func (r row) describe(c *Case) error {
	split := strings.ToLower(r.cells[splitColumn])
	c.Split = cmp.Or(splitNames[split], split, c.Split)
	c.Class = cmp.Or(strings.ToLower(r.cells[classColumn]), c.Class)
	c.Group = cmp.Or(r.cells[groupColumn], c.Group)
	for unit, millimetres := range map[column]float64{mmColumn: 1, cmColumn: 10} {
		text := r.cells[unit]
		if slices.Contains([]string{"", "na", "n/a", "nan", "-"}, strings.ToLower(text)) {
			continue
		}
		// No pixel is a thousand millimetres wide, so a comma is a decimal one.
		size, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		if err != nil || !(size > 0) || math.IsInf(size, 0) {
			return fmt.Errorf("pixel size %q is not a positive number", text)
		}
		c.MMPerPixel = size * millimetres
	}
	return nil
}
