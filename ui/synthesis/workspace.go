// Package synthesis is the Synthesize workspace: a live view of a heart model's slice, and data sets of such slices.
package synthesis

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/synthesis"
	"sonolens/inference"
	"sonolens/inference/synth/tee"
	"sonolens/ui/control"
)

// Host is what the workspace needs of the window around it.
type Host struct {
	// Do queues a function for the UI goroutine, without waiting for it.
	Do                 func(func())
	AskFolder, AskFile func(chosen func(path string))
	AskForm            func(title, verb string, first *control.Entry, items []*widget.FormItem, confirmed func())
	// FolderField is a form's row for a folder.
	FolderField func() (*control.Entry, *widget.FormItem)
	// Model gives the device for a generator.
	Model     func() inference.Options
	OpenStudy func(folder string)
}

const firstView = "me-4ch"

// Workspace's methods are for the UI goroutine, and only Close waits.
type Workspace struct {
	host    Host
	ctx     context.Context // ends when the workspace closes
	cancel  context.CancelFunc
	working sync.WaitGroup

	scene         synthesis.Scene
	views         []tee.View
	ranges        tee.Ranges
	random        *rand.Rand
	generator     *inference.Translator // nil for the speckle simulator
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
func New(host Host) *Workspace {
	w := &Workspace{host: host, views: tee.Views(), ranges: tee.DefaultRanges(), random: rand.New(rand.NewPCG(1, 1))}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	w.scene.View, w.scene.Params = w.viewNamed(firstView), w.ranges.Middle()
	w.pictures, w.dataSet = newPictures(), newDataSet(w)
	w.panel = newPanel(w)
	side := container.NewBorder(nil, w.dataSet.content, nil, nil, container.NewVScroll(w.panel.content))
	w.content = container.NewBorder(nil, nil, nil, control.Width(panelWidth, container.NewPadded(side)), w.pictures.content)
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

// Close cancels what is running and waits for it.
func (w *Workspace) Close() {
	w.cancel()
	w.working.Wait()
	if w.generator != nil {
		_ = w.generator.Close() // the program is ending
	}
}

// start runs work on its own goroutine, and then the function that it returns on the UI's.
func (w *Workspace) start(work func() (then func())) {
	w.working.Go(func() { w.deliver(work()) })
}

func (w *Workspace) deliver(update func()) {
	w.host.Do(func() {
		if w.ctx.Err() == nil {
			update()
		}
	})
}

// busy is true while the hearts and the generator must stay as they are.
func (w *Workspace) busy() bool { return w.loading || w.dataSet.cancel != nil }

// load reads something, one thing at a time. If that fails, what was there before stays.
func (w *Workspace) load(message string, read func() (use func(), err error)) {
	if w.busy() {
		return
	}
	w.loading = true
	w.dataSet.say(widget.MediumImportance, message)
	w.refresh()
	w.start(func() func() {
		use, err := read()
		return func() {
			if w.loading = false; err != nil {
				w.dataSet.say(widget.DangerImportance, err.Error())
			} else {
				w.dataSet.say(widget.MediumImportance, "")
				use()
			}
			w.changed()
		}
	})
}

// OpenHearts reads an atlas, meshes or label volumes; or for an empty path, the schematic heart.
func (w *Workspace) OpenHearts(path string) {
	w.load("Reading the hearts…", func() (func(), error) {
		hearts, err := synthesis.OpenHearts(w.ctx, path)
		return func() {
			w.scene.Hearts, w.scene.Weights, w.scene.Member, w.panel.ownHearts = hearts, nil, 1, path != ""
		}, err
	})
}

// OpenViews adds the views of a file to the standard ones.
func (w *Workspace) OpenViews(path string) {
	w.load("Reading the views…", func() (func(), error) {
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

// OpenGenerator loads a network; or for an empty path, goes back to the speckle simulator.
func (w *Workspace) OpenGenerator(path string) {
	options := inference.Options{Model: path, Device: w.host.Model().Device}
	w.load("Loading the generator…", func() (use func(), err error) {
		var generator *inference.Translator
		if path != "" {
			generator, err = inference.OpenTranslator(options)
		}
		return func() {
			if old := w.generator; old != nil {
				w.working.Go(func() { _ = old.Close() }) // it waits for a picture in progress
			}
			if cone := &w.ranges[tee.ConeAngle]; *cone == synthesis.DefaultCone(w.generator != nil) {
				*cone = synthesis.DefaultCone(generator != nil)
				w.scene.Params[tee.ConeAngle] = w.ranges.Middle()[tee.ConeAngle]
			}
			w.generator, w.generatorName, w.scene.Generator = generator, "", nil
			if generator != nil {
				w.generatorName, w.scene.Generator = filepath.Base(path), generator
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

func (w *Workspace) reset() {
	w.scene.Weights, w.scene.Params = nil, w.ranges.Middle()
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
	w.start(func() func() {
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
