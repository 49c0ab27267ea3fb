package evaluation

import (
	"cmp"
	"slices"
	"strings"

	"sonolens/app/evaluate"
	"sonolens/app/outline"
	"sonolens/app/report"
	"sonolens/app/report/plots"
)

// maxNameLength is how many characters of a case's name its column has room for.
const maxNameLength = 26

// plotKind is one way to look at the scores.
type plotKind string

const (
	violins     plotKind = "Violins"
	histograms  plotKind = "Histograms"
	paired      plotKind = "Case by case"
	blandAltman plotKind = "Bland–Altman"
	byClass     plotKind = "Table by class"
	byLabel     plotKind = "Table by label"
)

const keptLabel = "Kept run"

// viewOptions are how the user wants a result shown.
type viewOptions struct {
	kind      plotKind
	metric    evaluate.Metric
	reference evaluate.Reference
	label     string // one of the result's, or empty for their mean
	versus    string // the label of the side that the first method is plotted against
	// The column that the cases are sorted by: 0 for their names, and then each method's scores.
	column   int
	reversed bool
}

// sheet is a result made ready to show, off the UI goroutine.
type sheet struct {
	viewOptions                  // as far as the result allows
	result      *evaluate.Result // of the label
	kinds       []plotKind
	labels      []string
	metrics     []evaluate.Metric
	others      []string // the labels that versus can have

	figure         *plots.Figure // nil for a table
	table, verdict [][]string
	cases          []*evaluate.Case
	caseLines      [][]string
	remarks        string
}

// newSheet takes kept, which may be nil, for a further side.
func newSheet(result, kept *evaluate.Result, wanted viewOptions) *sheet {
	s := &sheet{viewOptions: wanted, metrics: result.Metrics(), remarks: result.Census(), labels: result.Labels()}
	if s.kinds = []plotKind{violins, histograms, paired, blandAltman, byClass}; len(s.labels) > 0 {
		s.kinds = append(s.kinds, byLabel)
	}
	if !slices.Contains(s.kinds, s.kind) {
		s.kind = violins
	}
	if !slices.Contains(s.labels, s.label) {
		s.label = ""
	}
	whole := result
	result = whole.OfLabel(s.label)
	s.result = result
	if !slices.Contains(s.metrics, s.metric) {
		s.metric = evaluate.Dice
	}
	methods := result.MethodsAgainst(s.reference)
	var further []evaluate.Side
	if kept != nil && (s.label == "" || slices.Contains(kept.Labels(), s.label)) {
		kept = kept.OfLabel(s.label)
		further = []evaluate.Side{{Label: keptLabel, Method: kept.MethodsAgainst(s.reference)[0], Result: kept}}
		if differences := evaluate.Differences(result.Side(methods[0]), further[0], s.reference); len(differences) > 0 {
			s.remarks += " This run and the kept one have " + strings.Join(differences, "; ") + "."
		}
	}
	s.verdict = result.Verdict(s.reference, s.metric, further...).Lines
	for _, detection := range result.Detections() {
		s.remarks += " " + detection.String()
	}
	if summary := result.Trust(); summary != nil {
		s.remarks += " Trust: " + summary.String()
	}

	switch s.kind {
	case violins:
		s.figure = new(result.Violins(s.reference, s.metric))
	case histograms:
		s.figure = new(result.Histograms(s.reference, s.metric))
	case paired:
		s.figure = new(evaluate.Pair(result.Side(methods[0]), s.chooseSide(result, further), s.reference, s.metric).Figure())
	case blandAltman:
		s.figure = new(result.BlandAltman(s.reference, methods[0]))
	case byClass:
		s.table = result.Table1(s.reference, s.metrics).Lines
	case byLabel:
		s.table = whole.LabelTable().Lines
	}
	s.listCases(result, methods)
	return s
}

func (s *sheet) chooseSide(result *evaluate.Result, sides []evaluate.Side) evaluate.Side {
	methods := result.MethodsAgainst(s.reference)
	for _, method := range methods[min(1, len(methods)-1):] {
		sides = append(sides, result.Side(method))
	}
	for _, side := range sides {
		s.others = append(s.others, side.Label)
	}
	side := sides[max(slices.Index(s.others, s.versus), 0)]
	s.versus = side.Label
	return side
}

func (s *sheet) listCases(result *evaluate.Result, methods []outline.MethodName) {
	if s.column > len(methods) {
		s.column = 1
	}
	s.cases = result.WorstFirst(s.reference, methods[max(s.column-1, 0)], s.metric)
	sorted := s.cases[:len(result.With(evaluate.Scored))]
	if s.column == 0 {
		sorted = s.cases
		slices.SortFunc(sorted, func(a, b *evaluate.Case) int { return cmp.Compare(a.Index, b.Index) })
	}
	arrow := " ↓"
	if s.reversed {
		slices.Reverse(sorted)
		arrow = " ↑"
	}

	headings := []string{"case"}
	for _, method := range methods {
		headings = append(headings, method.String())
	}
	headings[s.column] += arrow
	s.caseLines = [][]string{append(headings, "")}
	for _, c := range s.cases {
		cells := []string{shortened(c.Name)}
		for _, method := range methods {
			cells = append(cells, report.Rounded(c.Score(s.reference, method, s.metric)))
		}
		if c.Status != evaluate.Scored {
			cells[1] = string(c.Status)
		}
		s.caseLines = append(s.caseLines, append(cells, strings.Join(strings.Fields(c.Note), " ")))
	}
}

// shortened keeps the end of a long name, which is where cases differ.
func shortened(name string) string {
	letters := []rune(name)
	if len(letters) <= maxNameLength {
		return name
	}
	end := string(letters[len(letters)-maxNameLength+1:])
	return "…" + end[max(strings.Index(end, "/"), 0):]
}
