// Package synthesis is the Synthesize workspace: a live view of a heart model's slice, and data sets of such slices.
package synthesis

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"sonolens/app/synthesis"
	"sonolens/inference"
	"sonolens/inference/synth/tee"
	"sonolens/ui/workspace"
)

const (
	firstView = "me-4ch"
	hint      = "Choose a view and a heart on the right, and then generate a data set like it."
)

// Workspace shows one scene, and makes data sets like it.
type Workspace struct {
	host workspace.Host

	scene         synthesis.Scene
	views         []tee.View
	ranges        tee.Ranges
	random        *rand.Rand
	generator     *inference.Translator // may be nil
	generatorName string
	loading       bool

	previewer      synthesis.Previewer // belongs to the worker while drawing is true
	drawing, stale bool

	pictures *pictures
	panel    *panel
	dataSet  *dataSet
	content  fyne.CanvasObject
}

// New builds the workspace. It makes no heart before Shown.
func New(host workspace.Host) *Workspace {
	w := &Workspace{host: host, views: tee.Views(), ranges: tee.DefaultRanges(), random: rand.New(rand.NewPCG(1, 1))}
	w.scene.View, w.scene.Params, w.scene.Renderer = w.viewNamed(firstView), w.usualParams(), synthesis.Echo
	w.pictures, w.dataSet = newPictures(), newDataSet(w)
	w.panel = newPanel(w)
	w.content = workspace.Layout(container.NewBorder(w.dataSet.task.Content, nil, nil, nil, w.pictures.content), panelWidth, w.panel.content, w.dataSet.actions)
	w.refresh()
	return w
}

// Content is the workspace's one object for the window.
func (w *Workspace) Content() fyne.CanvasObject { return w.content }

// Shown starts with the schematic heart.
func (w *Workspace) Shown() {
	if w.scene.Hearts == nil {
		w.OpenHearts("")
	}
}

// busy is true while the hearts and the generator must stay as they are.
func (w *Workspace) busy() bool { return w.loading || w.dataSet.task.Running() }

// load reads something, one thing at a time. If that fails, what was there before stays.
func (w *Workspace) load(message string, read func(context.Context) (use func(), err error)) {
	if w.busy() {
		return
	}
	w.loading = true
	w.dataSet.task.Reset(message)
	w.host.Workers.Go(func(ctx context.Context) func() {
		use, err := read(ctx)
		return func() {
			w.loading = false
			w.dataSet.task.Display(hint, 0)
			if !w.dataSet.task.Failed(err) {
				use()
			}
			w.changed()
		}
	})
}

// OpenHearts reads an atlas, meshes or label volumes; or for an empty path, the schematic heart.
func (w *Workspace) OpenHearts(path string) {
	w.load("Reading the hearts…", func(ctx context.Context) (func(), error) {
		hearts, err := synthesis.OpenHearts(ctx, path)
		return func() {
			w.scene.Hearts, w.scene.Weights, w.scene.Member, w.panel.ownHearts = hearts, nil, 1, path != ""
		}, err
	})
}

// OpenViews adds the views of a file to the standard ones.
func (w *Workspace) OpenViews(path string) {
	w.load("Reading the views…", func(context.Context) (func(), error) {
		views, err := synthesis.LoadViews(path)
		return func() {
			name := w.scene.View.Name
			if len(views) > len(tee.Views()) {
				name = views[len(tee.Views())].Name
			}
			w.views = views
			w.scene.View = w.viewNamed(name)
			w.panel.view.SetValues(nil) // a title may have changed under the same name
		}, err
	})
}

// OpenGenerator loads a network; or for an empty path, goes back to the renderer alone.
func (w *Workspace) OpenGenerator(path string) {
	options := inference.Options{Model: path, Device: w.host.Session.ModelOptions().Device}
	w.load("Loading the generator…", func(context.Context) (use func(), err error) {
		var generator *inference.Translator
		if path != "" {
			generator, err = inference.OpenTranslator(options)
		}
		return func() {
			if old := w.generator; old != nil {
				w.host.Workers.Discard(old)
			}
			ownCone := w.ranges[tee.ConeAngle] != synthesis.ConeFor(w.scene.Generator)
			w.generator, w.generatorName, w.scene.Generator = generator, "", nil
			if generator != nil {
				w.generatorName, w.scene.Generator = filepath.Base(path), generator
			}
			w.scene.Renderer = synthesis.RendererFor(w.scene.Generator)
			if !ownCone {
				w.ranges[tee.ConeAngle] = synthesis.ConeFor(w.scene.Generator)
				w.scene.Params[tee.ConeAngle] = w.ranges.Middle()[tee.ConeAngle]
			}
		}, err
	})
}

func (w *Workspace) viewNamed(name string) tee.View {
	return w.views[max(slices.IndexFunc(w.views, func(v tee.View) bool { return v.Name == name }), 0)]
}

// shuffle draws a heart, angles and a look, as a data set does.
func (w *Workspace) shuffle() {
	if hearts := w.scene.Hearts; hearts.Model != nil {
		w.scene.Weights = hearts.Model.Weights(w.random.Uint64())
	} else {
		w.scene.Member = 1 + w.random.IntN(hearts.Members())
	}
	w.scene.Params, w.scene.Noise = w.ranges.Draw(w.random), w.random.Uint64()
	w.changed()
}

// usualParams are the middle of the ranges, at end-diastole.
func (w *Workspace) usualParams() tee.Params {
	params := w.ranges.Middle()
	params[tee.Phase] = 0
	return params
}

func (w *Workspace) reset() {
	w.scene.Weights, w.scene.Params = nil, w.usualParams()
	w.changed()
}

// changed shows the scene. While one is being drawn, only the newest waits behind it.
func (w *Workspace) changed() {
	w.refresh()
	if w.stale = w.drawing; w.drawing || w.scene.Hearts == nil {
		return
	}
	w.drawing = true
	scene := w.scene
	w.host.Workers.Go(func(context.Context) func() {
		preview, err := w.previewer.Draw(scene)
		return func() {
			if w.drawing = false; err == nil || !w.stale {
				w.pictures.show(scene, preview, err)
			}
			if w.stale {
				w.changed()
			}
		}
	})
}

func (w *Workspace) refresh() {
	w.panel.refresh()
	w.dataSet.refresh()
}
