package synthesis

import (
	"math"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/inference/synth/heart"
	"sonolens/inference/synth/tee"
	"sonolens/ui/control"
)

// playedFrames is the length of the cine that is played, at one beat a second.
const playedFrames = 25

// beat chooses a moment of the heart's cycle, or plays all of it.
type beat struct {
	w       *Workspace
	content fyne.CanvasObject
	phase   *control.Number
	moment  *widget.Label
	play    *widget.Button
	stop    func() // nil unless playing
}

func newBeat(w *Workspace) *beat {
	b := &beat{w: w, moment: control.NewLine()}
	b.phase = control.NewNumber("Phase", control.Scale{Low: 0, High: heart.EndDiastole, Step: 0.05}, func(phase float64) {
		b.pause()
		w.scene.Params[tee.Phase] = min(max(phase, 0), heart.EndDiastole)
		w.changed()
	})
	b.play = widget.NewButtonWithIcon("Play", theme.MediaPlayIcon(), b.toggle)
	b.content = container.NewVBox(b.phase.Content, container.NewBorder(nil, nil, nil, b.play, b.moment))
	return b
}

func (b *beat) toggle() {
	if b.stop != nil {
		b.w.Pause()
		return
	}
	b.w.scene.Frame, b.w.scene.Frames = 0, playedFrames
	b.stop = b.w.host.Workers.Every(time.Second/playedFrames, b.advance)
	b.w.changed()
}

func (b *beat) advance() {
	b.w.scene.Frame = (b.w.scene.Frame + 1) % playedFrames
	b.w.changed()
}

// pause goes back to a still image, at the phase that was playing.
func (b *beat) pause() {
	if b.stop != nil {
		b.stop()
		b.w.scene.Params[tee.Phase] = b.shownPhase()
		b.stop, b.w.scene.Frames = nil, 0
	}
}

// Pause stops the cine, if it is playing.
func (w *Workspace) Pause() {
	if beat := w.panel.beat; beat.stop != nil {
		beat.pause()
		w.changed()
	}
}

func (b *beat) shownPhase() float64 {
	if scene := b.w.scene; scene.Frames > 0 {
		return tee.FramePhase(scene.Frame, scene.Frames)
	}
	return b.w.scene.Params[tee.Phase]
}

func (b *beat) refresh() {
	phase := math.Round(100*b.shownPhase()) / 100
	b.phase.Display(phase)
	moment, verb, icon := "Diastole", "Play", theme.MediaPlayIcon()
	switch {
	case b.stop != nil:
		moment, verb, icon = "One beat, with the probe still", "Pause", theme.MediaPauseIcon()
	case phase == 0 || phase == heart.EndDiastole:
		moment = "End-diastole"
	case phase < heart.EndSystole:
		moment = "Systole"
	case phase == heart.EndSystole:
		moment = "End-systole"
	}
	control.SetText(b.moment, moment)
	if b.play.Text != verb {
		b.play.Text = verb
		b.play.SetIcon(icon)
	}
}
