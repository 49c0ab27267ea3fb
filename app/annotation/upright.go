package annotation

import (
	"image"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app/study"
	"sonolens/segmenter/mask"
	"sonolens/viewer/scan"
)

// turn takes what was drawn on a tracked sequence as it is stored, as version 0.1.0 showed it, to the upright picture.
type turn struct {
	size     image.Point
	reversed [2]bool
}

// turnFor reports whether a file that was read for a case has to be turned.
func turnFor(c study.Case, header Header) (turn, bool) {
	mayBeTracked := slices.Contains([]string{".mha", ".mhd", ".nrrd", ".nhdr"}, strings.ToLower(filepath.Ext(c.Path)))
	if header.Upright || header.Saved.IsZero() || !mayBeTracked {
		return turn{}, false
	}
	file, err := scan.Open(c.Path)
	if err != nil {
		return turn{}, false // nothing can be shown on it either
	}
	defer func() { _ = file.Close() }()
	return turn{file.Size, file.Reversed}, file.Reversed != [2]bool{}
}

func (t turn) point(p Point) Point {
	for axis, length := range PointOf(t.size) {
		if t.reversed[axis] {
			p[axis] = length - 1 - p[axis]
		}
	}
	return p
}

func (t turn) mask(m *mask.Mask) *mask.Mask {
	return mask.FromFunc(m.W, m.H, func(x, y int) bool {
		p := t.point(Point{x, y})
		return m.At(p[0], p[1])
	})
}

// record is for one that has just been read, and that nothing shares yet. Its history stays as it was written.
func (t turn) record(r *Record) {
	for _, f := range r.Frames {
		for label, m := range f.Layers {
			f.Layers[label] = t.mask(m)
		}
	}
	for i := range r.Calipers {
		c := &r.Calipers[i]
		c.From, c.To = t.point(c.From), t.point(c.To)
	}
}

func (t turn) setup(s Setup) Setup {
	if area, chosen := s.ChosenArea(); chosen {
		first, last := t.point(PointOf(area.Min)), t.point(PointOf(area.Max.Sub(image.Pt(1, 1))))
		area = image.Rectangle{first.Pixel(), last.Pixel()}.Canon()
		s = s.WithArea(image.Rectangle{area.Min, area.Max.Add(image.Pt(1, 1))})
	}
	return s.WithFill(t.mask(s.FillMask(t.size)))
}
