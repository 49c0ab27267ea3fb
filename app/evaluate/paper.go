package evaluate

import (
	"slices"

	"sonolens/app/outline"
	"sonolens/app/report"
)

// paperTable is Table 1 of Barkat et al.: the median, mean and standard deviation for each of paperMetrics.
var paperTable = map[Reference]map[string][3][3]float64{
	Traced: {
		"benign":    {{0.85, 0.67, 0.36}, {0.56, 5.09, 11.23}, {0.74, 2.84, 5.21}},
		"malignant": {{0.58, 0.53, 0.30}, {4.13, 7.21, 10.29}, {9.25, 11.64, 8.79}},
		allClasses:  {{0.77, 0.62, 0.35}, {1.17, 5.76, 10.95}, {2.31, 5.56, 7.67}},
	},
	Resegmented: {
		"benign":    {{0.91, 0.70, 0.38}, {0.58, 4.22, 10.78}, {0.40, 2.11, 5.08}},
		"malignant": {{0.70, 0.60, 0.32}, {3.27, 7.21, 10.65}, {4.34, 6.12, 6.49}},
		allClasses:  {{0.83, 0.67, 0.36}, {0.73, 5.14, 10.79}, {0.71, 3.35, 5.83}},
	},
}

// besidePaper is Table1 with a first column for the paper's own figures, which are for BUSI.
func (r *Result) besidePaper(reference Reference) report.Table {
	const classColumn, paperColumn = 1, 3
	table := r.Table1(reference, paperMetrics())
	table.Lines[0] = slices.Insert(table.Lines[0], paperColumn, "Paper (BUSI)")
	rows := table.Lines[1:]
	for i, cells := range rows {
		cell := "–"
		if figures, ok := paperTable[reference][cells[classColumn]]; ok {
			f := figures[i/(len(rows)/len(figures))]
			cell = describeScores(f[0], f[1], f[2])
		}
		rows[i] = slices.Insert(cells, paperColumn, cell)
	}
	return table
}

// Markdown prints the paper's Table 1 beside this one, then the verdict and the detections, with the protocol.
func (r *Result) Markdown() string {
	if !r.Protocol.uses(outline.UsesSettings) { // the paper has only MorphGAC
		return report.Markdown(r)
	}
	tables := []report.Table{r.besidePaper(Traced), r.besidePaper(Resegmented), r.Verdict(Traced, Dice), r.LabelTable(), r.detectionTable(), r.trustTable()}
	return report.Join(tables, report.Table.Markdown, report.EscapeMarkdown(r.Statement()))
}
