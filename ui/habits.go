package ui

import (
	"slices"

	"fyne.io/fyne/v2"

	"sonolens/app"
	"sonolens/app/pipeline"
	"sonolens/viewer"
)

const defaultWidth, defaultHeight = 1280, 720

// recallHabits sets the window up as it was left. Levels and contour settings belong to a scan, so they start afresh.
func (w *window) recallHabits() {
	habits := app.LoadSettings().Habits
	size := fyne.NewSize(habits.Width, habits.Height)
	if min(size.Width, size.Height) <= 0 || max(size.Width, size.Height) > 8192 {
		size = fyne.NewSize(defaultWidth, defaultHeight)
	}
	w.Resize(size)
	changeLook(w.session, func(look *pipeline.Look) {
		if slices.Contains(viewer.Comparisons(), habits.Comparison) {
			look.Comparison = habits.Comparison
		}
		// Masks that start hidden would seem lost.
		if slices.Contains(pipeline.MaskStyles(), pipeline.MaskStyle(habits.MaskStyle)) && pipeline.MaskStyle(habits.MaskStyle) != pipeline.Hidden {
			look.Style = pipeline.MaskStyle(habits.MaskStyle)
		}
	})
	if habits.Opacity != nil {
		changeLook(w.session, func(look *pipeline.Look) { look.Opacity = min(max(*habits.Opacity, 0), 1) })
	}
	w.session.SetPrivate(habits.Private)
	if habits.BrushRadius > 0 {
		w.session.SetBrushRadius(habits.BrushRadius)
	}
}

func (w *window) rememberHabits() {
	if w.session.Pinned() != nil {
		w.session.TogglePin() // which gives the comparison back
	}
	size, look := w.Canvas().Size(), w.session.Look()
	// No work is lost if they cannot be written.
	_ = app.UpdateSettings(func(settings *app.Settings) {
		settings.Habits = app.Habits{
			Width: size.Width, Height: size.Height, Comparison: look.Comparison, MaskStyle: string(look.Style), BrushRadius: w.session.BrushRadius(),
			Opacity: &look.Opacity, Private: w.session.Private(),
		}
	})
}
