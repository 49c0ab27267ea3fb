package workspace

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/report"
	"sonolens/app/report/plots"
	"sonolens/ui/control"
)

// AskToSavePlot asks for a file and a size, with any more of the caller's rows. It then saves what figure gives,
// and has the task say how that went.
func (h Host) AskToSavePlot(task *Task, suggestion string, figure func() (plots.Figure, error), more ...*widget.FormItem) {
	name, width, height, dpi := control.NewEntry(""), control.NewEntry("By its panels"), control.NewEntry("By its panels"), control.NewEntry("")
	name.SetText(suggestion + ".pdf")
	dpi.SetText(strconv.Itoa(plots.PrintDPI))
	folder, folderItem := h.FolderField(h.StartFolder())
	items := []*widget.FormItem{
		{Text: "Name", Widget: name, HintText: "Ending in .pdf, .svg or .png"}, folderItem,
		{Text: "Width [mm]", Widget: width}, {Text: "Height [mm]", Widget: height}, {Text: "DPI of a PNG", Widget: dpi},
	}
	h.AskForm("Save the plot", "Save", name, append(items, more...), func() {
		path, page := strings.TrimSpace(name.Text), plots.Page{Width: numberIn(width), Height: numberIn(height)}
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder.Text, path)
		}
		if math.IsNaN(page.Width + page.Height + numberIn(dpi)) {
			task.Failed(errors.New("the width, the height and the DPI must be numbers"))
			return
		}
		page.DPI = int(numberIn(dpi))
		drawn, err := figure()
		if task.Failed(cmp.Or(err, report.CheckPlot(path, page))) {
			return
		}
		save := func(confirmed bool) {
			if confirmed {
				h.savePlot(task, path, page, drawn)
			}
		}
		if _, err := os.Stat(path); err == nil {
			dialog.ShowConfirm("Replace the file?", filepath.Base(path)+" exists already.", save, h.Window)
		} else {
			save(true)
		}
	})
}

func (h Host) savePlot(task *Task, path string, page plots.Page, figure plots.Figure) {
	h.Workers.Go(func(context.Context) func() {
		err := report.SavePlot(path, figure, page)
		return func() {
			if !task.Failed(err) {
				task.Say(widget.SuccessImportance, "Saved "+path)
			}
		}
	})
}

// numberIn is 0 for an empty entry, and NaN for one that holds no number.
func numberIn(entry *control.Entry) float64 {
	if number, ok := control.ParseNumber(entry.Text); ok {
		return number
	} else if strings.TrimSpace(entry.Text) == "" {
		return 0
	}
	return math.NaN()
}
