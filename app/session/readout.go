package session

import (
	"fmt"
	"strings"

	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
)

// Scores compares the mask with the one that came with the frame.
func (s *Session) Scores() (scores metrics.Scores, hasReference bool) {
	if s.shown == nil || s.shown.reference == nil {
		return scores, false
	}
	scores, err := metrics.Compare(s.shown.reference, s.Mask())
	return scores, err == nil
}

// UnderPointer gives the pixel that the pointer is on and the file's value there.
func (s *Session) UnderPointer() string {
	if s.shown == nil || s.pointer == nil {
		return ""
	}
	at := mask.Pixel(s.pointer.At)
	if !at.In(s.shown.input.Frame.Bounds()) {
		return ""
	}
	return fmt.Sprintf("%d,%d = %s", at.X, at.Y, strings.Trim(fmt.Sprint(s.shown.input.Frame.Values(at)), "[]"))
}

// Dimensions gives the scan area's size, also in millimetres if that is known.
func (s *Session) Dimensions() string {
	if s.shown == nil {
		return ""
	}
	area := s.shown.input.Area
	text := fmt.Sprintf("%d × %d px", area.Dx(), area.Dy())
	if mmX, mmY, ok := s.scale()(area.Min.Add(area.Max).Div(2)); ok {
		text += fmt.Sprintf(", %.1f × %.1f mm", mmX*float64(area.Dx()), mmY*float64(area.Dy()))
	}
	return text
}
