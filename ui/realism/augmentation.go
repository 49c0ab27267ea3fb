package realism

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/realism/augment"
	"sonolens/app/realism/quiz"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

type augmentationPage struct {
	page
	w      *Workspace
	task   *workspace.Task
	report *reportView
	figure *control.Figure

	design                                 augment.Design // all but what the entries hold
	folder, shares, labelled, label, steps *control.Entry
	mix                                    *control.Choice[augment.Mix]
	filePerPatient                         *control.Check

	result       *augment.Result
	resultFolder string
	chosen       augment.UNet
	unets        *control.Choice[augment.UNet]
	use          *widget.Button
}

func newAugmentationPage(w *Workspace) *augmentationPage {
	p := &augmentationPage{
		w: w, report: newReportView(), figure: control.NewFigure(w.host.Workers, nil),
		folder: control.NewEntry("New, or one to go on with"), shares: control.NewEntry(""), steps: control.NewEntry(""),
		labelled: control.NewEntry("All real images"), label: control.NewEntry("LV cavity, or else 1"),
	}
	p.task = w.newTask("Start", "Train U-Nets with and without each synthetic set. A stopped study goes on where it was.", p.prepare)
	p.mix = control.NewChoice(augment.Mixes(), control.Title, func(mix augment.Mix) { p.design.Mix = mix })
	p.filePerPatient = control.NewCheck("One real file for each patient", func(on bool) { p.design.FilePerPatient = on })
	p.unets = control.NewChoice(nil, func(u augment.UNet) string { return fmt.Sprintf("%s: validation Dice %.1f", u.Name, u.Validation) },
		func(u augment.UNet) { p.chosen = u })
	p.use = widget.NewButton("Keep and use for pre-labelling", p.keep)
	open := widget.NewButton("Open…", func() { w.host.AskFolder(text(p.folder), p.open) })
	export := widget.NewButton("For nnU-Net…", func() { w.host.AskFolder("", p.export) })
	p.page = page{
		title:   "Augmentation",
		results: container.NewBorder(p.task.Content, nil, nil, nil, p.report.content),
		settings: container.NewVBox(
			pathRow("Results", p.folder, w.host.AskFolder), control.Row("Shares, %", p.shares), control.Row("Labelled", p.labelled),
			control.Row("Label", p.label), control.Row("Steps", p.steps), control.Row("Mix", p.mix), p.filePerPatient),
		actions: container.NewVBox(container.NewGridWithColumns(2, open, export), p.task.Button),
	}
	p.display(augment.DefaultDesign())
	return p
}

func (p *augmentationPage) display(d augment.Design) {
	p.design = d
	p.shares.Display(strings.ReplaceAll(strings.Trim(fmt.Sprint(d.Shares), "[]"), " ", ", "))
	for entry, value := range map[*control.Entry]int{p.labelled: d.Labelled, p.label: d.Label, p.steps: d.Steps} {
		if entry.Display(""); value != 0 {
			entry.Display(fmt.Sprint(value))
		}
	}
	p.mix.Display(d.Mix)
	p.filePerPatient.Display(d.FilePerPatient)
}

func (p *augmentationPage) job(form *reader) augment.Job {
	job := augment.Job{Design: p.design}
	job.Real, job.Synthetic, job.Exclude = p.w.sets.read(form)
	job.Labelled, job.Label, job.Steps = form.number("labelled", p.labelled.Text), form.number("label", p.label.Text), form.number("steps", p.steps.Text)
	job.Shares = nil
	for share := range strings.FieldsFuncSeq(p.shares.Text, func(r rune) bool { return strings.ContainsRune(", %", r) }) {
		job.Shares = append(job.Shares, form.number("share", share))
	}
	job.Threads = workspace.SpareThreads()
	return job
}

func (p *augmentationPage) prepare(form *reader) workspace.Work {
	job, quizFolder := p.job(form), text(p.w.quiz.folder)
	job.Output = outputFolder(p.folder, "study")
	p.report.clear()
	return func(ctx context.Context, r workspace.Reporter) (func(), error) {
		if asksAbout(quizFolder, job.Synthetic) {
			job.Quiz = quizFolder
		}
		job.Warn = r.Warn
		job.Progress = func(at augment.Progress) {
			text := fmt.Sprintf("U-Net %d of %d, %s: step %d of %d", at.Done+1, at.Total, at.Name, at.Step, job.Steps)
			if at.Done == at.Total {
				text = "Measuring the distances…"
			}
			r.Progress(text, (float64(at.Done)+float64(at.Step)/float64(job.Steps))/float64(at.Total))
		}
		result, err := job.Run(ctx)
		return func() { p.show(result, job.Output) }, err
	}
}

// asksAbout reports whether the Quiz page's folder, which may be for something else, has a place in a study's ranking.
func asksAbout(quizFolder string, sets []string) bool {
	results, err := quiz.ReadResults(quizFolder)
	return quizFolder != "" && err == nil &&
		slices.ContainsFunc(sets, func(set string) bool { return slices.Contains(results.Sets, filepath.Base(set)) })
}

func (p *augmentationPage) export(folder string) {
	var form reader
	job := p.job(&form)
	if job.Output = folder; p.task.Failed(form.err) {
		return
	}
	if p.task.Running() {
		p.task.Say(widget.WarningImportance, "Stop the study first. It will go on where it was.")
		return
	}
	p.task.Start(readingImages, func(ctx context.Context, r workspace.Reporter) (func(), error) {
		job.Warn = r.Warn
		written, err := job.ExportNNUNet(ctx)
		return func() {
			p.task.Display("Exported", 0)
			p.task.Say(widget.SuccessImportance, written.String())
		}, err
	})
}

func (p *augmentationPage) open(folder string) {
	p.task.Aside(func(context.Context) (func(), error) {
		result, err := augment.ReadResult(folder)
		return func() {
			p.task.Say(widget.MediumImportance, "")
			p.folder.Display(folder)
			p.display(result.Design)
			p.show(result, folder)
		}, err
	})
}

func (p *augmentationPage) show(result *augment.Result, folder string) {
	const figureHeight = 240
	p.result, p.resultFolder, p.chosen = result, folder, result.Best()
	p.task.Display("The tables, the plot and the U-Nets are in "+folder, 0)
	p.unets.SetValues(result.UNets)
	p.unets.Display(p.chosen)
	p.figure.Display(new(result.Figure()))
	room := &canvas.Rectangle{}
	room.SetMinSize(fyne.NewSize(0, figureHeight))
	p.report.show(result, container.NewStack(room, p.figure), container.NewPadded(container.NewBorder(nil, nil, nil, p.use, p.unets)))
}

func (p *augmentationPage) keep() {
	result, folder, unet := p.result, p.resultFolder, p.chosen
	p.task.Aside(func(context.Context) (func(), error) {
		entry, err := result.Keep(folder, unet)
		return func() {
			p.w.host.UseModel(entry.Path)
			p.task.Say(widget.SuccessImportance, fmt.Sprintf("%s is now the assistant, so it is what pre-labels a study. It stays in the Model menu.", entry.Name))
		}, err
	})
}
