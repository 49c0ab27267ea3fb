// Package overview says what was found in a study's folders: for the study command, and the same view in the window.
package overview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/report"
	"sonolens/app/study"
	"sonolens/viewer/scan"
)

// Overview is a study as Sonolens understands it. Its names are aliases; see study.Study.WithRealNames.
type Overview struct {
	Scans    int       `json:"scans"`
	Paired   int       `json:"pairs"`
	Patients int       `json:"patients"`
	Cases    []Case    `json:"cases"`
	Labels   []Label   `json:"labels"`
	Classes  []Part    `json:"classes"`
	Splits   []Part    `json:"splits"`
	Sources  []string  `json:"tables"`
	Skipped  []Skipped `json:"skipped"`
	// Problems are what would fail or be refused: masks that cannot be used, and splits that leak or are in doubt.
	Problems []string `json:"problems"`
}

// Case is a scan with what came with it.
type Case struct {
	Scan    string   `json:"scan"`
	Masks   []string `json:"masks"`
	Labels  []int    `json:"labels"`
	Class   string   `json:"class,omitempty"`
	Patient string   `json:"patient,omitempty"` // or group
	Split   string   `json:"split,omitempty"`
}

// Label is one that the study names or its masks use.
type Label struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	Scans int    `json:"scans"`
}

// Part is a class or a split. The scans that are in none have one without a name.
type Part struct {
	Name     string `json:"name"`
	Scans    int    `json:"scans"`
	Paired   int    `json:"pairs"`
	Patients int    `json:"patients"`
}

// Skipped is a file that is neither a scan, a mask nor a table of the study.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Of reads every mask that came with a study. labels are those of its library. progress may be nil.
func Of(ctx context.Context, s *study.Study, labels annotation.Labels, progress func(done, total int)) (*Overview, error) {
	o := &Overview{Cases: make([]Case, len(s.Cases)), Sources: []string{}, Skipped: []Skipped{}, Problems: []string{}}
	redact := func(c study.Case, text string) string {
		return s.Redact(c, strings.ReplaceAll(strings.ReplaceAll(text, s.Root+string(filepath.Separator), ""), s.Root+": ", ""))
	}
	problems := batch.ForEach(ctx, len(s.Cases), progress, func(i int) (err error) {
		c := s.Cases[i]
		o.Cases[i] = Case{Scan: c.Alias, Masks: []string{}, Class: c.Class, Patient: c.GroupAlias, Split: c.Split}
		for _, path := range c.MaskPaths {
			o.Cases[i].Masks = append(o.Cases[i].Masks, s.AliasOf(path))
		}
		if o.Cases[i].Labels, err = labelsOf(c); err != nil {
			return errors.New(redact(c, err.Error()))
		}
		return nil
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := s.CheckSplits(); err != nil {
		o.Problems = append(o.Problems, "Training, tuning and scoring are refused: "+redact(study.Case{}, err.Error()))
	}
	for _, problem := range problems {
		o.Problems = append(o.Problems, problem.Error())
	}
	for _, path := range s.Tables {
		o.Sources = append(o.Sources, s.AliasOf(path))
	}
	for _, skipped := range s.Skipped {
		o.Skipped = append(o.Skipped, Skipped{s.AliasOf(skipped.Path), redact(study.Case{}, skipped.Reason)})
	}
	o.count(labels)
	return o, nil
}

func labelsOf(c study.Case) ([]int, error) {
	ids := []int{}
	if len(c.MaskPaths) == 0 {
		return ids, nil
	}
	file, err := scan.Open(c.Path)
	if err != nil {
		return ids, err
	}
	defer func() { _ = file.Close() }()
	frames, err := edit.SuppliedFrames(c, file.Size)
	for _, layers := range frames {
		ids = append(ids, layers.IDs()...)
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

func (o *Overview) count(labels annotation.Labels) {
	all := o.parts(func(Case) string { return "all" })[0]
	o.Scans, o.Paired, o.Patients = all.Scans, all.Paired, all.Patients
	o.Classes, o.Splits = o.parts(func(c Case) string { return c.Class }), o.parts(func(c Case) string { return c.Split })
	scans := map[int]int{}
	for _, label := range labels {
		scans[label.ID] = 0
	}
	for _, c := range o.Cases {
		for _, id := range c.Labels {
			scans[id]++
		}
	}
	for _, id := range slices.Sorted(maps.Keys(scans)) {
		o.Labels = append(o.Labels, Label{id, labels.ByID(id).Name, scans[id]})
	}
}

// parts is empty if no case has a name.
func (o *Overview) parts(nameOf func(Case) string) []Part {
	byName, seen := map[string]Part{}, map[[2]string]bool{}
	for _, c := range o.Cases {
		part := byName[nameOf(c)]
		part.Name, part.Scans, part.Paired = nameOf(c), part.Scans+1, part.Paired+min(len(c.Masks), 1)
		if key := [2]string{part.Name, c.Patient}; c.Patient != "" && !seen[key] {
			part.Patients, seen[key] = part.Patients+1, true
		}
		byName[part.Name] = part
	}
	if byName[""].Scans == len(o.Cases) {
		return []Part{}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Part) int { return strings.Compare(a.Name, b.Name) })
}

// Tables ends with the short ones, which are then what a terminal shows. Those with no rows have only their headings.
func (o *Overview) Tables() []report.Table {
	cases := report.Table{Title: "Cases", Lines: [][]string{{"Scan", "Masks", "Labels", "Class", "Patient or group", "Split"}}}
	for _, c := range o.Cases {
		cases.Lines = append(cases.Lines, []string{c.Scan, strings.Join(c.Masks, ", "), strings.Trim(fmt.Sprint(c.Labels), "[]"), c.Class, c.Patient, c.Split})
	}
	skipped := report.Table{Title: "Skipped", Lines: [][]string{{"File", "Reason"}}}
	for _, file := range o.Skipped {
		skipped.Lines = append(skipped.Lines, []string{file.File, file.Reason})
	}
	labels := report.Table{Title: "Labels", Lines: [][]string{{"Label", "Name", "Scans"}}}
	for _, label := range o.Labels {
		labels.Lines = append(labels.Lines, []string{strconv.Itoa(label.ID), label.Name, strconv.Itoa(label.Scans)})
	}
	return []report.Table{cases, skipped, labels, partTable("Classes", "Class", o.Classes), partTable("Splits", "Split", o.Splits)}
}

func partTable(title, heading string, parts []Part) report.Table {
	table := report.Table{Title: title, Lines: [][]string{{heading, "Scans", "With masks", "Patients or groups"}}}
	for _, part := range parts {
		table.Lines = append(table.Lines, []string{cmp.Or(part.Name, "(none)"), strconv.Itoa(part.Scans), strconv.Itoa(part.Paired), strconv.Itoa(part.Patients)})
	}
	return table
}

// Statement sums the study up, and then has a line for each problem.
func (o *Overview) Statement() string {
	patients := "no patients are known"
	if o.Patients > 0 {
		patients = fmt.Sprint("patients or groups: ", o.Patients)
	}
	text := fmt.Sprintf("Scans: %d; with masks: %d; %s; files skipped: %d.", o.Scans, o.Paired, patients, len(o.Skipped))
	if len(o.Sources) > 0 {
		text += " Described by " + strings.Join(o.Sources, ", ") + "."
	}
	return strings.Join(append([]string{text}, o.Problems...), "\n")
}
