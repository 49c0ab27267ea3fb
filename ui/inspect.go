package ui

import (
	"fmt"
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/app/session"
	"sonolens/ui/control"
	"sonolens/ui/viewport"
	"sonolens/viewer"
)

const (
	listWidth  = 204
	panelWidth = 300
	// warningHeight is two lines, and is always kept free, so that a warning neither covers nor moves the pictures.
	warningHeight = 42
)

// inspector is the Inspect workspace: cases, pictures and the tools' controls.
type inspector struct {
	session          *session.Session
	content, sidebar *fyne.Container
	cases            *caseList
	viewport         *viewport.Viewport
	panel            *panel

	middle, viewBar, cineBar *fyne.Container
	caseName, frameNumber    *widget.Label
	comparison               *control.Choice[viewer.Comparison]
	style                    *control.Choice[pipeline.MaskStyle]
	warning                  *widget.Label
	amountBox                fyne.CanvasObject
	amount, scrubber         *control.Slider
	play                     *widget.Button
}

func newInspector(s *session.Session, parent fyne.Window, askLabel func(annotation.Label)) *inspector {
	in := &inspector{session: s, cases: newCaseList(s), viewport: viewport.New(s), panel: newPanel(s, parent, askLabel)}
	in.buildViewBar()
	in.buildCineBar()
	in.warning = &widget.Label{Importance: widget.WarningImportance, Wrapping: fyne.TextWrapWord, Truncation: fyne.TextTruncateEllipsis, SizeName: theme.SizeNameCaptionText}
	pictures := container.NewBorder(nil, control.Height(warningHeight, in.warning), nil, nil, in.viewport.Content)
	pictures = container.NewStack(canvas.NewRectangle(color.Black), pictures)
	in.middle = container.NewBorder(in.viewBar, in.cineBar, nil, nil, pictures)
	in.sidebar = control.Width(listWidth, in.cases.content)
	in.content = container.NewBorder(nil, nil, in.sidebar, control.Width(panelWidth, in.panel.content), in.middle)
	return in
}

// changeLook applies a change to how frames are shown.
func changeLook(s *session.Session, change func(*pipeline.Look)) {
	look := s.Look()
	change(&look)
	s.SetLook(look)
}

func (in *inspector) buildViewBar() {
	s := in.session
	in.caseName = control.NewLine()
	in.caseName.TextStyle.Bold = true
	in.comparison = control.NewChoice(viewer.Comparisons(), control.Title, func(c viewer.Comparison) {
		changeLook(s, func(look *pipeline.Look) { look.Comparison = c })
	})
	in.style = control.NewChoice(pipeline.MaskStyles(), func(style pipeline.MaskStyle) string { return "Mask: " + style.String() }, func(style pipeline.MaskStyle) {
		changeLook(s, func(look *pipeline.Look) { look.Style = style })
	})
	in.amount = control.NewSlider(0, 1, 0.01, func(amount float64) {
		changeLook(s, func(look *pipeline.Look) { look.Amount = amount })
	})
	in.amountBox = control.Width(130, in.amount)
	in.viewBar = container.NewBorder(nil, nil, nil, container.NewHBox(
		in.amountBox, control.Width(122, in.comparison), control.Width(146, in.style),
		widget.NewButton("Fit", in.viewport.Fit), widget.NewButton("1:1", in.viewport.ActualSize),
	), in.caseName)
}

func (in *inspector) buildCineBar() {
	in.play = widget.NewButtonWithIcon("", theme.MediaPlayIcon(), in.togglePlay)
	in.scrubber = control.NewSlider(0, 1, 1, func(index float64) { in.session.ShowFrame(int(index)) })
	in.frameNumber = control.NewLine()
	in.cineBar = container.NewBorder(nil, nil, in.play, control.Width(200, in.frameNumber), in.scrubber)
}

func (in *inspector) togglePlay() {
	if in.session.Playing() {
		in.session.Pause()
	} else {
		in.session.Play()
	}
}

func (in *inspector) refresh(change session.Change) {
	if change&(session.ListChanged|session.StudyChanged) != 0 {
		in.cases.refresh(change)
	}
	if change&session.ControlsChanged != 0 {
		in.refreshBars()
		in.panel.refresh(change)
	}
	if change&session.PictureChanged != 0 {
		in.viewport.ShowPictures()
		control.SetText(in.warning, in.session.Warning())
	}
	if change&session.CaseChanged != 0 {
		in.viewport.Fit()
	}
	if change&session.OverlayChanged != 0 {
		in.viewport.ShowOverlay()
	}
}

func (in *inspector) refreshBars() {
	s, look := in.session, in.session.Look()
	if study := s.Study(); study != nil {
		control.SetText(in.caseName, study.Cases[s.Index()].Name)
	}
	in.comparison.Display(look.Comparison)
	in.style.Display(look.Style)
	in.amount.Display(look.Amount)
	control.SetVisible(in.viewBar, in.amountBox, look.Comparison == viewer.Wipe || look.Comparison == viewer.Blend)
	if s.Tool().Round && s.Aspect() == 1 {
		in.viewport.SetBrush(s.BrushRadius())
	} else {
		in.viewport.SetBrush(0)
	}

	source := s.Source()
	control.SetVisible(in.middle, in.cineBar, source != nil && source.Frames > 1)
	if !in.cineBar.Visible() {
		return
	}
	if last := float64(source.Frames - 1); last != in.scrubber.Max {
		in.scrubber.Max = last
		in.scrubber.Refresh()
	}
	in.scrubber.Display(float64(s.FrameIndex()))
	text := fmt.Sprintf("Frame %d of 0–%d", s.FrameIndex(), source.Frames-1)
	if source.FrameRate > 0 {
		text += fmt.Sprintf(", %.3g/s", source.FrameRate)
	}
	control.SetText(in.frameNumber, text)
	icon := theme.MediaPlayIcon()
	if s.Playing() {
		icon = theme.MediaPauseIcon()
	}
	if icon != in.play.Icon {
		in.play.SetIcon(icon)
	}
}
