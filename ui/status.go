package ui

import (
	"image/color"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/session"
	"sonolens/ui/control"
)

var noticeColor = color.NRGBA{R: 0x5a, G: 0x40, B: 0x0c, A: 0xff}

// statusBar is the line under the workspaces, with the banner for notices above it.
type statusBar struct {
	session *session.Session
	content *fyne.Container

	banner, task, line                        *fyne.Container
	notice, message, pointer, size, saveState *widget.Label
	progress                                  *control.Meter
	device                                    *widget.Button
}

func newStatusBar(s *session.Session, showDevice func()) *statusBar {
	b := &statusBar{
		session: s, notice: control.NewParagraph(""), message: control.NewLine(), pointer: control.NewLine(),
		size: control.NewLine(), saveState: control.NewLine(), progress: control.NewMeter(),
		device: &widget.Button{Importance: widget.LowImportance, OnTapped: showDevice},
	}
	dismiss := &widget.Button{Icon: theme.CancelIcon(), Importance: widget.LowImportance, OnTapped: s.Dismiss}
	b.banner = container.NewStack(canvas.NewRectangle(noticeColor), container.NewBorder(nil, nil, nil, dismiss, b.notice))
	b.banner.Hide()

	b.task = container.NewHBox(control.Width(170, b.progress.Content), widget.NewButton("Cancel", func() {
		if task := s.Task(); task != nil {
			task.Cancel()
		}
	}))
	b.task.Hide()
	b.pointer.Importance, b.size.Importance, b.saveState.Importance = widget.LowImportance, widget.LowImportance, widget.LowImportance
	b.line = container.NewBorder(nil, nil, b.task, container.NewHBox(
		control.Width(150, b.pointer), control.Width(236, b.size), control.Width(74, b.saveState), control.Width(130, b.device),
	), b.message)
	return b
}

// frame puts the bar under the workspaces, and the statement of purpose beside their tabs.
func (b *statusBar) frame(workspaces fyne.CanvasObject) {
	purpose := &widget.Label{Text: "For research, not for diagnosis", Importance: widget.LowImportance, Alignment: fyne.TextAlignTrailing}
	b.content = container.NewBorder(nil, container.NewVBox(b.banner, widget.NewSeparator(), b.line), nil, nil,
		workspaces, container.NewVBox(purpose))
}

func (b *statusBar) refresh(inspecting bool) {
	s := b.session
	control.SetText(b.notice, s.Notice())
	control.SetVisible(b.content, b.banner, b.notice.Text != "")
	control.SetVisible(b.line, b.task, s.Task() != nil)
	if task := s.Task(); task != nil {
		b.progress.Display(task.Name, task.Progress())
	}
	message, size := s.Message(), ""
	if inspecting {
		if size = s.Dimensions(); message == "" && s.Input() != nil {
			message = strings.TrimSpace(s.ContourStatus() + "  " + s.Tool().Hint)
		}
	}
	control.SetText(b.message, message)
	control.SetText(b.size, size)
	control.SetText(b.pointer, s.UnderPointer())
	control.SetText(b.saveState, s.SaveState())
	if device, _ := s.Device(); device != b.device.Text {
		b.device.SetText(device)
	}
}
