package evaluate

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/plots"
	"sonolens/app/safefile"
	"sonolens/app/sheet"
)

const (
	recordFile = "evaluation.json"
	figureStem = "figure5"
)

// files returns a writer for each file that Save makes.
func (r *Result) files() map[string]func(io.Writer) error {
	files := map[string]func(io.Writer) error{
		"scores.csv": func(w io.Writer) error { return csv.NewWriter(w).WriteAll(r.caseRecords()) },
		"table1.csv": func(w io.Writer) error { return csv.NewWriter(w).WriteAll(r.tableRecords()) },
		"table1.txt": func(w io.Writer) error {
			_, err := fmt.Fprintln(w, r)
			return err
		},
		recordFile: func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", "  ")
			return encoder.Encode(r)
		},
	}
	figure := r.Figure(References()...)
	for suffix, theme := range map[string]plots.Theme{"": plots.Light, "-dark": plots.Dark} {
		for _, format := range []plots.Format{plots.PNG, plots.SVG, plots.PDF} {
			files[figureStem+suffix+"."+string(format)] = func(w io.Writer) error { return figure.Write(w, format, theme) }
		}
	}
	return files
}

// Save writes the scores, the table, the figures and the protocol into a folder,
// replacing those of an earlier evaluation but never a scan or a mask.
func (r *Result) Save(folder string) error {
	files, isSource := r.files(), r.study.Sources()
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if path := filepath.Join(folder, name); isSource(path) {
			return fmt.Errorf("%s is one of the study's own files; choose another folder", path)
		}
	}
	for _, name := range names {
		if err := safefile.Write(filepath.Join(folder, name), files[name]); err != nil {
			return err
		}
	}
	return nil
}

// isSavedFigure recognises what Save left inside a study, where it would pass for a scan.
func isSavedFigure(path string) bool {
	name := filepath.Base(path)
	return (name == figureStem+".png" || name == figureStem+"-dark.png") && HoldsResults(filepath.Dir(path))
}

// HoldsResults reports whether an evaluation has been saved in a folder.
func HoldsResults(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, recordFile))
	return err == nil
}

func (r *Result) caseRecords() [][]string {
	records := [][]string{{"case", "class", "split", "group", "status", "note", "clicks"}}
	for _, c := range r.Cases {
		var clicks []string
		for _, click := range c.Clicks {
			clicks = append(clicks, fmt.Sprintf("x=%d y=%d", click.X, click.Y))
		}
		records = append(records, []string{
			sheet.Text(c.Name), sheet.Text(c.Class), sheet.Text(c.Split), sheet.Text(c.Group),
			string(c.Status), sheet.Text(c.Note), strings.Join(clicks, " | "),
		})
	}
	for _, reference := range References() {
		for _, method := range r.MethodsAgainst(reference) {
			for _, metric := range Metrics() {
				records[0] = append(records[0], fmt.Sprintf("%s_vs_%s_%s", method, reference, metric))
				for i := range r.Cases {
					records[i+1] = append(records[i+1], numberCell(r.Cases[i].Score(reference, method, metric)))
				}
			}
		}
	}
	return records
}

func (r *Result) tableRecords() [][]string {
	records := [][]string{{"reference", "metric", "class", "method", "cases", "n", "median", "q1", "q3", "mean", "sd"}}
	for _, reference := range References() {
		for _, row := range r.Table(reference) {
			for i, method := range r.MethodsAgainst(reference) {
				s := row.Summaries[i]
				records = append(records, []string{
					reference.String(), row.Metric.String(), sheet.Text(row.Class), method.String(),
					strconv.Itoa(row.Cases), strconv.Itoa(s.N),
					numberCell(s.Median), numberCell(s.Q1), numberCell(s.Q3), numberCell(s.Mean), numberCell(s.SD),
				})
			}
		}
	}
	return records
}

// numberCell is empty for an undefined score.
func numberCell(score float64) string {
	if math.IsNaN(score) {
		return ""
	}
	return strconv.FormatFloat(score, 'f', -1, 64)
}
