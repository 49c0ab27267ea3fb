package study

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/output"
)

// describe gives the cases what their tables, headers and folders say of them, in that order of precedence.
func (f *finder) describe() error {
	tables := f.readTables()
	d := &describer{finder: f, stated: map[statement]row{}, masked: map[string]bool{}}
	d.indexCases()
	for _, t := range tables {
		if err := d.applyByFile(t); err != nil {
			return err
		}
	}
	d.dropMasks()
	f.readExams()
	f.describeFromFolders()
	f.joinGroups()
	if err := f.giveAliases(); err != nil {
		return err
	}
	d.indexPatients()
	for _, t := range tables {
		if err := d.applyByPatient(t); err != nil {
			return err
		}
	}
	f.readLabelNames()
	if f.splitProblem != nil {
		f.warn("%v", f.splitProblem)
	}
	return nil
}

// foundTable is a table with the rows that are yet to find their cases.
type foundTable struct {
	path  string
	base  string // the folder that its names start from
	own   bool   // it lies within the study, rather than above it
	rows  []row
	total int
	used  bool
}

// above lists the folders over the root in which the study may be described, so that a class opened alone keeps its split.
func (f *finder) above() (places []string) {
	for at := f.Root; at != filepath.Dir(at) && len(places) < maxDepthBelowLayout; at = filepath.Dir(at) {
		places = append(places, filepath.Dir(at))
		if parent := filepath.Base(filepath.Dir(at)); !f.parse(parent).isStructure() && !slices.Contains(knownClasses, strings.ToLower(parent)) {
			break
		}
	}
	return places
}

// readTables leaves out Sonolens's own results.
func (f *finder) readTables() (tables []*foundTable) {
	places, holdsScans := append(f.above(), f.Root), map[string]bool{}
	for _, c := range f.Cases {
		for at := filepath.Dir(c.Path); !holdsScans[at] && output.Within(f.Root, at); at = filepath.Dir(at) {
			places, holdsScans[at] = append(places, at), true
		}
	}
	for _, walked := range f.walked {
		places = append(places, walked.path)
	}
	slices.Sort(places)
	for _, place := range slices.Compact(places) {
		here, own, base := f.list(place), output.Within(f.Root, place), place
		if own && !holdsScans[place] {
			base = f.Root
		}
		for _, name := range slices.DeleteFunc(slices.Clone(here.files), func(name string) bool { return !isTable(name) }) {
			path := here.join(name)
			if name == ExportTable || output.IsResult(path) || slices.Contains(here.files, "run.json") && !holdsScans[place] {
				if own {
					f.skip(path, "a result made by Sonolens", false)
				}
				continue
			}
			switch rows, err := readTable(path); {
			case !own && splitOfList(name) != "" && !f.isPartOfStudy():
			case err == nil:
				tables = append(tables, &foundTable{path: path, base: base, own: own, rows: rows, total: len(rows)})
			case errors.Is(err, errNoHeadings) && own:
				f.skip(path, err.Error(), len(f.walked) > 0)
			case own || !errors.Is(err, errNoHeadings) && !errors.Is(err, errNoFileColumn) && f.isPartOfStudy():
				f.refuseSplits(fmt.Errorf("%s cannot be used: %w", path, err))
				f.skip(path, "a table that cannot be used: "+err.Error(), false)
			}
		}
	}
	return tables
}

// isPartOfStudy is true if the root is a folder such as images or benign, to which a table above it must belong.
func (f *finder) isPartOfStudy() bool {
	root := filepath.Base(f.Root)
	return f.parse(root).isStructure() || slices.Contains(knownClasses, strings.ToLower(root))
}

// ExportTable is the name of the table that an export has. It is none that a study's own is likely to have.
const ExportTable = "sonolens-export.csv"

// refuseSplits leaves the study open to reading and annotating.
func (s *Study) refuseSplits(problem error) { s.splitProblem = cmp.Or(s.splitProblem, problem) }

// readLabelNames reads nnU-Net's dataset.json.
func (f *finder) readLabelNames() {
	for _, place := range append([]string{f.Root}, f.above()...) {
		path := filepath.Join(place, "dataset.json")
		content, err := os.ReadFile(path)
		if err != nil || place != f.Root && !f.isPartOfStudy() {
			continue
		}
		if f.LabelNames = NNUNetLabels(content); len(f.LabelNames) == 0 {
			f.skip(path, `it has no "labels" from names to numbers, as nnU-Net writes them`, true)
		} else {
			f.Tables = append(f.Tables, path)
			delete(f.reasons, path)
		}
		return
	}
}

// NNUNetLabels reads the labels' names from a dataset.json of either version of nnU-Net. A region of several values names none of them.
func NNUNetLabels(content []byte) map[int]string {
	var dataset struct{ Labels map[string]json.RawMessage }
	_ = json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &dataset) // then it has none
	names := map[int]string{}
	for _, key := range slices.Sorted(maps.Keys(dataset.Labels)) {
		text := strings.Trim(string(dataset.Labels[key]), "[]\" \t\r\n")
		if value, err := strconv.Atoi(strings.TrimSuffix(text, ".0")); err == nil {
			names[value] = key
		} else if value, err := strconv.Atoi(key); err == nil && json.Unmarshal(dataset.Labels[key], &text) == nil {
			names[value] = text
		}
	}
	delete(names, 0)
	return names
}
