package study

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/output"
	"sonolens/viewer/scan"
)

// describer applies rows to cases. Names match in any letter case, with or without extension.
type describer struct {
	*finder
	byPath, byName, byPatient map[string][]*Case
	stated                    map[statement]row
	masked                    map[string]bool // the paths of the masks that tables name
}

type statement struct {
	path   string
	column column
}

func (d *describer) indexCases() {
	d.byPath, d.byName = map[string][]*Case{}, map[string][]*Case{}
	for i := range d.Cases {
		c := &d.Cases[i]
		for _, name := range slices.Compact([]string{filepath.Base(c.Path), scan.Stem(c.Path)}) {
			pathKey := NameKey(filepath.Join(filepath.Dir(c.Path), name))
			d.byPath[pathKey], d.byName[NameKey(name)] = append(d.byPath[pathKey], c), append(d.byName[NameKey(name)], c)
		}
	}
}

func (d *describer) indexPatients() {
	d.byPatient = map[string][]*Case{}
	for i := range d.Cases {
		c := &d.Cases[i]
		for _, key := range slices.Compact([]string{c.Patient, keyword(c.Alias)}) {
			d.byPatient[key] = append(d.byPatient[key], c)
		}
	}
	delete(d.byPatient, "")
}

// locate finds the cases or the file that a cell names. A path from another machine is known by its end.
func (d *describer) locate(base, cell string) (cases []*Case, file string) {
	parts := strings.Split(strings.ReplaceAll(cell, `\`, "/"), "/")
	for skipped := range parts {
		if file = filepath.FromSlash(strings.Join(parts[skipped:], "/")); !filepath.IsAbs(file) {
			file = filepath.Join(base, file)
		}
		if cases = d.byPath[NameKey(file)]; cases != nil || d.isFile(file) {
			return cases, file
		}
	}
	return slices.DeleteFunc(slices.Clone(d.byName[NameKey(cell)]), func(c *Case) bool { return !output.Within(base, c.Path) }), ""
}

// isFile also accepts the name of a scan without its extension.
func (d *describer) isFile(path string) bool {
	home := d.list(filepath.Dir(path))
	if home.stems == nil {
		home.stems = map[string]bool{}
		for _, name := range home.files {
			home.stems[NameKey(name)], home.stems[stemKey(name)] = true, true
		}
	}
	return home.stems[NameKey(filepath.Base(path))]
}

// applyByFile applies the rows that name scans, and leaves those that name no file at all.
func (d *describer) applyByFile(t *foundTable) error {
	var left []row
	for _, r := range t.rows {
		if r.cells[fileColumn] == "" {
			left = append(left, r)
			continue
		}
		cases, file := d.locate(t.base, r.cells[fileColumn])
		if file == "" && len(cases) > 1 {
			if cases = d.narrow(cases, r); len(cases) > 1 {
				return fmt.Errorf("%s: line %d: %q could be %s or %s; give its folder too", t.path, r.line, r.cells[fileColumn], cases[0].Name, cases[1].Name)
			}
		}
		if file == "" && len(cases) == 0 {
			left = append(left, r)
		}
		for _, c := range cases {
			t.used = true
			if err := d.apply(r, c); err != nil {
				return err
			}
			d.applyMask(t.base, r, c)
		}
	}
	t.rows = left
	return nil
}

// narrow chooses among scans of one name by the folder that the row's split or class names.
func (d *describer) narrow(cases []*Case, r row) []*Case {
	fitting := slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool {
		return !slices.ContainsFunc(foldersOf(c), func(name string) bool {
			return keyword(name) == r.value(classColumn) || r.value(splitColumn) != "" && d.parse(name).split() == r.value(splitColumn)
		})
	})
	if len(fitting) == 1 {
		return fitting
	}
	return cases
}

// applyByPatient applies the rows that name a patient or an alias, and reports on the table.
func (d *describer) applyByPatient(t *foundTable) error {
	var strays []row
	for _, r := range t.rows {
		cases := d.byPatient[strings.TrimPrefix(keyword(r.key()), "./")]
		if cases == nil {
			strays = append(strays, r)
		}
		for _, c := range cases {
			t.used = true
			if err := d.apply(r, c); err != nil {
				return err
			}
		}
	}
	if t.used {
		d.Tables = append(d.Tables, t.path)
	}
	switch {
	case !t.own:
	case len(strays) == t.total && t.total > 0 && strays[0].value(splitColumn) != "" && !isList(t.path):
		d.refuseSplits(fmt.Errorf("%s gives a split, but names none of the scans, such as %q on line %d; mend it, or move it away", t.path, strays[0].key(), strays[0].line))
		d.skip(t.path, "a table that names none of the scans", false)
	case !t.used && len(d.walked) > 0:
		d.skip(t.path, "a table that names none of the scans", true)
	case len(strays) > 0 && len(d.walked) > 0:
		d.warn("%s: no scan is there for %d of its rows, such as %q on line %d", t.path, len(strays), strays[0].key(), strays[0].line)
	}
	return nil
}

func (r row) value(of column) string {
	value := keyword(r.cells[of])
	if of == splitColumn {
		return cmp.Or(splitNames[value], parseFolder(value).split(), value)
	}
	return value
}

// apply refuses a row that contradicts an earlier one, since neither is known to be the newer.
func (d *describer) apply(r row, c *Case) error {
	for _, of := range []column{classColumn, splitColumn, groupColumn, patientColumn} {
		value, field := r.value(of), [...]*string{classColumn: &c.Class, splitColumn: &c.Split, groupColumn: &c.Group, patientColumn: &c.Patient}[of]
		first, isStated := d.stated[statement{c.Path, of}]
		switch {
		case value == "":
		case isStated && *field != value && of != classColumn && d.isOwn(first) == d.isOwn(r):
			d.refuseSplits(fmt.Errorf("%v, and %v, put %s in both %s and %s; mend one, or move it away", first, r, c.Name, *field, value))
		case isStated && *field != value:
			d.warnOnce(r.table, "%v, and %v, give %s both %s and %s; the last is taken", first, r, c.Name, *field, value)
			fallthrough
		default:
			*field, d.stated[statement{c.Path, of}] = value, r
		}
	}
	c.identifiers = append(c.identifiers, r.cells[patientColumn], r.cells[nameColumn])
	if r.value(patientColumn) == "" {
		c.Patient = cmp.Or(c.Patient, r.value(nameColumn))
	}
	for unit, millimetres := range map[column]float64{mmColumn: 1, cmColumn: 10} {
		if r.value(unit) == "" {
			continue
		}
		// No pixel is a thousand millimetres wide, so a comma is a decimal one.
		size, err := strconv.ParseFloat(strings.Replace(r.value(unit), ",", ".", 1), 64)
		if err != nil || !(size > 0) || math.IsInf(size, 0) {
			return fmt.Errorf("%s: line %d: pixel size %q is not a positive number", r.table, r.line, r.cells[unit])
		}
		if first, isStated := d.stated[statement{c.Path, mmColumn}]; isStated && d.isOwn(first) == d.isOwn(r) && math.Abs(size*millimetres/c.MMPerPixel-1) > 0.005 {
			return fmt.Errorf("%v, and %v, give %s different pixel sizes; mend one, or move it away", first, r, c.Name)
		}
		c.MMPerPixel, d.stated[statement{c.Path, mmColumn}] = size*millimetres, r
	}
	return nil
}

// isOwn is false for a row from above the study, which may be about another's scan of the same name.
func (d *describer) isOwn(r row) bool { return output.Within(d.Root, r.table) }

func (d *describer) warnOnce(topic, format string, args ...any) {
	if _, warned := d.stated[statement{topic, columnCount}]; !warned {
		d.stated[statement{topic, columnCount}] = row{}
		d.warn(format, args...)
	}
}

// applyMask puts the masks that a table names in place of those that were found by their names.
func (d *describer) applyMask(base string, r row, c *Case) {
	cell := r.cells[maskColumn]
	if keyword(cell) == "" {
		return
	}
	candidates := []string{filepath.Join(filepath.Dir(c.Path), cell)}
	for _, path := range c.MaskPaths {
		candidates = slices.Insert(candidates, 0, filepath.Join(filepath.Dir(path), cell))
	}
	switch listed, file := d.locate(base, cell); {
	case len(listed) == 1 && file != "":
		candidates = slices.Insert(candidates, 0, listed[0].Path)
	case len(listed) == 1:
		candidates = append(candidates, listed[0].Path)
	case file != "":
		candidates = slices.Insert(candidates, 0, file)
	}
	if _, isStated := d.stated[statement{c.Path, maskColumn}]; !isStated {
		for _, path := range c.MaskPaths {
			d.skip(path, "a mask other than the one that the table gives its scan", true)
		}
		c.MaskPaths, d.stated[statement{c.Path, maskColumn}] = nil, r
	}
	at := slices.IndexFunc(candidates, func(path string) bool { return path != c.Path && exists(path) })
	switch {
	case at < 0:
		d.warnOnce(r.table+" masks", "%s: some masks are not there, such as %q on line %d", r.table, cell, r.line)
	case !canBeReference(output.MarkOf(candidates[at])):
		d.skip(candidates[at], ownMaskReason, true)
	case !slices.Contains(c.MaskPaths, candidates[at]):
		c.MaskPaths, d.masked[candidates[at]] = append(c.MaskPaths, candidates[at]), true
	}
}

// dropMasks takes the masks that tables name off the list of scans.
func (d *describer) dropMasks() {
	if slices.ContainsFunc(d.Cases, func(c Case) bool { return !d.masked[c.Path] }) {
		d.Cases = slices.DeleteFunc(d.Cases, func(c Case) bool { return d.masked[c.Path] })
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
