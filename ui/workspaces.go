package ui

import (
	"cmp"
	"context"

	"fyne.io/fyne/v2/widget"

	"sonolens/app/evaluate"
	"sonolens/app/pipeline"
	"sonolens/app/session"
	"sonolens/segmenter"
	"sonolens/ui/control"
	"sonolens/ui/evaluation"
	"sonolens/ui/realism"
	"sonolens/ui/synthesis"
	"sonolens/ui/training"
)

func (w *window) addWorkspaces() {
	w.addWorkspace("Evaluate", evaluation.New(evaluation.Host{
		Window:     w.Window,
		Do:         w.dispatcher.post,
		Study:      w.session.Study,
		AskFolder:  func(chosen func(string)) { w.askFolder(w.startFolder(), chosen) },
		CaseIndex:  w.session.Index,
		Annotator:  w.session.Annotator,
		Flush:      w.session.Flush,
		Model:      w.session.ModelOptions,
		Translator: func(ctx context.Context) (evaluate.Translator, error) { return w.session.Translator(ctx) },
		Assistant:  func(ctx context.Context) (evaluate.Assistant, error) { return w.session.Assistant(ctx) },
		Params:     func() segmenter.Params { return w.session.Contour().Params },
		SetParams: func(params segmenter.Params) {
			changeContour(w.session, func(c *session.Contour) { c.Method, c.Params = pipeline.MorphGAC, params })
		},
		OpenCase: func(index int) {
			w.session.Select(index)
			w.tabs.SelectIndex(0)
		},
	}))
	w.addWorkspace("Synthesize", synthesis.New(synthesis.Host{
		Do:          w.dispatcher.post,
		AskFolder:   func(chosen func(string)) { w.askFolder(w.startFolder(), chosen) },
		AskFile:     func(chosen func(string)) { w.askFile(w.startFolder(), chosen) },
		AskForm:     w.askForm,
		FolderField: func() (*control.Entry, *widget.FormItem) { return w.folderField(w.startFolder()) },
		Model:       w.session.ModelOptions,
		OpenStudy: func(folder string) {
			w.open(folder)
			w.tabs.SelectIndex(0)
		},
	}))
	w.addWorkspace("Train", training.New(training.Host{
		Window: w.Window, Do: w.dispatcher.post, AskFolder: w.askFolder,
		Study: w.session.Study, Flush: w.session.Flush, UseModel: w.useKeptModel,
	}))
	w.addWorkspace("Realism", realism.New(realism.Host{
		Window: w.Window, Do: w.dispatcher.post,
		AskFolder: func(start string, chosen func(string)) { w.askFolder(cmp.Or(start, w.startFolder()), chosen) },
		AskFile:   func(_ string, chosen func(string)) { w.askFile(w.startFolder(), chosen) },
		Study:     w.session.Study, Flush: w.session.Flush, UseModel: w.useKeptModel,
	}))
}
