package scan

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/viewer/scan/dicom"
	"sonolens/viewer/scan/internal/source"
)

// The parts of a DICOM segmentation, and the image that one refers to.
type (
	Segmentation = dicom.Segmentation
	Segment      = dicom.Segment
	SegmentPlane = dicom.SegmentPlane
	DICOMImage   = dicom.Image
	// DICOMNames are the UIDs of an image and of its frame of reference. They can identify a patient: match by them, but never show them.
	DICOMNames = dicom.Names
)

// ErrNotSegmentation is wrapped for any file that is not a DICOM segmentation.
var ErrNotSegmentation = dicom.ErrNotSegmentation

// WriteAnonymousDICOM is WriteDerivedDICOM for frames that need not be synthetic, and that a segmentation can lie over.
func WriteAnonymousDICOM(w io.Writer, clip Clip) (DICOMImage, error) {
	return dicom.WriteAnonymous(w, clip)
}

// ReadDICOMImage reads what a segmentation needs to join a scan in its archive, the patient's name included.
func ReadDICOMImage(path string) (DICOMImage, error) { return readFile(path, dicom.ReadImage) }

// WriteSegmentation writes a binary DICOM segmentation of an image.
func WriteSegmentation(w io.Writer, seg *Segmentation, of DICOMImage) error {
	return dicom.WriteSegmentation(w, seg, of)
}

// SegmentedImages lists the images that a DICOM segmentation is of. There is at least one, whose names may be empty.
func SegmentedImages(path string) ([]DICOMNames, error) {
	if NamesOf(path).Instance == "" {
		return nil, named(path, ErrNotSegmentation)
	}
	return readFile(path, dicom.SegmentedImages)
}

// NamesOf is zero for a file that is not DICOM.
func NamesOf(path string) DICOMNames {
	names, _ := readFile(path, func(r io.ReaderAt, length int64) (DICOMNames, error) { return dicom.ReadNames(r, length), nil })
	return names
}

// ReadSegmentation is ReadMasks for a DICOM segmentation. If an image's UID is given, it reads only the masks of that.
func ReadSegmentation(path, instance string, key *Key) (*Masks, error) {
	seg, err := readFile(path, func(r io.ReaderAt, length int64) (*Segmentation, error) {
		return dicom.ReadSegmentation(r, length, instance)
	})
	if err != nil {
		return nil, err
	}
	m := &Masks{path: path, isCropped: true, MMPerPixelX: seg.MMPerPixelX, MMPerPixelY: seg.MMPerPixelY, planes: []SegmentPlane{}}
	var ids []int
	if ids, m.Labels, err = key.number(path, usageOfSegments(seg.Segments)); err != nil {
		return nil, named(path, err)
	}
	for _, plane := range seg.Planes {
		plane.Segment = ids[slices.IndexFunc(seg.Segments, func(s Segment) bool { return s.ID == plane.Segment })]
		m.planes = append(m.planes, plane)
	}
	// With no scan at hand, a plane that names no frame is as far along as its position is among the others.
	var heights []float64
	for _, plane := range m.planes {
		heights = append(heights, height(plane))
	}
	slices.Sort(heights)
	heights, m.Frames = slices.Compact(heights), emptyFrames(1)
	for _, plane := range m.planes {
		if plane.Frame < 0 {
			plane.Frame, _ = slices.BinarySearch(heights, height(plane))
		}
		m.Frames = append(m.Frames, emptyFrames(max(plane.Frame+1-len(m.Frames), 0))...)
		m.Overlapped = Paint(m.Frames[plane.Frame], plane.Segment, plane.Mask.Clone()) || m.Overlapped
	}
	m.Space = Space{Size: seg.Size, Frames: len(m.Frames)}
	return m, nil
}

func height(plane SegmentPlane) float64 {
	if plane.Position == nil {
		return 0
	}
	return r3.Dot(*plane.Position, cmp.Or(r3.Cross(plane.Across, plane.Down), r3.Vec{Z: 1}))
}

func usageOfSegments(segments []Segment) (u usage) {
	for _, s := range segments {
		u.values = append(u.values, value{shade: noShade, name: cmp.Or(s.Name, fmt.Sprint("label ", s.ID)), number: s.ID, color: s.Color})
	}
	return u
}

// placePlanes gives every frame a mask, since writers leave the empty ones out.
func (m *Masks) placePlanes(onto Space) error {
	planes := m.planes
	if slices.ContainsFunc(planes, func(p SegmentPlane) bool { return p.Instance != planes[0].Instance }) {
		own := NamesOf(onto.path).Instance
		if planes = slices.DeleteFunc(slices.Clone(planes), func(p SegmentPlane) bool { return p.Instance != own }); len(planes) == 0 {
			return errors.New("it is of several images, and its scan is none of them")
		}
	}
	m.Frames, m.Overlapped = emptyFrames(onto.Frames), false
	for _, plane := range planes {
		l, first, err := alignPlane(plane, onto)
		if err != nil {
			return err
		}
		placed := make([]LabelMasks, l.onto[2])
		if err := l.copy(placed, plane.Segment, plane.Mask, 0); err != nil {
			return err
		}
		for i, labels := range placed {
			if labels != nil {
				m.Overlapped = Paint(m.Frames[first+i], plane.Segment, labels[plane.Segment]) || m.Overlapped
			}
		}
	}
	return nil
}

// alignPlane also gives the first frame of the volume that the lattice leads into. For a cine that is the one frame.
func alignPlane(plane SegmentPlane, onto Space) (l lattice, first int, err error) {
	size := plane.Mask.Size()
	asStored := lattice{from: [3]int{size.X, size.Y, 1}, onto: [3]int{size.X, size.Y, 1}, axis: [3]int{0, 1, 2}, sign: [3]int{1, 1, 1}}
	// The slices of a volume have positions of their own. The frames of a cine have if the segmentation spaces them out.
	byPosition := plane.Position != nil && (onto.Slices > 0 || plane.Frame < 0 && plane.Spacing.Z != 0)
	switch {
	case plane.Frame >= onto.Frames:
		return l, 0, fmt.Errorf("it reaches frame %d but its scan ends at frame %d", plane.Frame, onto.Frames-1)
	case plane.Frame >= 0 && plane.Preserved && size == onto.Size:
		return asStored, plane.Frame, nil
	case plane.Frame < 0 && onto.Frames > 1 && (!byPosition || onto.extent()[2] < onto.Frames):
		return l, 0, fmt.Errorf("it does not say which of its scan's %d frames each mask is for", onto.Frames)
	case !byPosition:
		onto = onto.oneFrame()
	}
	from, frame := Space{Size: size, Frames: 1, Grid: planeGrid(plane, cmp.Or(onto.Grid, PlainGrid(onto.Size, 1)))}, max(plane.Frame, 0)
	l, aligned := align(from, onto)
	switch {
	case aligned && (l.covers || byPosition || size != onto.Size):
		return l, frame - frame%l.onto[2], nil
	case size != onto.Size:
		return l, 0, fmt.Errorf("the mask is %d×%d but its scan is %d×%d", size.X, size.Y, onto.Size.X, onto.Size.Y)
	case (plane.Frame >= 0 || onto.Frames == 1) && liesAsStored(from.Grid, onto.Grid):
		return asStored, frame, nil
	}
	return l, 0, errMisplaced
}

// planeGrid takes what a plane does not say of itself from its scan.
func planeGrid(plane SegmentPlane, scan *Grid) *Grid {
	if plane.Position == nil {
		return nil
	}
	g := &Grid{Axes: []int{plane.Mask.W, plane.Mask.H}, Origin: *plane.Position, Steps: scan.Steps}
	if plane.Across != (r3.Vec{}) {
		g.Steps = [3]r3.Vec{plane.Across, plane.Down, r3.Cross(plane.Across, plane.Down)}
	}
	return g.WithSpacing(cmp.Or(plane.Spacing.X, r3.Norm(scan.Steps[0])), cmp.Or(plane.Spacing.Y, r3.Norm(scan.Steps[1])), plane.Spacing.Z)
}

func readFile[T any](path string, read func(r io.ReaderAt, length int64) (T, error)) (result T, err error) {
	file, length, err := source.OpenFile(path)
	if err == nil {
		defer func() { _ = file.Close() }()
		result, err = read(file, length)
	}
	if err != nil {
		return result, named(path, err)
	}
	return result, nil
}
