package ui

import (
	"fmt"
	"math"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/session"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
	"sonolens/viewer"
)

// A command is something that the user can ask for. The menus, the keys and the help sheet are all made from one table.
type command struct {
	menu  string
	title string // empty for a separator
	keys  []string
	run   func()
	// unlisted commands have keys but no menu item.
	unlisted bool
}

const (
	fileMenu   = "File"
	editMenu   = "Edit"
	toolsMenu  = "Tools"
	viewMenu   = "View"
	goMenu     = "Go"
	reviewMenu = "Review"
	modelMenu  = "Model"
	helpMenu   = "Help"
)

func item(title string, run func(), keys ...string) command {
	return command{title: title, run: run, keys: keys}
}

var separator command

func (w *window) commandTable() []command {
	var table []command
	for _, group := range []struct {
		menu     string
		commands []command
	}{
		{fileMenu, w.fileCommands()}, {editMenu, w.editCommands()}, {toolsMenu, w.toolCommands()}, {viewMenu, w.viewCommands()},
		{goMenu, w.goCommands()}, {reviewMenu, w.reviewCommands()}, {modelMenu, w.modelCommands()},
		{helpMenu, []command{item("Keys and mouse", w.showKeys, "F1"), item("Messages", w.showLog, "Ctrl+M"), item("About Sonolens", w.showAbout)}},
	} {
		for _, c := range group.commands {
			c.menu = group.menu
			table = append(table, c)
		}
	}
	return table
}

func (w *window) fileCommands() []command {
	s := w.session
	return []command{
		item("Open a folder or a scan…", w.askToOpen, "Ctrl+O", "Ctrl+Shift+O"),
		item("Open the samples", func() { s.Open() }),
		item("What this study holds", w.showStudy, "Ctrl+Shift+I"),
		separator,
		item("Save now", s.Save, "Ctrl+S"),
		item("Save mask as…", func() { w.askFileToSave("Save mask", w.caseStem()+"_outline.png", s.ExportMask) }, "Ctrl+Shift+S"),
		item("Export view as PNG…", func() { w.askFileToShare("Export view", "view.png", s.ExportView) }, "Ctrl+E"),
		item("Export cine as video…", func() { w.askFileToShare("Export cine (.mp4 or .avi)", "cine.mp4", s.ExportView) }),
		item("Export translation as PNG…", func() {
			w.askFileToShare("Export translation", "translation.png", func(path string) { s.ExportTranslation(path, false) })
		}),
		item("Export translation as DICOM…", func() {
			w.askFileToShare("Export derived DICOM", "translation.dcm", func(path string) { s.ExportTranslation(path, true) })
		}),
		separator,
		item("Case report as PDF…", func() { w.askFileToShare("Report on this case", "case report.pdf", s.ReportCase) }, "Ctrl+P"),
		item("Study report as PDF…", func() {
			w.askFileToShare(fmt.Sprintf("Report on the listed cases (%d)", len(s.Listed())), "study report.pdf", s.ReportStudy)
		}, "Ctrl+Shift+P"),
		separator,
		item("Export the study's masks…", w.askExport),
		item("Import masks…", w.askImport),
		separator,
		item("Quit", w.quit, "Ctrl+Q"),
	}
}

func (w *window) editCommands() []command {
	s := w.session
	operation := func(o edit.Operation, key string) command { return item(control.Title(o), func() { s.Apply(o) }, key) }
	return []command{
		item("Undo", s.Undo, "Ctrl+Z"),
		item("Redo", s.Redo, "Ctrl+Shift+Z", "Ctrl+Y"),
		separator,
		item("Finish the lesion or polygon", s.Accept, "Enter"),
		item("Cancel", s.Cancel, "Esc"),
		item("Select the next lesion", s.NextLesion, "J"),
		separator,
		operation(edit.FillHoles, "H"), operation(edit.KeepLargest, "K"), operation(edit.Smooth, "O"),
		operation(edit.Grow, "Shift+]"), operation(edit.Shrink, "Shift+["), operation(edit.Clear, "Delete"),
		item("Back to the mask that came with the scan", s.Revert),
		separator,
		item("Start the contour from the outline", s.StartFromOutline, "R"),
		item("Replay the contour", s.Replay, "Shift+R"),
		item("Copy the outline as a command", w.copyCommandLine),
		separator,
		item("Carry mask to next frame", func() { s.CarryTo(s.FrameIndex() + 1) }, "Shift+Right"),
		item("Carry mask to previous frame", func() { s.CarryTo(s.FrameIndex() - 1) }, "Shift+Left"),
		item("Fill in between key frames", s.FillBetweenKeyFrames, "Shift+K"),
	}
}

func (w *window) toolCommands() []command {
	s := w.session
	// Whole and half pixels, in steps that grow with the brush.
	resize := func(direction float64) func() {
		return func() { s.SetBrushRadius(s.BrushRadius() + direction*max(math.Round(s.BrushRadius()/3)/2, 0.5)) }
	}
	var commands []command
	for _, group := range toolGroups {
		for _, entry := range group {
			commands = append(commands, item(entry.tool.Name, func() { s.SetTool(entry.tool) }, entry.key))
		}
		commands = append(commands, separator)
	}
	commands = append(commands, item("Smaller brush", resize(-1), "["), item("Larger brush", resize(1), "]"), item("New label…", func() { w.askLabel(s.Labels().Next()) }))
	for id := 1; id <= 9; id++ {
		commands = append(commands,
			command{title: fmt.Sprintf("Label %d", id), keys: []string{fmt.Sprint(id)}, run: func() { s.ChooseLabel(id) }, unlisted: true},
			command{title: fmt.Sprintf("Relabel as %d", id), keys: []string{fmt.Sprint("Shift+", id)}, run: func() { s.Relabel(s.Selected(), id) }, unlisted: true})
	}
	return commands
}

func following[T comparable](values []T, current T) T {
	return values[(slices.Index(values, current)+1)%len(values)]
}

func (w *window) viewCommands() []command {
	s, view := w.session, w.inspect.viewport
	look := func(change func(*pipeline.Look)) func() { return func() { changeLook(s, change) } }
	// The contour's aids show only with its tool, so with another in hand the key takes that up and switches them on.
	aid := func(field func(*session.Contour) *bool) func() {
		return func() {
			changeContour(s, func(c *session.Contour) { *field(c) = !*field(c) || s.Tool() != session.ContourTool })
			s.SetTool(session.ContourTool)
		}
	}
	return []command{
		item("Fit", view.Fit, "Ctrl+F"),
		item("Actual size", view.ActualSize, "Ctrl+1"),
		item("Zoom in", func() { view.Zoom(1.25) }, "=", "+", "Shift+=", "Ctrl+=", "Ctrl++", "Ctrl+Shift+="),
		item("Zoom out", func() { view.Zoom(0.8) }, "-", "Ctrl+-"),
		separator,
		item("Case list", w.inspect.toggleList, "Ctrl+L"),
		item("Header", w.showHeader, "Ctrl+I"),
		item("Hide patients' details", func() { s.SetPrivate(!s.Private()) }, "Ctrl+H"),
		item("Pin this scan beside the next", s.TogglePin, "Y"),
		item("Area over time", s.ToggleAreas, "Shift+P"),
		separator,
		item("Next comparison", look(func(l *pipeline.Look) { l.Comparison = following(viewer.Comparisons(), l.Comparison) }), "V"),
		item("Next mask style", look(func(l *pipeline.Look) { l.Style = following(pipeline.MaskStyles(), l.Style) }), "Q"),
		item("Invert", look(func(l *pipeline.Look) { l.Levels.Invert = !l.Levels.Invert }), "I"),
		item("Unreliable areas", func() { s.ShowUnreliable(!s.ShowsUnreliable()) }, "X"),
		item("Other readers' outlines", func() { s.ShowReaders(!s.ShowsReaders()) }, "Shift+V"),
		separator,
		item("Grid of alpha and sigma", aid(func(c *session.Contour) *bool { return &c.ShowGrid }), "Z"),
		item("Edge map", aid(func(c *session.Contour) *bool { return &c.ShowEdges }), "Shift+E"),
		item("Balloon gate", aid(func(c *session.Contour) *bool { return &c.ShowGate }), "Shift+G"),
	}
}

func (w *window) goCommands() []command {
	s := w.session
	return []command{
		item("Next case", func() { s.Step(1) }, "D", "PgDn", "Down"),
		item("Previous case", func() { s.Step(-1) }, "A", "PgUp", "Up"),
		item("Next to do", s.NextToDo, "N"),
		item("Search", func() { w.Canvas().Focus(w.inspect.cases.search) }, "Ctrl+K"),
		separator,
		item("Play or pause the cine", func() { togglePlay(s) }, "Shift+C"),
		item("Next frame", func() { s.StepFrames(s.TimeStep()) }, "Right"),
		item("Previous frame", func() { s.StepFrames(-s.TimeStep()) }, "Left"),
		item("Next slice", func() { s.StepSlices(1) }, "Shift+Down"),
		item("Previous slice", func() { s.StepSlices(-1) }, "Shift+Up"),
		item("Next annotated frame", func() { s.StepAnnotated(1) }, "."),
		item("Previous annotated frame", func() { s.StepAnnotated(-1) }, ","),
		item("First frame", func() { s.ShowFrame(0) }, "Home"),
		item("Last frame", func() { s.ShowFrame(math.MaxInt) }, "End"),
	}
}

func (w *window) reviewCommands() []command {
	s := w.session
	commands := []command{
		item("Done, next", func() { s.Conclude(annotation.Done) }, "F"),
		item("Flag, next", func() { s.Conclude(annotation.Flagged) }, "Shift+F"),
		item("Mark as in progress", func() { changeReview(s, func(r *annotation.Review) { r.State = annotation.InProgress }) }),
		item("Write a note", func() { w.dispatcher.post(func() { w.Canvas().Focus(w.inspect.panel.note) }) }, "Shift+N"),
		separator,
	}
	for i, verdict := range annotation.Verdicts()[1:] {
		commands = append(commands, item("Verdict: "+verdict.String(), func() { s.GiveVerdict(verdict) }, fmt.Sprintf("F%d", 5+i)))
	}
	return append(commands, separator,
		item("Pre-label the study…", w.askPrelabel),
		item("Learn from my finished cases", func() { s.Learn(workspace.SpareThreads(), w.useKeptModel) }),
		item("Make the annotators' consensus", s.SaveConsensus),
		item("Change annotator…", w.askAnnotator))
}
