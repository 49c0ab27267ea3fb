package ui

import (
	"cmp"
	"fmt"
	"image/color"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/ui/control"
)

var noticeColor = color.NRGBA{R: 0x5a, G: 0x40, B: 0x0c, A: 0xff}

// tabsWidth is the room that the workspaces' tabs take at the top left.
const tabsWidth = 400

// statusBar frames the workspaces: what is in use beside their tabs, and under them the notice and the status line.
type statusBar struct {
	*part
	content *fyne.Container
	notice  *widget.Label
}

func newStatusBar(w *window, workspaces fyne.CanvasObject) *statusBar {
	s := w.session
	b := &statusBar{part: w.newPart()}
	b.notice = b.text(control.NewParagraph(""), func() string { return shortened(s.Notice()) })
	banner := container.NewStack(canvas.NewRectangle(noticeColor), container.NewBorder(nil, nil, nil, container.NewHBox(
		&widget.Button{Text: "Log", Importance: widget.LowImportance, OnTapped: w.showLog}, w.tips.Button(theme.CancelIcon(), "Dismiss", s.Dismiss)), b.notice))

	progress := control.NewMeter()
	task := container.NewHBox(control.Width(170, progress.Content), widget.NewButton("Stop", s.Task().Stop))
	device := &widget.Button{Importance: widget.LowImportance, OnTapped: w.showDevice}
	b.onChange(func() {
		progress.Display(s.Task().Progress().Text, s.Task().Progress().Share)
		if short, _ := s.Device(); short != device.Text {
			device.SetText(short)
		}
	})
	quiet := func(width float32, text func() string) fyne.CanvasObject {
		return control.Width(width, b.text(smallLine(), text))
	}
	readouts := container.NewHBox(quiet(130, s.UnderPointer), quiet(200, s.Dimensions), quiet(64, s.SaveState), control.Width(130, device))
	message := container.NewStack(&widget.Button{Importance: widget.LowImportance, OnTapped: w.showLog}, b.text(control.NewLine(), s.Message))
	line := container.NewBorder(nil, nil, container.NewHBox(w.tips.Button(theme.ListIcon(), "All messages, in full (Ctrl+M)", w.showLog), task), readouts, message)
	b.onChange(func() {
		if task.Visible() != s.Task().Running() {
			setShown(task, s.Task().Running())
			line.Refresh()
		}
	})

	inUse := b.text(smallLine(), b.inUse)
	inUse.Alignment, inUse.Importance = fyne.TextAlignTrailing, widget.MediumImportance
	top := container.NewBorder(nil, nil, control.Width(tabsWidth, &canvas.Rectangle{}), heading("For research, not for diagnosis"), inUse)
	b.content = container.NewBorder(nil, container.NewVBox(banner, widget.NewSeparator(), line), nil, nil, workspaces, container.NewVBox(container.NewPadded(top)))
	b.showWhen(func() bool { return b.notice.Text != "" }, b.content, banner)
	return b
}

// shortened keeps a notice from pushing the window off its screen.
func shortened(notice string) string {
	const longest = 400
	if letters := []rune(strings.ReplaceAll(notice, "\n", "; ")); len(letters) > longest {
		return string(letters[:longest]) + "…"
	}
	return strings.ReplaceAll(notice, "\n", "; ")
}

// inUse names the label, the models and the preset, whatever tool is in hand.
func (b *statusBar) inUse() string {
	translator, assistant := b.session.ModelNames()
	parts := []string{
		"Label: " + b.session.Label().Name, fmt.Sprintf("Models: %s, %s", translator, assistant),
		"Preset: " + cmp.Or(b.inspect.panel.contour.presets.Name(), "changed"),
	}
	return strings.Join(parts, "   ")
}
