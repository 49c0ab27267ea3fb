package evaluation

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/evaluate"
	"sonolens/app/plots"
)

// maxNameLength is how many characters of a case's name its column has room for.
const maxNameLength = 32

// report is a result made ready to show, off the UI goroutine.
type report struct {
	*evaluate.Result
	pages []page // one for each reference
}

type page struct {
	figure    plots.Figure
	table     [][]string
	cases     []*evaluate.Case
	caseTable [][]string
}

func newReport(result *evaluate.Result) *report {
	r := &report{Result: result}
	for _, reference := range evaluate.References() {
		p := page{figure: result.Figure(reference), table: result.TableText(reference), cases: result.WorstFirst(reference)}
		p.caseTable = caseTable(p.cases, reference, result.MethodsAgainst(reference))
		r.pages = append(r.pages, p)
	}
	return r
}

func caseTable(cases []*evaluate.Case, reference evaluate.Reference, methods []evaluate.Method) [][]string {
	headings := []string{"Case"}
	for _, method := range methods {
		headings = append(headings, method.String())
	}
	lines := [][]string{append(headings, "")}
	for _, c := range cases {
		cells := []string{shortened(c.Name)}
		for _, method := range methods {
			cells = append(cells, evaluate.Rounded(c.Score(reference, method, evaluate.Dice)))
		}
		remark := c.Note
		if remark == "" && c.Status != evaluate.Scored {
			remark = string(c.Status)
		}
		lines = append(lines, append(cells, remark))
	}
	return lines
}

// shortened keeps the end of a long name, which is where cases differ.
func shortened(name string) string {
	if letters := []rune(name); len(letters) > maxNameLength {
		return "…" + string(letters[len(letters)-maxNameLength+1:])
	}
	return name
}

// results shows a report against one reference at a time.
type results struct {
	report *report // nil if there is none

	against      *widget.Select
	warning      *widget.Label
	violins      *figureView
	table, cases *textTable
	content      fyne.CanvasObject
}

func newResults(background *background, openCase func(index int)) *results {
	r := &results{violins: newFigureView(background), table: newTextTable(nil)}
	r.cases = newTextTable(func(row int) { openCase(r.page().cases[row].Index) })
	r.warning = &widget.Label{Importance: widget.WarningImportance, Wrapping: fyne.TextWrapWord}

	var choices []string
	for _, reference := range evaluate.References() {
		choices = append(choices, "Against the "+reference.Title())
	}
	r.against = widget.NewSelect(choices, func(string) { r.show(r.report) })
	r.against.Selected, r.against.PlaceHolder = choices[evaluate.Traced], choices[evaluate.Resegmented] // the longer sets its width

	tables := container.NewHSplit(
		titled("Table 1: "+evaluate.TableKey, r.table),
		titled("Dice by case, worst first; click to open", r.cases))
	tables.Offset = 0.58
	panes := container.NewVSplit(r.violins.raster, tables)
	panes.Offset = 0.52
	r.content = container.NewBorder(r.warning, nil, nil, nil, panes)
	return r
}

func titled(title string, table *textTable) fyne.CanvasObject {
	return container.NewBorder(&widget.Label{Text: title, SizeName: theme.SizeNameCaptionText}, nil, nil, nil, table)
}

func (r *results) page() *page { return &r.report.pages[r.against.SelectedIndex()] }

func (r *results) show(report *report) {
	if r.report = report; report == nil {
		return
	}
	r.warning.SetText(report.Warning())
	setVisible(r.warning, r.warning.Text != "")
	page := r.page()
	r.violins.show(&page.figure)
	r.table.show(page.table)
	r.cases.show(page.caseTable)
}
