package realism

import (
	"context"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/realism/distance"
	"sonolens/app/report/plots"
	"sonolens/inference"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

type distancePage struct {
	page
	w              *Workspace
	task           *workspace.Task
	report         *reportView
	network, scale *control.Entry
	figure         *control.Figure
	examples       *fyne.Container
}

func newDistancePage(w *Workspace) *distancePage {
	p := &distancePage{w: w, report: newReportView(), network: control.NewEntry("None: radiomic features"), scale: control.NewEntry("-1,1")}
	p.figure = control.NewFigure(w.host.Workers, nil)
	p.task = w.newTask("Measure", "Name a real set and some synthetic ones on the right, and measure how far apart they lie.", p.prepare)
	p.page = page{
		title:   "Distances",
		results: container.NewBorder(p.task.Content, nil, nil, nil, p.report.content),
		settings: container.NewVBox(pathRow("Network", p.network, w.host.AskFile), control.Row("Range", p.scale),
			newNote("A network is timm's model.safetensors of DINOv2 or Inception-v3, or an ONNX file whose first output is the features. Range is an ONNX file's values for black and white.")),
		actions: p.task.Button,
	}
	return p
}

func (p *distancePage) prepare(form *reader) workspace.Work {
	job := distance.Job{Network: inference.Options{Model: text(p.network)}}
	if scale := text(p.scale); scale != "" {
		job.Network.Range, form.err = inference.ParseRange(scale)
	}
	job.Real, job.Others, job.Exclude = p.w.sets.read(form)
	p.report.clear()
	return func(ctx context.Context, r workspace.Reporter) (func(), error) {
		job.Warn = r.Warn
		job.Progress = func(set string, done, total int) {
			r.Progress(fmt.Sprintf("%s: %d of %d scans", set, done, total), float64(done)/float64(total))
		}
		results, err := job.Run(ctx)
		return func() {
			p.task.Display("Lower is closer. Judge a distance at equal n, against the floor.", 0)
			p.show(results)
		}, err
	}
}

// show puts the plot and some of each set's pictures under the tables.
func (p *distancePage) show(results distance.Results) {
	const figureHeight = 240
	figure := results.Figure()
	p.figure.Display(&figure)
	save := &widget.Button{Text: "Save plot…", Icon: theme.DocumentSaveIcon(), Importance: widget.LowImportance, OnTapped: func() {
		p.w.host.AskToSavePlot(p.task, "distances", func() (plots.Figure, error) { return figure, nil })
	}}
	room := canvas.NewRectangle(nil)
	room.SetMinSize(fyne.NewSize(0, figureHeight))
	p.examples = container.NewVBox(exampleRow(results[0].Real))
	for _, r := range results {
		p.examples.Add(exampleRow(r.Other))
	}
	p.report.show(results, container.NewBorder(nil, nil, nil, container.NewVBox(save), container.NewStack(room, p.figure)), p.examples)
}

func exampleRow(side distance.Side) fyne.CanvasObject {
	const pictureSide = 100
	row := container.NewHBox()
	for _, example := range side.Examples {
		picture := &canvas.Image{Image: example, FillMode: canvas.ImageFillContain}
		picture.SetMinSize(fyne.NewSquareSize(pictureSide))
		row.Add(picture)
	}
	title := control.NewLine()
	title.Text = fmt.Sprintf("%s: %d of %d images", side.Name, len(side.Examples), side.Images)
	return container.NewVBox(title, container.NewPadded(row))
}
