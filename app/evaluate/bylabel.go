package evaluate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"sonolens/app/report"
	"sonolens/app/report/plots"
	"sonolens/segmenter/metrics"
)

const meanOverLabels = "mean over labels"

// Labels names the structures that have scores of their own. There are none unless there are several.
func (r Recipe) Labels() (names []string) {
	if len(r.Structures) > 1 {
		for _, structure := range r.Structures {
			names = append(names, structure.Name)
		}
	}
	return names
}

// OfLabel is the result with one of its Labels' scores in place of the means. For any other name it is the result itself.
func (r *Result) OfLabel(name string) *Result {
	if !slices.Contains(r.Labels(), name) {
		return r
	}
	one := &Result{Recipe: r.Recipe, Cases: slices.Clone(r.Cases), openJob: r.openJob, label: name}
	for i, c := range r.Cases {
		one.Cases[i].Comparisons = nil
		for _, comparison := range c.Comparisons {
			if own := measuresOf(comparison.Labels, name); own != nil {
				comparison.Measures, comparison.Labels = *own, nil
				one.Cases[i].Comparisons = append(one.Cases[i].Comparisons, comparison)
			}
		}
	}
	return one
}

// byLabel is the result, and then that of each label.
func (r *Result) byLabel() []*Result {
	all := []*Result{r}
	for _, name := range r.Labels() {
		all = append(all, r.OfLabel(name))
	}
	return all
}

// titleOf names a metric, and what it is taken over.
func (r *Result) titleOf(metric Metric) string {
	switch {
	case r.label != "":
		return metric.Title() + " of " + r.label
	case len(r.Structures) == 1:
		return metric.Title() + " of " + r.Structures[0].Name
	case len(r.Structures) > 1:
		return metric.Title() + " (" + meanOverLabels + ")"
	}
	return metric.Title()
}

// LabelTable has no rows unless there are several labels.
func (r *Result) LabelTable() report.Table {
	table := report.Table{Title: "Each label, as the mean over its cases", Lines: [][]string{{"Label", "Method", "n", "Dice (95% interval)"}}}
	others := slices.DeleteFunc(r.Metrics(), func(m Metric) bool { return slices.Contains(paperMetrics(), m) })
	for _, metric := range others {
		table.Lines[0] = append(table.Lines[0], metric.Title())
	}
	for _, one := range r.byLabel()[1:] {
		all := class{cases: one.With(Scored)}
		for _, method := range r.Protocol.Methods {
			dice := all.estimate(Traced, method, Dice)
			cells := []string{one.label, method.Title(), strconv.Itoa(dice.N), report.Interval(dice, "%.3f")}
			for _, metric := range others {
				s := metrics.Summarize(all.scores(Traced, method, metric))
				if cells = append(cells, report.Rounded(s.Mean)); s.N < dice.N {
					cells[len(cells)-1] += fmt.Sprintf(" n=%d", s.N)
				}
			}
			table.Lines = append(table.Lines, cells)
		}
	}
	return table
}

// labelViolins shows one metric by label and method, and last the mean over the labels.
func (r *Result) labelViolins(reference Reference, metric Metric) plots.Violins {
	panel := plots.Violins{Title: metric.Title() + " against the " + reference.Title(), Max: metric.top()}
	for _, one := range append(r.byLabel()[1:], r) {
		all := class{cases: one.With(Scored)}
		count := countFunc(all.cases, func(c *Case) bool { return len(c.Comparisons) > 0 })
		panel.Groups = append(panel.Groups, fmt.Sprintf("%.16s\nn=%d", cmp.Or(one.label, "mean"), count))
		panel.Samples = append(panel.Samples, r.samples(all, reference, metric))
	}
	return panel
}
