package training

import (
	"fmt"
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/training"
	"sonolens/ui/control"
)

const listWidth, smallPanel, largePanel = 140, 100, 200

// gallery lists a run's checkpoints and shows the samples of one. It moves on to each new one, unless an older one is chosen.
type gallery struct {
	checkpoints []training.Checkpoint
	selected    int // -1 for none
	samples     []image.Image
	best        int // the step with the best validation

	list    *control.List
	caption *widget.Label
	large   *control.Check
	use     *widget.Button
	grid    *fyne.Container
	scroll  *container.Scroll
	content fyne.CanvasObject
}

func newGallery(selected func(training.Checkpoint), use func()) *gallery {
	g := &gallery{selected: -1, caption: control.NewLine(), grid: container.NewWithoutLayout()}
	g.caption.Importance = widget.LowImportance
	g.list = control.NewList(
		func() int { return len(g.checkpoints) },
		func() fyne.CanvasObject { return control.NewLine() },
		func(i int, row fyne.CanvasObject) {
			text := fmt.Sprint("Step ", g.checkpoints[i].Step)
			if g.checkpoints[i].Step == g.best {
				text += ", best"
			}
			row.(*widget.Label).SetText(text)
		})
	g.list.OnSelected = func(i int) {
		g.selected = i
		selected(g.checkpoints[i])
	}
	g.large = control.NewCheck("Large", func(bool) { g.showSamples(g.samples) })
	g.use = widget.NewButton("Keep and use this model", use)
	g.scroll = container.NewVScroll(g.grid)
	header := container.NewBorder(nil, nil, nil, container.NewHBox(g.large, g.use), g.caption)
	g.content = container.NewBorder(container.NewPadded(header), nil, control.Width(listWidth, g.list), nil, g.scroll)
	return g
}

func (g *gallery) checkpoint() (training.Checkpoint, bool) {
	if g.selected < 0 {
		return training.Checkpoint{}, false
	}
	return g.checkpoints[g.selected], true
}

func (g *gallery) atLatest() bool { return g.selected == len(g.checkpoints)-1 }

func (g *gallery) reset(caption string) {
	g.checkpoints, g.selected, g.best = nil, -1, -1
	g.list.UnselectAll()
	g.list.Refresh()
	control.SetText(g.caption, caption)
	g.showSamples(nil)
}

func (g *gallery) add(checkpoints ...training.Checkpoint) {
	following := g.atLatest()
	for _, checkpoint := range checkpoints {
		if !slices.Contains(g.checkpoints, checkpoint) {
			g.checkpoints = append(g.checkpoints, checkpoint)
		}
	}
	g.list.Refresh()
	if following && len(g.checkpoints) > 0 {
		g.list.Select(len(g.checkpoints) - 1)
	}
}

func (g *gallery) showSamples(samples []image.Image) {
	height := float32(smallPanel)
	if g.large.Checked {
		height = largePanel
	}
	g.samples, g.grid.Objects = samples, nil
	for _, sample := range samples {
		picture, size := canvas.NewImageFromImage(sample), sample.Bounds().Size()
		picture.ScaleMode = canvas.ImageScaleFastest
		g.grid.Layout = layout.NewGridWrapLayout(fyne.NewSize(height*float32(size.X)/float32(size.Y), height))
		g.grid.Objects = append(g.grid.Objects, picture)
	}
	g.grid.Refresh()
	g.scroll.Refresh()
}
