package session

import (
	"fmt"
	"strings"

	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/measure"
)

// measured is the preview if there is one, and else the mask.
func (s *Session) measured() *mask.Mask {
	if s.preview != nil {
		return s.preview
	}
	return s.Mask()
}

// Scores compares the preview, or else the mask, with the mask that came with the frame.
func (s *Session) Scores() (scores metrics.Scores, hasReference bool) {
	if s.shown == nil || s.shown.reference == nil {
		return scores, false
	}
	scores, err := metrics.Compare(s.shown.reference, s.measured())
	return scores, err == nil
}

// Lesions measures the largest pieces of the preview, or else of the current label, and counts them all.
func (s *Session) Lesions(most int) (largest []measure.Lesion, count int) {
	if s.shown == nil {
		return nil, 0
	}
	m := s.preview
	if m == nil {
		m = s.layers().Of(s.label, s.shown.doc.Size)
	}
	pieces := m.Pieces()
	for _, piece := range pieces[:min(most, len(pieces))] {
		largest = append(largest, measure.Piece(piece, s.scale()))
	}
	return largest, len(pieces)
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
