package evaluate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"sonolens/segmenter/metrics"
)

// class is the scored cases of one class, or of all together.
type class struct {
	name  string
	cases []*Case
}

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
	return append(classes, class{"all", scored})
}

func (g class) scores(reference Reference, method Method, metric Metric) []float64 {
	scores := make([]float64, len(g.cases))
	for i, c := range g.cases {
		scores[i] = c.Score(reference, method, metric)
	}
	return scores
}

// Row is one line of Table 1.
type Row struct {
	Metric    Metric
	Class     string
	Cases     int
	Summaries []metrics.Summary // in the order of MethodsAgainst
}

// Table returns the half of Table 1 that is against one reference.
func (r *Result) Table(reference Reference) []Row {
	var rows []Row
	classes := r.classes()
	for _, metric := range Metrics() {
		for _, class := range classes {
			row := Row{Metric: metric, Class: class.name, Cases: len(class.cases)}
			for _, method := range r.MethodsAgainst(reference) {
				row.Summaries = append(row.Summaries, metrics.Summarize(class.scores(reference, method, metric)))
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// TableKey says how to read the cells of TableText.
const TableKey = "median (mean ± SD)"

// TableText returns Table as cells for people to read, under a row of headings.
func (r *Result) TableText(reference Reference) [][]string {
	headings := []string{"Metric", "Class", "n"}
	for _, method := range r.MethodsAgainst(reference) {
		headings = append(headings, method.Title())
	}
	lines := [][]string{headings}
	for _, row := range r.Table(reference) {
		cells := []string{row.Metric.Title(), row.Class, strconv.Itoa(row.Cases)}
		for _, s := range row.Summaries {
			cell := fmt.Sprintf("%s (%s ± %s)", Rounded(s.Median), Rounded(s.Mean), Rounded(s.SD))
			if s.N < row.Cases {
				cell += fmt.Sprintf(" n=%d", s.N)
			}
			cells = append(cells, cell)
		}
		lines = append(lines, cells)
	}
	return lines
}

// String prints Table 1 against both references, with the protocol.
func (r *Result) String() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, reference := range References() {
		_, _ = fmt.Fprintf(columns, "Against the %s: %s\n", reference.Title(), TableKey)
		for _, cells := range r.TableText(reference) {
			_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
		}
		_, _ = fmt.Fprintln(columns)
	}
	_ = columns.Flush() // a strings.Builder cannot fail
	return text.String() + r.Statement()
}
