package ui

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"sonolens/app"
	"sonolens/ui/control"
)

// showSheet shows something long over most of the window.
func (w *window) showSheet(title string, content fyne.CanvasObject) {
	sheet := dialog.NewCustom(title, "Close", content, w.Window)
	sheet.Resize(fyne.NewSize(min(w.Canvas().Size().Width*0.92, 1180), w.Canvas().Size().Height*0.94))
	w.takeKeys(sheet)
	sheet.Show()
}

// keySheet lists the keys of each menu, and then what the mouse does.
func (w *window) keySheet() (headings []string, rows map[string][][2]string) {
	rows = map[string][][2]string{}
	for _, c := range w.commands {
		if len(c.keys) == 0 || c.unlisted {
			continue
		}
		if rows[c.menu] == nil {
			headings = append(headings, c.menu)
		}
		rows[c.menu] = append(rows[c.menu], [2]string{strings.Join(c.keys[:min(len(c.keys), 2)], ", "), c.title})
	}
	rows[toolsMenu] = append(rows[toolsMenu], [2]string{"1 to 9", "Choose a label"}, [2]string{"Shift+1 to 9", "Relabel the selected lesion"})
	rows["Mouse"] = [][2]string{
		{"Wheel", "Zoom"}, {"Middle button", "Pan"}, {"Space, held", "Pan with the left button"},
		{"Right button", "Subtract or remove"}, {"Shift, held", "The left button subtracts"},
	}
	return append(headings, "Mouse"), rows
}

func (w *window) showKeys() {
	const columns = 3
	headings, rows := w.keySheet()
	sheet := container.NewGridWithColumns(columns)
	var heights [columns]int
	for range columns {
		sheet.Add(container.NewVBox())
	}
	for _, title := range headings {
		var keys, titles []string
		for _, row := range rows[title] {
			keys, titles = append(keys, row[0]), append(titles, row[1])
		}
		shortest := 0
		for i, height := range heights {
			if height < heights[shortest] {
				shortest = i
			}
		}
		heights[shortest] += len(keys) + 2
		keyColumn := &widget.Label{Text: strings.Join(keys, "\n"), Importance: widget.HighImportance}
		sheet.Objects[shortest].(*fyne.Container).Add(tight(heading(title),
			container.New(layout.NewFormLayout(), control.Width(136, keyColumn), widget.NewLabel(strings.Join(titles, "\n")))))
	}
	w.showSheet("Keys and mouse", container.NewScroll(sheet))
}

func (w *window) showAbout() {
	text := "Sonolens " + app.Version + " translates, outlines and measures ultrasound scans.\n\n" +
		"It is for research, not for diagnosis. A translation is made by a network, which can paint a lesion " +
		"where there is none and leave out one that is there."
	w.showDialog(dialog.NewCustom("About Sonolens", "Close", control.NewParagraph(text), w.Window))
}
