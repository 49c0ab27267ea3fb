package ui

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"maps"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/session"
	"sonolens/ui/control"
	"sonolens/viewer"
)

// trackInset is from a slider's edge to the end of its track.
const trackInset = 11

// track is a slider over one axis of a file's frames, with a mark at each that is annotated.
type track struct {
	content fyne.CanvasObject
	slider  *control.Slider
	marks   *canvas.Raster
	marked  map[int]annotation.Origin // by place
}

// newTrack takes the axis as a field of a position.
func newTrack(p *part, name func() string, axis func(*session.Position) *int) *track {
	s, t := p.session, &track{}
	t.slider = control.NewSlider(0, 1, 1, func(place float64) {
		position := s.PositionOf(s.FrameIndex())
		*axis(&position) = int(place)
		s.ShowPosition(position)
	})
	t.marks = canvas.NewRaster(t.drawMarks)
	label := p.text(smallLine(), func() string {
		return fmt.Sprintf("%s %d of %d", name(), *axis(new(s.PositionOf(s.FrameIndex())))+1, *axis(new(s.Extent())))
	})
	p.onChange(func() {
		here, marked := s.PositionOf(s.FrameIndex()), map[int]annotation.Origin{}
		for index, origin := range s.AnnotatedFrames() {
			along, position := here, s.PositionOf(index)
			if *axis(&along) = *axis(&position); along == position {
				marked[*axis(&position)] = origin
			}
		}
		if last := float64(max(*axis(new(s.Extent()))-1, 1)); last != t.slider.Max || !maps.Equal(marked, t.marked) {
			t.slider.Max, t.marked = last, marked
			t.slider.Refresh()
			t.marks.Refresh()
		}
		t.slider.Display(float64(*axis(&here)))
	})
	underlay := container.New(layout.NewCustomPaddedLayout(0, 0, trackInset, trackInset), t.marks)
	t.content = container.NewBorder(nil, nil, nil, control.Width(118, label), container.NewStack(underlay, t.slider))
	return t
}

// drawMarks is teal for a person's work, and amber for what nobody has looked over.
func (t *track) drawMarks(width, height int) image.Image {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	half := max(height/16, 1)
	for place, origin := range t.marked {
		var tint color.Color = viewer.SyntheticColor
		if edit.IsProtected(origin) {
			tint = theme.Color(theme.ColorNamePrimary)
		}
		x := half + int(float64(place)/t.slider.Max*float64(width-2*half))
		draw.Draw(picture, image.Rect(x-half, 0, x+half, height/4), image.NewUniform(tint), image.Point{}, draw.Src)
	}
	return picture
}

// newTimeline is the controls of a cine or a volume.
func newTimeline(p *part) fyne.CanvasObject {
	s := p.session
	times := newTrack(p, func() string {
		if s.Extent().Slice > 1 {
			return "Time"
		}
		return "Frame"
	}, func(at *session.Position) *int { return &at.Time })
	slices := newTrack(p, func() string { return "Slice" }, func(at *session.Position) *int { return &at.Slice })
	tracks := container.NewGridWithRows(1)
	p.addWhen(func() bool { return s.Extent().Slice > 1 }, tracks, slices.content)
	p.addWhen(func() bool { return s.Extent().Time > 1 }, tracks, times.content)

	play := p.tips.Button(theme.MediaPlayIcon(), "Play or pause (Shift+C)", func() { togglePlay(s) })
	speed := control.NewChoice([]float64{0.1, 0.25, 0.5, 1, 2, 4}, func(speed float64) string { return fmt.Sprintf("%g×", speed) }, s.SetSpeed)
	p.onChange(func() {
		if speed.Display(s.Speed()); s.Playing() {
			play.Display(theme.MediaPauseIcon(), true)
		} else {
			play.Display(theme.MediaPlayIcon(), false)
		}
	})
	return container.NewPadded(container.NewBorder(nil, nil, container.NewHBox(play, control.Width(78, speed)), nil, tracks))
}

func togglePlay(s *session.Session) {
	if s.Playing() {
		s.Pause()
	} else {
		s.Play()
	}
}
