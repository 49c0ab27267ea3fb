package pipeline

import (
	"cmp"
	"fmt"
	"image"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/segmenter/mask"
	"sonolens/viewer/area"
	"sonolens/viewer/frame"
)

// shape is where the scan lies in every frame of a case.
type shape struct {
	area      image.Rectangle
	footprint *mask.Mask
}

// shape is found once for all frames, so that a cine's scan area holds still. f is the frame at hand.
func (s *Source) shape(setup annotation.Setup, f *frame.Frame, frameIndex int) (shape, error) {
	chosen, isChosen := setup.ChosenArea()
	if isChosen && (chosen.Empty() || !chosen.In(f.Bounds())) {
		return shape{}, fmt.Errorf("%s: the scan area %s is not inside the %d×%d frame", s.Case.Path, FormatArea(chosen), s.Size.X, s.Size.Y)
	}
	// A volume has no scanner's frame, and each slice its own outline.
	if s.Slices > 0 || s.modelled() || chosen == f.Bounds() {
		return shape{area: cmp.Or(chosen, f.Bounds())}, nil
	}
	s.finding.Lock()
	defer s.finding.Unlock()
	found, known := s.shapes[chosen]
	if !known {
		found = s.findShape(s.spreadFrames(f, frameIndex), chosen)
		s.shapes[chosen] = found
	}
	return found, nil
}

// spreadFrames decodes frames from all along a cine, which may start with the probe in the air. A damaged one is passed over.
func (s *Source) spreadFrames(f *frame.Frame, frameIndex int) (frames []*frame.Frame) {
	const mostFrames, mostPixels = 8, 32 << 20
	count := min(s.Frames, mostFrames, max(mostPixels/(s.Size.X*s.Size.Y), 1))
	for n := range count {
		if index := n * (s.Frames - 1) / max(count-1, 1); index == frameIndex {
			frames = append(frames, f)
		} else if other, err := s.Frame(index); err == nil {
			frames = append(frames, other)
		}
	}
	if frames == nil {
		return []*frame.Frame{f}
	}
	return frames
}

func (s *Source) findShape(frames []*frame.Frame, chosen image.Rectangle) shape {
	detected := area.Find(s.RegionBounds(), frames...)
	found := shape{area: cmp.Or(chosen, detected)}
	if detected == s.bounds() && (s.Format != "DICOM" || len(s.Regions) == 0) {
		return found
	}
	found.footprint = area.Footprint(found.area, frames...)
	// What someone has outlined is part of the scan, however black. Only an area that was chosen stays as it is.
	supplied, _ := edit.SuppliedFrames(s.Case, s.Size) // a bad mask is reported where it is used
	outlined := mask.New(s.Size.X, s.Size.Y)
	for _, layers := range supplied {
		outlined.Union(layers.Union(s.Size))
	}
	if !chosen.Empty() {
		outlined = outlined.Crop(chosen).Place(s.Size, chosen.Min)
	}
	found.area, found.footprint = area.Widen(found.area, found.footprint, outlined)
	return found
}

// CheckCovers reports masks of the frame that the scan area would cut by more than a pen's slip.
func (in *Input) CheckCovers(masks ...*mask.Mask) error {
	for _, m := range masks {
		inside := m.Crop(in.Area)
		if in.Footprint != nil {
			inside.Intersect(in.Footprint)
		}
		if lost := m.Area() - inside.Area(); 100*lost > m.Area() {
			return fmt.Errorf("%.0f%% of its mask lies outside the scan area %s; widen that with `sonolens prepare --area`",
				100*float64(lost)/float64(m.Area()), FormatArea(in.Area))
		}
	}
	return nil
}
