package realism

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/realism/quiz"
	"sonolens/ui/control"
	"sonolens/viewer/scan"
)

// sittingView shows a quiz's pictures to a participant, and keeps the keyboard while it does.
type sittingView struct {
	widget.BaseWidget
	window  fyne.Window
	left    func(farewell string)
	sitting *quiz.Sitting

	meter   *control.Meter
	picture *canvas.Image
	hint    *widget.Label
	answers map[quiz.Answer]*widget.Button
	content fyne.CanvasObject
}

func newSittingView(window fyne.Window, left func(farewell string)) *sittingView {
	v := &sittingView{window: window, left: left, meter: control.NewMeter(), picture: &canvas.Image{FillMode: canvas.ImageFillContain}, hint: control.NewLine()}
	v.hint.Alignment = fyne.TextAlignCenter
	button := func(label string, icon fyne.Resource, key fyne.KeyName) *widget.Button {
		return widget.NewButtonWithIcon(label, icon, func() {
			v.takeKeys()
			v.TypedKey(&fyne.KeyEvent{Name: key})
		})
	}
	v.answers = map[quiz.Answer]*widget.Button{quiz.Real: button("Real (R)", nil, fyne.KeyR), quiz.Synthetic: button("Synthetic (S)", nil, fyne.KeyS)}
	buttons := container.NewGridWithRows(1,
		button("Back (Left)", theme.NavigateBackIcon(), fyne.KeyLeft), v.answers[quiz.Real], v.answers[quiz.Synthetic],
		button("Next (Right)", theme.NavigateNextIcon(), fyne.KeyRight), button("Leave (Esc)", nil, fyne.KeyEscape))
	v.content = container.NewBorder(v.meter.Content, container.NewVBox(v.hint, container.NewPadded(container.NewCenter(buttons))), nil, nil, v.picture)
	v.ExtendBaseWidget(v)
	return v
}

func (v *sittingView) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(v.content)
}

func (v *sittingView) begin(sitting *quiz.Sitting) {
	v.sitting = sitting
	v.display(nil)
	v.takeKeys()
}

func (v *sittingView) takeKeys() { v.window.Canvas().Focus(v) }

// display reads the picture on the UI goroutine, so that no answer can be given to the one before. It is small and uncompressed.
func (v *sittingView) display(problem error) {
	s := v.sitting
	answered, questions := s.Progress()
	v.meter.Display(fmt.Sprintf("%s, with %d answered", s.Title(), answered), float64(answered)/float64(questions))
	if picture, err := scan.ReadFrame(s.Picture(), 0); err == nil {
		v.picture.Image = picture.RGBA()
	} else {
		v.picture.Image, problem = nil, err
	}
	v.picture.Refresh()
	for answer, button := range v.answers {
		if button.Importance = widget.MediumImportance; answer == s.Given() {
			button.Importance = widget.HighImportance
		}
		control.SetEnabled(button, v.answerable())
		button.Refresh()
	}
	hint, importance := "Is this image real or synthetic?", widget.MediumImportance
	switch {
	case problem != nil:
		hint, importance = problem.Error(), widget.DangerImportance
	case s.AtExample():
		hint = "This image is real. Study it, and go on."
	case answered == questions:
		hint, importance = "Every question is answered and saved. You can still change answers, or leave.", widget.SuccessImportance
	}
	v.hint.Importance = importance
	v.hint.SetText(hint)
}

func (v *sittingView) answerable() bool { return !v.sitting.AtExample() && v.picture.Image != nil }

// TypedKey implements fyne.Focusable.
func (v *sittingView) TypedKey(event *fyne.KeyEvent) {
	give := func(answer quiz.Answer) {
		if v.answerable() {
			v.display(v.sitting.Give(answer))
		}
	}
	move := func(by int) {
		v.sitting.Move(by)
		v.display(nil)
	}
	switch event.Name {
	case fyne.KeyR:
		give(quiz.Real)
	case fyne.KeyS:
		give(quiz.Synthetic)
	case fyne.KeyLeft, fyne.KeyPageUp:
		move(-1)
	case fyne.KeyRight, fyne.KeyPageDown:
		move(1)
	case fyne.KeyHome:
		move(-quiz.MaxPictures)
	case fyne.KeyEnd:
		move(quiz.MaxPictures)
	case fyne.KeyEscape:
		answered, questions := v.sitting.Progress()
		v.window.Canvas().Unfocus()
		v.left(fmt.Sprintf("%d of %d questions are answered and saved. The same name goes on from there.", answered, questions))
	}
}

// Tapped takes the keyboard back, which a click anywhere takes away.
func (v *sittingView) Tapped(*fyne.PointEvent) { v.takeKeys() }

func (v *sittingView) TypedRune(rune) {}
func (v *sittingView) FocusGained()   {}
func (v *sittingView) FocusLost()     {}
