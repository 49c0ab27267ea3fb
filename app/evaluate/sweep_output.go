package evaluate

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app/report"
	"sonolens/app/report/plots"
	"sonolens/segmenter"
)

// Census counts the cases by what became of them.
func (s *Sweep) Census() string { return s.census.describe(s.openJob) }

// Statement is the protocol, the model and the census in one paragraph.
func (s *Sweep) Statement() string { return s.method() + " " + s.Census() }

func (s *Sweep) method() string {
	fixed := slices.DeleteFunc(segmenter.Settings(), func(setting segmenter.Setting) bool { return slices.Contains(s.Plan.settings(), setting) })
	return s.Protocol.stating(fixed) + s.statingLabels() + " " + s.sources()
}

// Conclusion names the best cell, and says how far to trust it.
func (s *Sweep) Conclusion() string {
	best := s.Best()
	if best < 0 {
		return "No case has a score."
	}
	text := fmt.Sprintf("Best: %s, with mean %s %.3f on the cases that it was tuned on, which is optimistic.", s.Describe(best), s.Plan.Metric.Title(), s.Mean(best))
	for i, name := range s.Labels() {
		text += fmt.Sprintf(" There %s has %.3f.", name, s.Mean(s.Plan.place(best, i)))
	}
	var atEnd []string
	for _, axis := range s.Plan.Axes {
		if place := slices.Index(axis.Values, s.Params(best).Get(axis.Setting)); len(axis.Values) > 2 && place%(len(axis.Values)-1) == 0 {
			atEnd = append(atEnd, axis.Setting.String())
		}
	}
	if atEnd != nil {
		text += " It lies at an end of the range of " + strings.Join(atEnd, " and of ") + "."
	}
	if s.Tuning != nil {
		text += "\n" + s.Tuning.String()
	}
	return text
}

// heatMap lays out the first two axes. Each place shows its best cell along any others. The IDs are cells.
func (s *Sweep) heatMap() plots.HeatMap {
	across := s.Plan.Axes[0]
	panel := plots.HeatMap{
		Title:  fmt.Sprintf("Mean %s: %s", s.Plan.Metric.Title(), s.Protocol.Methods[0].Title()),
		XLabel: across.Setting.String(), Columns: report.NumberCells(across.Values...), Rows: []string{""},
		LowerIsBetter: !s.Plan.Metric.isOverlap(), Best: -1, Chosen: -1,
	}
	if s.openJob != nil && len(s.openJob.cases) == 1 {
		panel.Title = fmt.Sprintf("%s of %s: %s", s.Plan.Metric.Title(), s.openJob.cases[0].Alias, s.Protocol.Methods[0].Title())
	}
	if len(s.Plan.Axes) > 1 {
		panel.YLabel, panel.Rows = s.Plan.Axes[1].Setting.String(), report.NumberCells(s.Plan.Axes[1].Values...)
	}
	if len(s.Plan.Axes) > 2 {
		panel.Title += fmt.Sprintf(", at the best %v", s.Plan.settings()[2:])
	}
	if s.Finished() {
		panel.Best = s.Best()
	}
	places := len(panel.Columns) * len(panel.Rows)
	for place := range places {
		best := place
		for cell := place; cell < s.Plan.cells(); cell += places {
			if s.better(cell, best) {
				best = cell
			}
		}
		name := fmt.Sprintf("%s (n=%d)", s.Describe(best), s.tallies[best].Count)
		panel.Cells = append(panel.Cells, plots.Point{ID: best, Name: name, Y: s.Mean(best)})
	}
	return panel
}

// Figure is the heat map, with a frame around the cell that has the given settings, if one has.
func (s *Sweep) Figure(chosen segmenter.Params) plots.Figure {
	panel := s.heatMap()
	for _, cell := range panel.Cells {
		if s.Params(cell.ID) == chosen {
			panel.Chosen = cell.ID
		}
	}
	return plots.Figure{Panels: [][]plots.Panel{{panel}}}
}

func (s *Sweep) table() report.Table {
	panel := s.heatMap()
	table := report.Table{Title: panel.Title, Lines: [][]string{append([]string{panel.YLabel + ` \ ` + panel.XLabel}, panel.Columns...)}}
	for row, name := range panel.Rows {
		cells := []string{name}
		for _, cell := range panel.Cells[row*len(panel.Columns):][:len(panel.Columns)] {
			cells = append(cells, report.Rounded(cell.Y))
		}
		table.Lines = append(table.Lines, cells)
	}
	return table
}

// String prints the heat map's numbers and the best cell, with the protocol.
func (s *Sweep) String() string {
	return report.Join([]report.Table{s.table()}, report.Table.String, s.Conclusion()+"\n\n"+s.Statement())
}

// MarshalJSON writes the record, each cell and the best one.
func (s *Sweep) MarshalJSON() ([]byte, error) {
	type cell struct {
		Params segmenter.Params `json:"params"`
		Mean   Score            `json:"mean"`
		N      int64            `json:"n"`
		Labels map[string]Score `json:"labels,omitempty"`
	}
	summary := struct {
		Record
		Census   census   `json:"cases"`
		Failures []string `json:"failures,omitempty"`
		Best     *cell    `json:"best"`
		Tuning   *Tuning  `json:"tuning,omitempty"`
		Cells    []cell   `json:"cells"`
	}{Record: s.Record(), Census: s.census, Failures: s.failures, Tuning: s.Tuning}
	for i := range s.Plan.cells() {
		labels := map[string]Score{}
		for label, name := range s.Labels() {
			labels[name] = Score(s.Mean(s.Plan.place(i, label)))
		}
		summary.Cells = append(summary.Cells, cell{s.Params(i), Score(s.Mean(i)), s.tallies[i].Count, labels})
	}
	if best := s.Best(); best >= 0 {
		summary.Best = &summary.Cells[best]
	}
	return json.Marshal(summary)
}

func (s *Sweep) records(yield func([]string) bool) {
	var headings []string
	for _, setting := range s.Plan.settings() {
		headings = append(headings, setting.String())
	}
	headings = append(headings, "mean_"+s.Plan.Metric.String(), "n")
	for _, name := range s.Labels() {
		headings = append(headings, "mean_"+s.Plan.Metric.String()+"_"+strings.ReplaceAll(name, " ", "_"))
	}
	more := yield(headings)
	for cell := 0; more && cell < s.Plan.cells(); cell++ {
		var numbers []float64
		for _, setting := range s.Plan.settings() {
			numbers = append(numbers, s.Params(cell).Get(setting))
		}
		numbers = append(numbers, s.Mean(cell), float64(s.tallies[cell].Count))
		for label := range s.Labels() {
			numbers = append(numbers, s.Mean(s.Plan.place(cell, label)))
		}
		more = yield(report.NumberCells(numbers...))
	}
}

// Save writes Files into a folder.
func (s *Sweep) Save(ctx context.Context, folder string, options ReportOptions) error {
	return s.Files(ctx, options).Save(ctx, folder, s.Kind)
}

// Files are the cells, the heat map, the record and a report, and a held-out evaluation in a folder of its own.
func (s *Sweep) Files(ctx context.Context, options ReportOptions) report.Bundle {
	files := report.Bundle{}
	files.AddJSON(report.SweepFile, s)
	files.AddCSV("sweep.csv", s.records)
	page := report.Page{Title: "Sweep", Paragraphs: append([]string{options.Note, s.Census(), s.Conclusion()}, s.failures...), Tables: []report.Table{s.table()}}
	page.Translated = s.Protocol.translates()
	page.Plots = []report.Picture{files.AddPlot("heat-map", s.Figure(segmenter.Params{}), s.Statement(), options.AllPlots)}
	if s.Tuning != nil {
		page.Plots = append(page.Plots, files.AddPlot("tuned", s.Tuning.Gain.Figure(), s.Tuning.String(), options.AllPlots))
	}
	files["sweep.html"] = page.Write
	if s.Tuning != nil {
		for name, content := range s.Tuning.Tuned.Files(ctx, options) {
			files[filepath.Join("held-out", name)] = content
		}
	}
	return files
}
