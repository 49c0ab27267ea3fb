package evaluate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"

	"sonolens/app/outline"
	"sonolens/app/output"
	"sonolens/app/report"
	"sonolens/app/report/plots"
	"sonolens/segmenter/metrics"
)

// methods begins with the tracings.
func (r *Repeatability) methods() []outline.MethodName {
	return append([]outline.MethodName{tracer}, r.Protocol.Methods...)
}

func (r *Repeatability) sameView() []Twins {
	return slices.DeleteFunc(slices.Clone(r.Twins), func(t Twins) bool { return t.Dice == nil })
}

func (t Twins) dice(method outline.MethodName) float64 {
	if dice, ok := t.Dice[method]; ok {
		return float64(dice)
	}
	return math.NaN()
}

// agreement is one method's, over the pairs that show the same view.
type agreement struct {
	Method   outline.MethodName `json:"method"`
	Summary  metrics.Summary    `json:"summary"`
	Estimate metrics.Estimate   `json:"interval"`
	// Difference is the method's Dice minus the tracings'.
	Difference metrics.Estimate `json:"difference"`
	P          Score            `json:"p"`
}

func (r *Repeatability) agreements() (agreements []agreement) {
	twins := r.sameView()
	for _, method := range r.methods() {
		var scores, differences []float64
		var groups []string
		for _, t := range twins {
			scores, differences, groups = append(scores, t.dice(method)), append(differences, t.dice(method)-t.dice(tracer)), append(groups, t.Group)
		}
		agreements = append(agreements, agreement{
			method, metrics.Summarize(scores), metrics.Bootstrap(scores, groups),
			metrics.Bootstrap(differences, groups), Score(metrics.PairedP(differences, groups)),
		})
	}
	return agreements
}

func (r *Repeatability) table() report.Table {
	table := report.Table{
		Title: "Dice between the masks of two scans that show the same view, with 95% intervals",
		Lines: [][]string{{"Masks", "Pairs", "Groups", "Median (quartiles)", "Mean", "Minus the traced masks", "Paired p"}},
	}
	for _, a := range r.agreements() {
		cells := []string{
			seriesOf(a.Method).Name, strconv.Itoa(a.Estimate.N), strconv.Itoa(a.Estimate.Groups),
			fmt.Sprintf("%s (%s to %s)", report.Rounded(a.Summary.Median), report.Rounded(a.Summary.Q1), report.Rounded(a.Summary.Q3)),
			report.Interval(a.Estimate, "%.2f"), "", "",
		}
		if a.Method != tracer {
			cells[5], cells[6] = report.Interval(a.Difference, "%+.2f"), report.PValue(float64(a.P))
		}
		table.Lines = append(table.Lines, cells)
	}
	return table
}

// Statement is the protocol, the models and the count of pairs in one paragraph.
func (r *Repeatability) Statement() string {
	text := fmt.Sprintf("%s %s Split %s: %d of %d pairs of scans with lesions within a group show the same view (correlation %v or more, once shifted).",
		r.Protocol, r.sources(), r.Protocol.Split, len(r.sameView()), len(r.Twins), leastCorrelation)
	if len(r.failures) > 0 {
		text += fmt.Sprintf(" %d cases failed.", len(r.failures))
	}
	return text
}

// String prints the table with the protocol.
func (r *Repeatability) String() string {
	return report.Join([]report.Table{r.table()}, report.Table.String, r.Statement())
}

// Markdown is String for a document.
func (r *Repeatability) Markdown() string {
	return report.Join([]report.Table{r.table()}, report.Table.Markdown, report.EscapeMarkdown(r.Statement()))
}

// MarshalJSON writes the record and the table.
func (r *Repeatability) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Record
		Pairs      int         `json:"pairs"`
		SameView   int         `json:"same_view"`
		Failures   []string    `json:"failures,omitempty"`
		Agreements []agreement `json:"agreement"`
	}{r.Record(), len(r.Twins), len(r.sameView()), r.failures, r.agreements()})
}

func (r *Repeatability) figure() plots.Figure {
	twins := r.sameView()
	panel := plots.Violins{Title: "Dice between two scans of the same view", Max: 1}
	for _, method := range r.methods() {
		sample := plots.Sample{Series: seriesOf(method)}
		for _, t := range twins {
			sample.Points = append(sample.Points, plots.Point{Y: t.dice(method)})
		}
		panel.Groups, panel.Samples = append(panel.Groups, sample.Name), append(panel.Samples, []plots.Sample{sample})
	}
	return plots.Figure{Panels: [][]plots.Panel{{panel}}}
}

func (r *Repeatability) records(yield func([]string) bool) {
	headings := []string{"first", "second", "shift_x", "shift_y", "correlation"}
	for _, method := range r.methods() {
		headings = append(headings, method.String()+"_dice")
	}
	more := yield(headings)
	for _, t := range r.Twins {
		numbers := []float64{float64(t.Shift.X), float64(t.Shift.Y), t.Correlation}
		for _, method := range r.methods() {
			numbers = append(numbers, t.dice(method))
		}
		more = more && yield(append([]string{output.Cell(t.First), output.Cell(t.Second)}, report.NumberCells(numbers...)...))
	}
}

// gallery shows the pairs whose tracings agree least, and the median one.
func (r *Repeatability) gallery(ctx context.Context) (rows []report.GalleryRow) {
	twins := slices.DeleteFunc(r.sameView(), func(t Twins) bool { return math.IsNaN(t.dice(tracer)) })
	slices.SortStableFunc(twins, func(a, b Twins) int { return cmp.Compare(a.dice(tracer), b.dice(tracer)) })
	for i, t := range twins {
		if i == 0 || i == len(twins)/4 || i == len(twins)/2 {
			for _, index := range t.indices {
				rows = append(rows, r.openJob.galleryRow(ctx, fmt.Sprintf("Tracings that agree by Dice %.2f", t.dice(tracer)), index))
			}
		}
	}
	return rows
}

// Save writes Files into a folder.
func (r *Repeatability) Save(ctx context.Context, folder string, options ReportOptions) error {
	return r.Files(ctx, options).Save(ctx, folder, r.Kind)
}

// Files are the pairs, the plot, the record and a report.
func (r *Repeatability) Files(ctx context.Context, options ReportOptions) report.Bundle {
	files := report.Bundle{}
	files.AddJSON(report.RepeatabilityFile, r)
	files.AddCSV("pairs.csv", r.records)
	page := report.Page{Title: "Repeatability", Paragraphs: append([]string{options.Note, r.Statement()}, r.failures...), Tables: []report.Table{r.table()}}
	page.Translated = r.Protocol.translates()
	page.Plots = []report.Picture{files.AddPlot("repeatability", r.figure(), r.Statement(), options.AllPlots)}
	if !options.NoGallery {
		page.Gallery = r.gallery(ctx)
	}
	files["repeatability.html"] = page.Write
	return files
}
