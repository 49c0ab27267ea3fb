package ui

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/annotation"
	"sonolens/app/session"
	"sonolens/ui/control"
)

// A page is one tab of the panel. Each widget that shows the session adds a function to updates.
type page struct {
	session *session.Session
	title   string
	box     *fyne.Container
	tools   []*session.Tool // the first is taken up when the page is chosen
	updates []func(session.Change)
}

func newPage(s *session.Session, title string) *page {
	return &page{session: s, title: title, box: container.NewVBox()}
}

func (p *page) add(objects ...fyne.CanvasObject) { p.box.Objects = append(p.box.Objects, objects...) }

func (p *page) onChange(update func()) {
	p.updates = append(p.updates, func(session.Change) { update() })
}

// addWhen adds an object that is there only while a condition holds.
func (p *page) addWhen(condition func() bool, object fyne.CanvasObject) {
	p.add(object)
	p.onChange(func() { control.SetVisible(p.box, object, condition()) })
}

func heading(text string) *widget.Label {
	return &widget.Label{Text: text, Importance: widget.LowImportance, SizeName: theme.SizeNameCaptionText}
}

func (p *page) addTools(tools ...*session.Tool) {
	grid := container.NewGridWithColumns(3)
	for _, tool := range tools {
		button := widget.NewButton(tool.Name, func() { p.session.SetTool(tool) })
		grid.Add(button)
		p.onChange(func() {
			if chosen := p.session.Tool() == tool; chosen != (button.Importance == widget.HighImportance) {
				if button.Importance = widget.MediumImportance; chosen {
					button.Importance = widget.HighImportance
				}
				button.Refresh()
			}
		})
	}
	p.tools = append(p.tools, tools...)
	p.add(grid)
}

func (p *page) brushSize() fyne.CanvasObject {
	scale := control.Scale{Low: 0.5, High: session.MaxBrushRadius, Step: 0.5, Logarithmic: true}
	size := control.NewNumber("Radius", scale, p.session.SetBrushRadius)
	p.onChange(func() { size.Display(p.session.BrushRadius()) })
	return size.Content
}

func buttonRow(buttons ...fyne.CanvasObject) *fyne.Container {
	return container.NewGridWithColumns(len(buttons), buttons...)
}

// panel is the controls to the right of the pictures, over the figures that they change.
type panel struct {
	session *session.Session
	content fyne.CanvasObject
	tabs    *container.AppTabs
	pages   []*page
	tool    *session.Tool // the last seen in hand
	contour *contourPage

	dice, centre, area, subject, lesions *widget.Label
}

func newPanel(s *session.Session, parent fyne.Window, askLabel func(annotation.Label)) *panel {
	p := &panel{session: s, tabs: container.NewAppTabs(), tool: s.Tool(), contour: newContourPage(s, parent)}
	p.pages = []*page{p.contour.page, newCorrectPage(s, askLabel), newMeasurePage(s, parent), newReviewPage(s)}
	for _, page := range p.pages {
		// Append would refresh all the pages so far.
		p.tabs.Items = append(p.tabs.Items, container.NewTabItem(page.title, container.NewVScroll(container.NewPadded(page.box))))
	}
	p.tabs.OnSelected = func(*container.TabItem) {
		page := p.pages[p.tabs.SelectedIndex()]
		if len(page.tools) > 0 && p.pageOf(s.Tool()) != p.tabs.SelectedIndex() {
			s.SetTool(page.tools[0])
		}
		p.refresh(session.CaseChanged)
	}
	p.content = container.NewBorder(nil, p.buildFigures(), nil, nil, p.tabs)
	return p
}

func (p *panel) buildFigures() fyne.CanvasObject {
	figure := func(caption string, value **widget.Label) fyne.CanvasObject {
		*value = &widget.Label{Alignment: fyne.TextAlignCenter, SizeName: theme.SizeNameSubHeadingText, Truncation: fyne.TextTruncateClip}
		return tight(*value, &widget.Label{Text: caption, Alignment: fyne.TextAlignCenter, Importance: widget.LowImportance, SizeName: theme.SizeNameCaptionText})
	}
	p.subject, p.lesions = control.NewLine(), control.NewLine()
	p.subject.Importance, p.subject.SizeName, p.lesions.SizeName = widget.LowImportance, theme.SizeNameCaptionText, theme.SizeNameCaptionText
	return container.NewVBox(widget.NewSeparator(), tight(p.subject,
		buttonRow(figure("Dice", &p.dice), figure("Centre error", &p.centre), figure("Area index", &p.area))), p.lesions)
}

func (p *panel) pageOf(tool *session.Tool) int {
	return slices.IndexFunc(p.pages, func(page *page) bool { return slices.Contains(page.tools, tool) })
}

func (p *panel) refresh(change session.Change) {
	if tool := p.session.Tool(); tool != p.tool {
		p.tool = tool
		p.tabs.SelectIndex(p.pageOf(tool))
	}
	for _, update := range p.pages[p.tabs.SelectedIndex()].updates {
		update(change)
	}
	p.refreshFigures()
}

func (p *panel) refreshFigures() {
	s := p.session
	scores, hasReference := s.Scores()
	subject := "The mask against the reference"
	switch {
	case s.Input() == nil:
		subject = ""
	case !hasReference:
		subject = "No reference mask came with this scan"
	case s.Preview() != nil:
		subject = "The contour against the reference"
	case s.Origin() == annotation.Supplied:
		subject, hasReference = "The yellow outline is the reference", false
	}
	show := func(label *widget.Label, format string, value float64) {
		if !hasReference || math.IsNaN(value) {
			control.SetText(label, "–")
		} else {
			control.SetText(label, fmt.Sprintf(format, value))
		}
	}
	control.SetText(p.subject, subject)
	show(p.dice, "%.3f", scores.Dice)
	show(p.centre, "%.2f%%", scores.CenterErrorPct)
	show(p.area, "%.2f%%", scores.AreaIndexPct)

	const lines = 2 // always as many, so that the panel holds still
	text := make([]string, lines)
	lesions, count := s.Lesions(lines)
	for i, lesion := range lesions {
		text[i] = lesion.String()
	}
	if count > lines {
		text[lines-1] = fmt.Sprintf("and %d smaller lesions", count-lines+1)
	}
	control.SetText(p.lesions, strings.Join(text, "\n"))
}

// tight stacks labels without their padding between them.
func tight(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(-11), objects...)
}
