package evaluate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"sonolens/app/outline"
	"sonolens/app/report"
	"sonolens/segmenter/metrics"
)

// class is the scored cases of one class, or of all together.
type class struct {
	name  string
	cases []*Case
}

const allClasses = "all"

// classes returns each class that has a scored case, and last of all every scored case.
func (r *Result) classes() []class {
	const unclassified = "no class"
	scored := r.With(Scored)
	byName := map[string][]*Case{}
	for _, c := range scored {
		name := cmp.Or(c.Class, unclassified)
		byName[name] = append(byName[name], c)
	}
	var classes []class
	if len(byName[unclassified]) < len(scored) {
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			classes = append(classes, class{name, byName[name]})
		}
	}
	return append(classes, class{allClasses, scored})
}

// shownClasses leaves out a lone class, which would only repeat all cases together.
func (r *Result) shownClasses() []class {
	classes := r.classes()
	if len(classes) == 2 {
		return classes[1:]
	}
	return classes
}

func (g class) scores(reference Reference, method outline.MethodName, metric Metric) []float64 {
	scores := make([]float64, len(g.cases))
	for i, c := range g.cases {
		scores[i] = c.Score(reference, method, metric)
	}
	return scores
}

func (g class) estimate(reference Reference, method outline.MethodName, metric Metric) metrics.Estimate {
	groups := make([]string, len(g.cases))
	for i, c := range g.cases {
		groups[i] = c.Group
	}
	return metrics.Bootstrap(g.scores(reference, method, metric), groups)
}

// Cell describes one method's scores in one class.
type Cell struct {
	Label     string             `json:"label,omitempty"`
	Reference Reference          `json:"reference"`
	Metric    Metric             `json:"metric"`
	Class     string             `json:"class"`
	Method    outline.MethodName `json:"method"`
	Cases     int                `json:"cases"`
	Summary   metrics.Summary    `json:"summary"`
	Estimate  metrics.Estimate   `json:"interval"`
}

// cells is all of Table 1 as numbers.
func (r *Result) cells() []Cell {
	r.tabulating.Do(func() {
		classes := r.classes()
		for _, reference := range References() {
			for _, metric := range r.Metrics() {
				for _, class := range classes {
					for _, method := range r.MethodsAgainst(reference) {
						summary, estimate := metrics.Summarize(class.scores(reference, method, metric)), class.estimate(reference, method, metric)
						r.tabulated = append(r.tabulated, Cell{r.label, reference, metric, class.name, method, len(class.cases), summary, estimate})
					}
				}
			}
		}
	})
	return r.tabulated
}

// labelCells is the same for each label.
func (r *Result) labelCells() (cells []Cell) {
	for _, one := range r.byLabel()[1:] {
		cells = append(cells, one.cells()...)
	}
	return cells
}

// Table1 gives some metrics against one reference, by class and method.
func (r *Result) Table1(reference Reference, shown []Metric) report.Table {
	headings := []string{"Metric", "Class", "n"}
	for _, method := range r.MethodsAgainst(reference) {
		headings = append(headings, method.Title())
	}
	table := report.Table{Title: fmt.Sprintf("Against the %s, as median (mean ± SD)", reference.Title()), Lines: [][]string{headings}}
	classes := r.shownClasses()
	for _, metric := range shown {
		for _, class := range classes {
			cells := []string{metric.Title(), class.name, strconv.Itoa(len(class.cases))}
			for _, method := range r.MethodsAgainst(reference) {
				s := metrics.Summarize(class.scores(reference, method, metric))
				cell := describeScores(s.Median, s.Mean, s.SD)
				if s.N < len(class.cases) {
					cell += fmt.Sprintf(" n=%d", s.N)
				}
				cells = append(cells, cell)
			}
			table.Lines = append(table.Lines, cells)
		}
	}
	return table
}

func describeScores(median, mean, sd float64) string {
	if math.IsNaN(median) {
		return report.Rounded(median)
	}
	return fmt.Sprintf("%s (%s ± %s)", report.Rounded(median), report.Rounded(mean), report.Rounded(sd))
}

// Tables are those that are printed and reported: the verdict, Table 1, the detections and the warnings.
func (r *Result) Tables() []report.Table {
	tables := []report.Table{r.Verdict(Traced, Dice), r.LabelTable(), r.Table1(Traced, r.Metrics())}
	for _, reference := range r.Protocol.references()[1:] {
		tables = append(tables, r.Table1(reference, paperMetrics()))
	}
	return append(tables, r.detectionTable(), r.trustTable())
}

// String prints the tables with the protocol.
func (r *Result) String() string { return report.Text(r) }
