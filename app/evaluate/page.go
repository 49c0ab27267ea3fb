package evaluate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app/outline"
	"sonolens/app/report"
	"sonolens/app/study"
)

// page is the report, whose plots it adds to files.
func (r *Result) page(ctx context.Context, files report.Bundle, options ReportOptions) report.Page {
	statement, methods := r.Statement(), r.Protocol.Methods
	page := report.Page{
		Title: "Evaluation", Paragraphs: []string{options.Note, r.describeStudy(), r.headline(), r.Warning()},
		Tables: r.Tables(), Appendix: []report.Table{r.flaggedTable(), r.unscoredTable(), r.caseTable()},
		Method: statement, Translated: r.Protocol.translates(),
	}
	if name := r.studyName(); name != "" {
		page.Title += " of " + name
	}
	page.Plots = []report.Picture{
		files.AddPlot("figure5", r.figure5(), "Each dot is a case. "+r.Census(), options.AllPlots),
		files.AddPlot("histogram", r.Histograms(Traced, Dice), "Each tick under the bars is a case.", options.AllPlots),
		files.AddPlot("bland-altman", r.BlandAltman(Traced, methods[0]), "The method's size minus the reference's, with the mean difference and 1.96 standard deviations around it.", options.AllPlots),
	}
	if len(methods) > 1 {
		paired := Pair(r.Side(methods[0]), r.Side(methods[1]), Traced, Dice)
		page.Plots = append(page.Plots, files.AddPlot("paired", paired.Figure(), paired.String(), options.AllPlots))
	}
	if !options.NoGallery {
		page.Gallery = r.gallery(ctx)
	}
	return page
}

// patients counts those that the study knows of.
func (r *Result) patients() int {
	known := map[string]bool{}
	for _, c := range r.openJob.Study.Cases {
		if c.Patient != "" {
			known[c.Patient] = true
		}
	}
	return len(known)
}

// studyName is that of its folder. It is empty unless that holds several patients, since it could otherwise be one's name.
func (r *Result) studyName() string {
	if r.patients() < 2 {
		return ""
	}
	return r.openJob.Study.Redact(study.Case{}, filepath.Base(r.openJob.Study.Root))
}

func (r *Result) describeStudy() string {
	text := fmt.Sprintf("The study has %d scans", len(r.openJob.cases)+r.openJob.otherSplits)
	if patients := r.patients(); patients > 1 {
		text += fmt.Sprintf(" of %d patients", patients)
	}
	if len(r.Structures) > 0 {
		text += ", scored for " + r.structures().String()
	}
	return text + ". " + r.Census()
}

// headline is the first method's result in words.
func (r *Result) headline() string {
	method := r.Protocol.Methods[0]
	dice := class{cases: r.With(Scored)}.estimate(Traced, method, Dice)
	if dice.N == 0 {
		return method.Title() + " has no score."
	}
	sentences := []string{fmt.Sprintf("%s: %s averages %s, with its 95%% interval, over %d cases.", method.Title(), r.titleOf(Dice), report.Interval(dice, "%.3f"), dice.N)}
	var labels []string
	for _, one := range r.byLabel()[1:] {
		labels = append(labels, report.Rounded(class{cases: one.With(Scored)}.estimate(Traced, method, Dice).Mean)+" for "+one.label)
	}
	if labels != nil {
		sentences = append(sentences, "It is "+strings.Join(labels, ", ")+".")
	}
	if len(r.Protocol.Methods) > 1 {
		sentences = append(sentences, Pair(r.Side(method), r.Side(r.Protocol.Methods[1]), Traced, Dice).String())
	}
	if method.Uses(outline.UsesClicks) {
		sentences = append(sentences, "Its clicks come from the reference, so this is not automatic segmentation.")
	}
	return strings.Join(sentences, " ")
}

// caseTable has every method's Dice, and the first one's by label and its HD95.
func (r *Result) caseTable() report.Table {
	first, distance := r.Protocol.Methods[0], HD95Millimetres
	if slices.Contains(r.Metrics(), HD95Pixels) {
		distance = HD95Pixels
	}
	headings, classified := []string{"Case"}, len(r.shownClasses()) > 1
	if classified {
		headings = append(headings, "Class")
	}
	headings = append(headings, "Dice")
	for _, label := range r.Labels() {
		headings = append(headings, "Dice of "+label)
	}
	headings = append(headings, distance.Title())
	for _, method := range r.Protocol.Methods[1:] {
		headings = append(headings, method.Title()+": Dice")
	}
	table := report.Table{Title: "Cases, worst first: " + first.Title(), Lines: [][]string{headings}}
	labels := r.byLabel()
	places := map[*Case]int{}
	for i := range r.Cases {
		places[&r.Cases[i]] = i
	}
	for _, c := range r.WorstFirst(Traced, first, Dice)[:len(r.With(Scored))] {
		cells := []string{c.Name}
		if classified {
			cells = append(cells, c.Class)
		}
		for _, one := range labels {
			cells = append(cells, report.Rounded(one.Cases[places[c]].Score(Traced, first, Dice)))
		}
		cells = append(cells, report.Rounded(c.Score(Traced, first, distance)))
		for _, method := range r.Protocol.Methods[1:] {
			cells = append(cells, report.Rounded(c.Score(Traced, method, Dice)))
		}
		table.Lines = append(table.Lines, cells)
	}
	return table
}

func (r *Result) unscoredTable() report.Table {
	table := report.Table{Title: "Cases that could not be scored", Lines: [][]string{{"Case", "Status", "Note"}}}
	for _, c := range slices.Concat(r.With(Failed), r.With(NoMask)) {
		table.Lines = append(table.Lines, []string{c.Name, string(c.Status), c.Note})
	}
	return table
}
