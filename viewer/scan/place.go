package scan

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/segmenter/mask"
)

// Space is the frames that masks lie on.
type Space struct {
	Size           image.Point
	Frames, Slices int
	Grid           *Grid // nil if the file does not say where they lie

	path    string // of a scan, which a DICOM segmentation may refer to
	isDICOM bool   // whose spacing programs disagree about
}

// Space is where the scan's frames lie. A segmentation's layers count once.
func (s *Scan) Space() Space {
	return Space{s.Size, s.Frames / max(s.source.Layers, 1), s.Slices, s.Grid, s.path, s.Format == "DICOM"}
}

// extent is the voxels along each axis of one volume. A cine counts as a volume, as it does to the programs that draw on it.
func (s Space) extent() [3]int {
	if s.Slices > 0 {
		return [3]int{s.Size.X, s.Size.Y, s.Slices}
	}
	return [3]int{s.Size.X, s.Size.Y, s.Frames}
}

func (s Space) voxels() int { return s.Size.X * s.Size.Y * s.Frames }

// oneFrame is the plane of a cine.
func (s Space) oneFrame() Space {
	s.Frames, s.Slices = 1, 0
	return s
}

// IsPlain reports whether the masks are one picture with no place in space, which needs only its scan's size.
func (m *Masks) IsPlain() bool { return m.Space.Grid == nil && m.planes == nil && len(m.Frames) == 1 }

// On returns the masks as they lie on a scan, by the two headers. Axes may be reversed or swapped and the extent
// cropped, but nothing is stretched or cut off. Masks of only the first frame or volume give only those frames.
func (m *Masks) On(onto Space) (*Masks, error) {
	placed := *m
	var err error
	if m.planes != nil {
		err = placed.placePlanes(onto)
	} else {
		err = placed.place(onto)
	}
	if err != nil {
		return nil, named(m.path, err)
	}
	placed.Space, placed.planes = onto, nil
	return &placed, nil
}

func (m *Masks) place(onto Space) error {
	from := m.Space
	if from.Frames == 1 && onto.Slices == 0 && !m.isCropped {
		onto = onto.oneFrame()
	}
	sameSize := from.Size == onto.Size
	if from.Slices > 0 && onto.Slices > 0 && from.Slices != onto.Frames { // scripts also save all volumes as one stack
		sameSize = sameSize && from.Slices == onto.Slices
	}
	l, aligned := align(from, onto)
	switch {
	case aligned && l.covers:
	case sameSize && (from.Frames == onto.Frames || from.Frames == max(onto.Slices, 1) && !m.isCropped) && liesAsStored(from.Grid, onto.Grid):
		return nil
	case aligned && (m.isCropped || l.start != [3]int{}): // else it is more likely a resized mask under its scan's header
	case from.Size != onto.Size:
		return fmt.Errorf("the mask is %d×%d but its scan is %d×%d", from.Size.X, from.Size.Y, onto.Size.X, onto.Size.Y)
	case !sameSize:
		return fmt.Errorf("it has %d slices a volume but its scan has %d", from.Slices, onto.Slices)
	case from.Frames != onto.Frames:
		return fmt.Errorf("it has %d frames but its scan has %d", from.Frames, onto.Frames)
	default:
		return errMisplaced
	}
	volumes := from.Frames / l.from[2]
	if volumes > 1 && volumes != onto.Frames/l.onto[2] {
		return fmt.Errorf("it has %d volumes but its scan has %d", volumes, onto.Frames/l.onto[2])
	}
	frames := emptyFrames(volumes * l.onto[2])
	for i, labels := range m.Frames {
		if m.Ignored[i] != nil {
			labels = maps.Clone(labels)
			labels[ignored] = m.Ignored[i]
		}
		for id, plane := range labels {
			if err := l.copy(frames[i/l.from[2]*l.onto[2]:], id, plane, i%l.from[2]); err != nil {
				return err
			}
		}
	}
	m.Frames = frames
	if m.setIgnoredAside(); l.axis[0] != 0 {
		m.MMPerPixelX, m.MMPerPixelY = 0, 0
	}
	return nil
}

var errMisplaced = errors.New("its orientation, spacing or origin is not its scan's; resample it onto the scan first")

func emptyFrames(count int) []LabelMasks {
	frames := make([]LabelMasks, count)
	for i := range frames {
		frames[i] = LabelMasks{}
	}
	return frames
}

// liesAsStored reports whether voxels of equal number are the same, when the headers do not say so outright. Scripts
// write a mask with no place, or lose its spacing; and for a scan with no place, they make one up.
func liesAsStored(from, onto *Grid) bool {
	switch {
	case from == nil || from.IsUnplaced():
		return true
	case onto == nil:
		return r3.Unit(from.Steps[0]).X*r3.Unit(from.Steps[1]).Y > 0.9999
	}
	return from.LiesOver(onto)
}

// A lattice takes each voxel of a mask to one of its scan.
type lattice struct {
	from, onto [3]int // extents
	start      [3]int // where the first voxel lands
	axis, sign [3]int // along which of the scan's axes each of the mask's runs, and which way
	covers     bool   // the extents are the same
}

// align tries each reading of the two headers, and prefers one by which the mask covers its scan.
func align(from, onto Space) (best lattice, found bool) {
	if from.Grid == nil {
		return best, false
	}
	for _, maskGrid := range from.Grid.Readings() {
		for _, scanGrid := range onto.gridsFor(maskGrid) {
			if l, ok := alignGrids(maskGrid, scanGrid, from.extent(), onto.extent()); ok && l.covers {
				return l, true
			} else if ok && !found {
				best, found = l, true
			}
		}
	}
	return best, found
}

// gridsFor lists where the scan may have lain when a mask was drawn on it. ITK puts one that has no place
// at the origin, and what spacing it takes for that, or for a cine's time, only the mask shows.
func (s Space) gridsFor(m *Grid) []*Grid {
	spacedAsMask := func(g *Grid, axes ...int) *Grid {
		mm := make([]float64, len(g.Steps))
		for _, axis := range axes {
			for _, step := range m.Steps {
				mm[axis] = max(mm[axis], math.Abs(r3.Dot(step, r3.Unit(g.Steps[axis]))))
			}
		}
		return g.WithSpacing(mm...)
	}
	var grids []*Grid
	if s.Grid != nil {
		if grids = s.Grid.Readings(); s.Slices == 0 {
			grids = append(grids, spacedAsMask(s.Grid, 2))
		}
	}
	if s.Grid == nil || s.Grid.IsUnplaced() && s.isDICOM {
		grids = append(grids, spacedAsMask(PlainGrid(s.Size, s.Frames), 0, 1, 2))
	}
	return grids
}

// alignGrids succeeds if every voxel of the mask is nearest to the voxel that the lattice gives it.
func alignGrids(m, s *Grid, from, onto [3]int) (lattice, bool) {
	l := lattice{from: from, onto: onto, axis: [3]int{0, 1, 2}}
	var miss [3]float64 // at the worst corner
	start := s.InVoxels(r3.Sub(m.Origin, s.Origin))
	if from[2] == 1 && onto[2] == 1 {
		start[2] = 0 // programs keep a lone plane's height, or drop it
	}
	for axis, at := range start {
		l.start[axis], miss[axis] = int(math.Round(at)), math.Abs(at-math.Round(at))
	}
	end, taken := l.start, [3]bool{}
	for own, length := range from {
		if length == 1 {
			continue
		}
		step := s.InVoxels(m.Steps[own])
		for axis, part := range step {
			if math.Abs(part) > math.Abs(step[l.axis[own]]) {
				l.axis[own] = axis
			}
		}
		along := l.axis[own]
		if l.sign[own] = int(math.Copysign(1, step[along])); taken[along] {
			return l, false
		}
		step[along] -= float64(l.sign[own])
		taken[along], end[along] = true, end[along]+l.sign[own]*(length-1)
		for axis, part := range step {
			miss[axis] += math.Abs(part) * float64(length-1)
		}
	}
	l.covers = true
	for axis, length := range onto {
		low, high := min(l.start[axis], end[axis]), max(l.start[axis], end[axis])
		if !(miss[axis] < 0.49) || high < 0 || low >= length {
			return l, false
		}
		l.covers = l.covers && low == 0 && high == length-1
	}
	return l, true
}

// copy adds slice z of a label's mask to the frames of one of the scan's volumes.
func (l lattice) copy(frames []LabelMasks, id int, plane *mask.Mask, z int) error {
	landing := func(x, y int) ([3]int, bool) {
		at := l.start
		for own, position := range [3]int{x, y, z} {
			at[l.axis[own]] += l.sign[own] * position
		}
		return at, at[0] >= 0 && at[0] < l.onto[0] && at[1] >= 0 && at[1] < l.onto[1] && at[2] >= 0 && at[2] < l.onto[2]
	}
	for run := range plane.Runs() {
		first, firstInside := landing(run.X0, run.Y)
		last, lastInside := landing(run.X1-1, run.Y)
		if !firstInside || !lastInside {
			return errors.New("by its header, part of the mask lies outside its scan")
		}
		for i := min(first[2], last[2]); i <= max(first[2], last[2]); i++ {
			if frames[i] == nil {
				frames[i] = LabelMasks{}
			}
			labels := frames[i]
			if labels[id] == nil {
				labels[id] = mask.New(l.onto[0], l.onto[1])
			}
			box := image.Rect(first[0], first[1], last[0], last[1])
			labels[id].Rectangle(image.Rectangle{Min: box.Min, Max: box.Max.Add(image.Pt(1, 1))}, true)
		}
	}
	return nil
}
