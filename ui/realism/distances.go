package realism

import (
	"context"
	"fmt"

	"fyne.io/fyne/v2/container"

	"sonolens/app/realism/distance"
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
}

func newDistancePage(w *Workspace) *distancePage {
	p := &distancePage{w: w, report: newReportView(), network: control.NewEntry("None: radiomic features"), scale: control.NewEntry("")}
	p.scale.Display("-1,1")
	p.task = w.newTask("Measure", "Name a real set and some synthetic ones on the right, and measure how far apart they lie.", p.prepare)
	p.page = page{
		title:   "Distances",
		results: container.NewBorder(p.task.Content, nil, nil, nil, p.report.content),
		settings: container.NewVBox(pathRow("Network", p.network, w.host.AskFile), control.Row("Range", p.scale),
			newNote("A network is an ONNX file whose first output is the features. Range is its values for black and white.")),
		actions: p.task.Button,
	}
	return p
}

func (p *distancePage) prepare(form *reader) workspace.Work {
	job := distance.Job{Network: inference.Options{Model: text(p.network)}}
	job.Network.Range, form.err = inference.ParseRange(p.scale.Text)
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
			p.report.show(results)
		}, err
	}
}
