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

// showTable shows lines, the headings first, under a field that searches them.
func (w *window) showTable(title string, lines [][]string, above ...fyne.CanvasObject) {
	table, search := control.NewTable(), control.NewEntry("Search")
	search.OnChanged = func(text string) {
		table.Display(append(lines[:1:1], slices.DeleteFunc(slices.Clone(lines[1:]), func(cells []string) bool {
			return !strings.Contains(strings.ToLower(strings.Join(cells, " ")), strings.ToLower(strings.TrimSpace(text)))
		})...))
		table.ScrollToTop()
	}
	table.Display(lines)
	w.showSheet(title, container.NewBorder(container.NewVBox(append(above, search)...), nil, nil, nil, table))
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
			w.showTable("Header", lines)
		}
	})
}
