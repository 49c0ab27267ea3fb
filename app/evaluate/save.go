package evaluate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/batch"
	"sonolens/app/outline"
	"sonolens/app/output"
	"sonolens/app/report"
)

const casesFile = "cases.jsonl"

// ReportOptions shape the HTML report, and what is saved with it.
type ReportOptions struct {
	Note string // the user's own words, for its top
	// NoGallery keeps the study's pictures out of it.
	NoGallery bool
	// Masks also saves those that the methods made.
	Masks bool
	// AllPlots saves each plot in every format and theme.
	AllPlots bool
}

// Save writes Files into a folder.
func (r *Result) Save(ctx context.Context, folder string, options ReportOptions) error {
	return r.Files(ctx, options).Save(ctx, folder, r.Kind)
}

// Files are the scores, the tables, the plots, the record and the report.
func (r *Result) Files(ctx context.Context, options ReportOptions) report.Bundle {
	files := report.Bundle{casesFile: r.writeCases}
	files.AddJSON(report.EvaluationFile, r)
	files.AddCSV("scores.csv", r.caseRecords)
	files.AddCSV("table1.csv", r.tableRecords)
	files.AddCSV("measures.csv", r.measureRecords)
	files.AddText("table1.txt", r.String())
	files.AddText("table1.md", r.Markdown())

	if options.Masks {
		r.addMasks(ctx, files)
	}
	files["report.html"] = r.page(ctx, files, options).Write
	return files
}

func (r *Result) writeCases(w io.Writer) error {
	encoder := json.NewEncoder(w)
	for i := range r.Cases {
		if err := encoder.Encode(&r.Cases[i]); err != nil {
			return err
		}
	}
	return nil
}

// loadResult reads the scores that Save wrote into a folder.
func loadResult(folder string) (*Result, error) {
	record, err := ReadRecord(filepath.Join(folder, report.EvaluationFile))
	if err != nil {
		return nil, err
	}
	r, file := &Result{Recipe: record.Recipe}, filepath.Join(folder, casesFile)
	err = batch.EachLine(file, func(line []byte) error {
		r.Cases = append(r.Cases, Case{Index: len(r.Cases)})
		if err := json.Unmarshal(line, &r.Cases[len(r.Cases)-1]); err != nil {
			return fmt.Errorf("%s: line %d: %w", file, len(r.Cases), err)
		}
		return nil
	})
	if err == nil && r.Record().Digest != record.Digest {
		err = fmt.Errorf("%s does not hold the scores that %s records", file, report.EvaluationFile)
	}
	return r, err
}

func (r *Result) caseRecords(yield func([]string) bool) {
	type column struct {
		reference Reference
		method    outline.MethodName
		metric    Metric
	}
	var columns []column
	headings := []string{"case", "class", "split", "group", "status", "note", "clicks"}
	for _, reference := range References() {
		for _, method := range r.MethodsAgainst(reference) {
			for _, metric := range r.Metrics() {
				columns, headings = append(columns, column{reference, method, metric}), append(headings, fmt.Sprintf("%s_vs_%s_%s", method, reference, metric))
			}
		}
	}
	assessed := r.assessed()
	if assessed {
		headings = append(headings, "doubt", "novelty", "flagged")
	}
	more := yield(append(headings, "file"))
	for i := 0; more && i < len(r.Cases); i++ {
		c := &r.Cases[i]
		var clicks []string
		for _, click := range c.Clicks {
			clicks = append(clicks, fmt.Sprintf("x=%d y=%d", click.X, click.Y))
		}
		record := []string{
			output.Cell(c.Name), output.Cell(c.Class), output.Cell(c.Split), output.Cell(c.Group),
			string(c.Status), output.Cell(c.Note), strings.Join(clicks, " | "),
		}
		for _, column := range columns {
			record = append(record, report.NumberCells(c.Score(column.reference, column.method, column.metric))...)
		}
		if assessed {
			record = append(record, trustCells(c.Trust)...)
		}
		more = yield(append(record, fileCell(c.Name)))
	}
}

// fileCell is a case's name without its folders, as the user's own tables often have it.
func fileCell(name string) string { return output.Cell(path.Base(name)) }

// measureRecords has a row for each case, method and label, against the traced masks. Its columns are the same in every run.
func (r *Result) measureRecords(yield func([]string) bool) {
	headings := []string{"case", "file", "method", "label"}
	for _, metric := range Metrics() {
		headings = append(headings, metric.String())
	}
	more := yield(headings)
	for _, c := range r.Cases {
		for _, comparison := range c.Comparisons {
			labels := comparison.Labels
			if labels == nil {
				labels = []LabelMeasures{{cmp.Or(r.structures()[0].Name, AllLabels), comparison.Measures}}
			}
			for _, label := range labels {
				record := []string{output.Cell(c.Name), fileCell(c.Name), comparison.Method.String(), output.Cell(label.Label)}
				more = more && (comparison.Reference != Traced || yield(append(record, report.NumberCells(label.Scores[:]...)...)))
			}
		}
	}
}

func (r *Result) tableRecords(yield func([]string) bool) {
	headings := []string{"reference", "metric", "class", "method", "cases", "n", "median", "q1", "q3", "mean", "sd", "mean_low", "mean_high"}
	labelled := len(r.Labels()) > 0
	if labelled {
		headings = append(headings, "label")
	}
	more := yield(headings)
	for _, cell := range slices.Concat(r.cells(), r.labelCells()) {
		s := cell.Summary
		labels := []string{cell.Reference.String(), cell.Metric.String(), output.Cell(cell.Class), cell.Method.String(), strconv.Itoa(cell.Cases), strconv.Itoa(s.N)}
		record := slices.Concat(labels, report.NumberCells(s.Median, s.Q1, s.Q3, s.Mean, s.SD, cell.Estimate.Low, cell.Estimate.High))
		if labelled {
			record = append(record, output.Cell(cmp.Or(cell.Label, meanOverLabels)))
		}
		more = more && yield(record)
	}
}
