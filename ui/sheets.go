package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/report/overview"
	"sonolens/ui/control"
)

// shownMessages is how many of the log's latest a sheet lays out; Copy takes them all.
const shownMessages = 200

func (w *window) showLog() {
	var lines []string
	for _, entry := range slices.Backward(w.session.Log()) {
		kind := map[bool]string{true: "Warning: "}[entry.Warning]
		lines = append(lines, entry.Time.Format(time.TimeOnly)+"  "+kind+entry.Text)
	}
	text := control.NewParagraph(strings.Join(lines[:min(len(lines), shownMessages)], "\n"))
	if len(lines) == 0 {
		text.Text = "There has been no message yet."
	}
	all := widget.NewButton(fmt.Sprintf("Copy all %d", len(lines)), func() { w.app.Clipboard().SetContent(strings.Join(lines, "\n")) })
	w.showSheet("Messages, the latest first", container.NewBorder(container.NewHBox(all), nil, nil, nil, container.NewVScroll(text)))
}

// searchable is a table of lines, the headings first, under a field that searches them.
func searchable(lines [][]string) fyne.CanvasObject {
	table, search := control.NewTable(), control.NewEntry("Search")
	search.OnChanged = func(text string) {
		table.Display(append(lines[:1:1], slices.DeleteFunc(slices.Clone(lines[1:]), func(cells []string) bool {
			return !strings.Contains(strings.ToLower(strings.Join(cells, " ")), strings.ToLower(strings.TrimSpace(text)))
		})...))
		table.ScrollToTop()
	}
	table.Display(lines)
	return container.NewBorder(search, nil, nil, nil, table)
}

// showStudy is the study command's view, with a tab for each table.
func (w *window) showStudy() {
	w.session.DescribeStudy(func(found *overview.Overview) {
		tabs := container.NewAppTabs()
		statement, _, _ := strings.Cut(found.Statement(), "\n")
		if len(found.Problems) > 0 {
			problems := control.NewParagraph(strings.Join(found.Problems[:min(len(found.Problems), shownMessages)], "\n"))
			problems.Importance = widget.WarningImportance
			tabs.Append(container.NewTabItem(fmt.Sprintf("Problems (%d)", len(found.Problems)), container.NewVScroll(problems)))
		}
		for _, table := range found.Tables() {
			if len(table.Lines) > 1 {
				tabs.Append(container.NewTabItem(fmt.Sprintf("%s (%d)", table.Title, len(table.Lines)-1), searchable(table.Lines)))
			}
		}
		w.showSheet("What this study holds", container.NewBorder(control.NewParagraph(statement), nil, nil, nil, tabs))
	})
}

func (w *window) showHeader() {
	s := w.session
	if s.Source() == nil {
		s.Say("Open a scan first")
		return
	}
	source, private := s.Source(), s.Private()
	w.host.Workers.Go(func(context.Context) func() {
		elements, err := source.Header(private)
		return func() {
			s.Warn(err)
			lines := [][]string{{"Tag", "Name", "Value"}}
			for _, element := range elements {
				lines = append(lines, []string{element.Tag, element.Name, element.Value})
			}
			w.showSheet("Header", searchable(lines))
		}
	})
}
