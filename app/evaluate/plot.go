package evaluate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"sonolens/app/outline"
	"sonolens/app/report"
	"sonolens/app/report/plots"
	"sonolens/segmenter"
)

// PlotKind is one way to draw an evaluation.
type PlotKind string

// The kinds.
const (
	ViolinPlot      PlotKind = "violins"
	HistogramPlot   PlotKind = "histograms"
	PairedPlot      PlotKind = "paired"
	BlandAltmanPlot PlotKind = "bland-altman"
)

// PlotKinds lists them all.
func PlotKinds() []PlotKind {
	return []PlotKind{ViolinPlot, HistogramPlot, PairedPlot, BlandAltmanPlot}
}

func (k PlotKind) String() string { return string(k) }

// Plot asks for one figure of an evaluation.
type Plot struct {
	Kind      PlotKind
	Reference Reference
	Metrics   []Metric             // Dice if there are none
	Methods   []outline.MethodName // all of the run's if there are none
	Label     string               // a name or a number; empty for all
}

// ofLabel is OfLabel for a label that the user names.
func (r *Result) ofLabel(label string) (*Result, error) {
	if label == "" {
		return r, nil
	}
	at := r.structures().index(label)
	if at < 0 {
		return nil, fmt.Errorf("the run has no scores of the label %q; it has %s", label, r.structures())
	}
	return r.OfLabel(r.Structures[at].Name), nil
}

// ofMethods is the result with only some of its methods, in their order.
func (r *Result) ofMethods(methods []outline.MethodName, reference Reference) (*Result, error) {
	scored := r.MethodsAgainst(reference)
	for _, method := range methods {
		if !slices.Contains(scored, method) {
			return nil, fmt.Errorf("the run has no scores of method %s against the %s; it has %v", method, reference.Title(), scored)
		}
	}
	part := &Result{Recipe: r.Recipe, Cases: r.Cases, label: r.label, openJob: r.openJob}
	if part.Protocol.Methods = methods; len(methods) == 0 {
		part.Protocol.Methods = scored
	}
	return part, nil
}

// Plot draws a panel for each metric, or for each method where a panel has only one.
func (r *Result) Plot(p Plot) (figure plots.Figure, err error) {
	if r, err = r.ofLabel(p.Label); err == nil {
		r, err = r.ofMethods(p.Methods, p.Reference)
	}
	if err != nil {
		return figure, err
	}
	if len(p.Metrics) == 0 {
		p.Metrics = []Metric{Dice}
	}
	methods := r.Protocol.Methods
	var each []plots.Figure
	for _, metric := range p.Metrics {
		switch {
		case metric.InMillimetres() && !slices.Contains(r.Metrics(), metric):
			return figure, fmt.Errorf("no case is calibrated, so there is no %s", metric)
		case p.Kind == ViolinPlot:
			each = append(each, r.Violins(p.Reference, metric))
		case p.Kind == HistogramPlot:
			figure.Panels = append(figure.Panels, r.Histograms(p.Reference, metric).Panels...)
		case p.Kind == PairedPlot && len(methods) < 2:
			return figure, errors.New("a paired plot takes two methods")
		case p.Kind == PairedPlot:
			each = append(each, Pair(r.Side(methods[0]), r.Side(methods[1]), p.Reference, metric).Figure())
		}
	}
	if p.Kind == BlandAltmanPlot {
		for _, method := range methods[:max(len(p.Methods), 1)] {
			each = append(each, r.BlandAltman(p.Reference, method))
		}
	}
	if each != nil {
		figure = plots.Together(each)
	}
	return figure, nil
}

// PlotSaved draws the evaluation in a folder, and gives words for its caption.
func PlotSaved(folder string, p Plot) (figure plots.Figure, caption string, err error) {
	r, err := loadResult(folder)
	if err != nil {
		return figure, "", err
	}
	figure, err = r.Plot(p)
	caption = fmt.Sprintf("%s%s %s Split %s: %d of %d cases scored.", r.Protocol, r.statingLabels(), r.sources(), r.Protocol.Split, len(r.With(Scored)), len(r.Cases))
	return figure, caption, err
}

// PlotSavedSweep draws the heat map of the sweep in a folder, and gives words for its caption.
func PlotSavedSweep(folder string) (figure plots.Figure, caption string, err error) {
	path := filepath.Join(folder, report.SweepFile)
	record, err := ReadRecord(path)
	if err != nil {
		return figure, "", err
	}
	var saved struct {
		Cells []struct {
			Mean float64
			N    int64
		}
	}
	content, err := os.ReadFile(path)
	if err = cmp.Or(err, json.Unmarshal(content, &saved)); err != nil {
		return figure, "", err
	} else if record.Plan == nil || record.Plan.validate(record.Protocol.Params) != nil || len(saved.Cells) != record.Plan.cells() {
		return figure, "", fmt.Errorf("%s is not the record of a sweep", path)
	}
	s := &Sweep{Recipe: record.Recipe}
	for _, cell := range saved.Cells {
		s.tallies = append(s.tallies, tally{int64(math.Round(cell.Mean * scoreUnits * float64(cell.N))), cell.N})
	}
	return s.Figure(segmenter.Params{}), s.method(), nil
}
