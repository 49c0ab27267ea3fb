package dicom

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/lucasb-eyer/go-colorful"
	"github.com/suyashkumar/dicom/pkg/tag"
	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/segmenter/mask"
	"sonolens/viewer/scan/internal/source"
)

const (
	segmentationClass = storageRoot + "66.4"
	labelMapClass     = storageRoot + "66.7"
)

// ErrNotSegmentation marks any other kind of file.
var ErrNotSegmentation = errors.New("is not a DICOM segmentation")

// Segmentation is masks of one image.
type Segmentation struct {
	Size                     image.Point
	MMPerPixelX, MMPerPixelY float64 // 0 if unknown
	Segments                 []Segment
	Planes                   []SegmentPlane

	// For writing: where the image's frames lie, and how many make a volume. A cine's are stacked, as ITK reads it.
	Grid   *source.Grid
	Slices int
}

// Segment is a label. To be written, segments are numbered from 1 without gaps.
type Segment struct {
	source.Label
	ModelLabelled bool
}

// SegmentPlane is one segment's mask of one frame, which counts from 0 and is -1 if the file does not say.
type SegmentPlane struct {
	Segment, Frame int
	Mask           *mask.Mask

	// The rest is only read, and is zero where the file does not say.
	Instance     string // of the image
	Preserved    bool   // each pixel lies on the image's of the same number
	Position     *r3.Vec
	Across, Down r3.Vec
	Spacing      r3.Vec // in millimetres: across, down, and to the next plane
}

var wantedOfSegmentation = func() map[tag.Tag]interest {
	kinds := maps.Clone(wanted)
	for _, t := range []tag.Tag{
		tag.SegmentSequence, tag.PerFrameFunctionalGroupsSequence, tag.DerivationImageSequence,
		tag.SourceImageSequence, tag.SegmentIdentificationSequence, tag.ReferencedSeriesSequence, tag.ReferencedInstanceSequence,
	} {
		kinds[t] = wantedSequence
	}
	for _, t := range []tag.Tag{
		tag.SpecificCharacterSet, tag.ManufacturerModelName, tag.SegmentationType, tag.MaximumFractionalValue,
		tag.SegmentNumber, tag.SegmentLabel, tag.SegmentDescription, tag.RecommendedDisplayCIELabValue,
		tag.ReferencedSegmentNumber, tag.ReferencedSOPInstanceUID, tag.ReferencedFrameNumber, tag.SpatialLocationsPreserved, tag.FrameOfReferenceUID,
	} {
		kinds[t] = wantedValue
	}
	return kinds
}()

func (f *file) readSegmentationHeader(r io.ReaderAt, length int64) error {
	err := f.readElements(r, length, keep{maxKeptBytes, wantedOfSegmentation})
	class := f.set.class()
	switch {
	case class != segmentationClass && class != labelMapClass && f.set.text(tag.SegmentationType) == "":
		return ErrNotSegmentation
	case err != nil:
		return err
	case len(f.set.frameGroups()) == 0 || len(f.set.frameGroups()) != max(int(f.set.decimal(tag.NumberOfFrames)), 1):
		return errors.New("the segmentation does not describe each of its frames")
	}
	return nil
}

// sourceImage is the image that a frame refers to, or else the only one that the file does.
func (d dataset) sourceImage(frame int) dataset {
	listed := d.group(frame, tag.DerivationImageSequence)[tag.SourceImageSequence].items
	if len(listed) == 0 {
		listed = d.item(tag.ReferencedSeriesSequence)[tag.ReferencedInstanceSequence].items
	}
	if len(listed) != 1 {
		return nil
	}
	return listed[0]
}

// SegmentedImages lists the images that a segmentation's frames refer to.
func SegmentedImages(r io.ReaderAt, length int64) (images []Names, err error) {
	f := &file{}
	defer func() { _ = f.close() }()
	if err := f.readSegmentationHeader(r, length); err != nil {
		return nil, err
	}
	instances := map[string]bool{}
	for i := range f.set.frameGroups() {
		instances[f.set.sourceImage(i).text(tag.ReferencedSOPInstanceUID)] = true
	}
	for _, instance := range slices.Sorted(maps.Keys(instances)) {
		images = append(images, Names{instance, f.set.text(tag.FrameOfReferenceUID)})
	}
	return images, nil
}

// ReadSegments reads a segmentation's labels alone.
func ReadSegments(r io.ReaderAt, length int64) ([]Segment, error) {
	f := &file{}
	defer func() { _ = f.close() }()
	err := f.readSegmentationHeader(r, length)
	return f.segments(), err
}

// ReadSegmentation reads a binary, fractional or label-map segmentation: the masks of one image, or all if instance is empty.
func ReadSegmentation(r io.ReaderAt, length int64, instance string) (*Segmentation, error) {
	f := &file{}
	defer func() { _ = f.close() }()
	if err := f.readSegmentationHeader(r, length); err != nil {
		return nil, err
	}
	seg := &Segmentation{Size: image.Pt(f.set.integer(tag.Columns), f.set.integer(tag.Rows)), Segments: f.segments()}
	seg.MMPerPixelX, seg.MMPerPixelY, _ = f.set.spacing(0)
	read, err := f.planeReader(seg.Size)
	if err != nil {
		return nil, err
	}
	for i := range f.set.frameGroups() {
		plane := f.set.plane(i)
		if instance != "" && plane.Instance != instance {
			continue
		}
		masks, err := read(i, f.set.group(i, tag.SegmentIdentificationSequence).integer(tag.ReferencedSegmentNumber))
		if err != nil {
			return nil, err
		}
		for _, id := range slices.Sorted(maps.Keys(masks)) {
			if !slices.ContainsFunc(seg.Segments, func(s Segment) bool { return s.ID == id }) {
				return nil, fmt.Errorf("frame %d is of segment %d, which is not listed", i, id)
			}
			plane.Segment, plane.Mask = id, masks[id]
			seg.Planes = append(seg.Planes, plane)
		}
	}
	return seg, nil
}

// plane says where a frame of a segmentation lies.
func (d dataset) plane(frame int) SegmentPlane {
	of := d.sourceImage(frame)
	plane := SegmentPlane{Frame: -1, Instance: of.text(tag.ReferencedSOPInstanceUID), Preserved: of.text(tag.SpatialLocationsPreserved) == "YES"}
	if numbers := of.decimals(tag.ReferencedFrameNumber); len(numbers) == 1 && numbers[0] >= 1 {
		plane.Frame = int(min(numbers[0], source.MaxFrames+1)) - 1
	}
	if position, ok := d.position(frame); ok {
		plane.Position = &position
	}
	if across, down, ok := d.orientation(frame); ok {
		plane.Across, plane.Down = across, down
	}
	mmX, mmY, mmZ := d.spacing(frame)
	plane.Spacing = r3.Vec{X: mmX, Y: mmY, Z: math.Abs(mmZ)}
	return plane
}

func (f *file) segments() []Segment {
	var segments []Segment
	for _, item := range f.set[tag.SegmentSequence].items {
		label := source.Label{ID: item.integer(tag.SegmentNumber), Name: item.text(tag.SegmentLabel)}
		if f.set.text(tag.ManufacturerModelName) == programName {
			label.Name = cmp.Or(item.text(tag.SegmentDescription), label.Name)
		}
		label.Name = f.set.decoded(label.Name)
		if lab := item.words(tag.RecommendedDisplayCIELabValue); len(lab) == 3 {
			label.Color = colorful.Lab(float64(lab[0])/math.MaxUint16, float64(lab[1])/labScale-labZero, float64(lab[2])/labScale-labZero).Clamped().Hex()
		}
		if label.ID > 0 { // a label map lists its background too
			segments = append(segments, Segment{Label: label})
		}
	}
	return segments
}

// planeReader returns a function from a frame and the segment that it is said to be of to its masks by segment.
func (f *file) planeReader(size image.Point) (func(i, segment int) (map[int]*mask.Mask, error), error) {
	if f.set.integer(tag.BitsAllocated) == 1 {
		return f.bitReader(size)
	}
	var err error
	if f.layout, err = readLayout(f.set); err != nil {
		return nil, err
	}
	decode, err := f.decoder()
	isLabelMap, half := f.set.text(tag.SegmentationType) == "LABELMAP", cmp.Or(f.set.integer(tag.MaximumFractionalValue), 1)/2
	return func(i, segment int) (map[int]*mask.Mask, error) {
		s, err := decode(i)
		if err != nil {
			return nil, err
		}
		f.layout.normalize(s)
		masks := map[int]*mask.Mask{}
		for n := range size.X * size.Y {
			value := int(s.bytes[n*f.layout.sampleBytes])
			if f.layout.sampleBytes == 2 {
				value = value<<8 | int(s.bytes[2*n+1])
			}
			if isLabelMap && value == 0 || !isLabelMap && value <= half {
				continue
			} else if !isLabelMap {
				value = segment
			}
			if masks[value] == nil {
				if masks[value] = mask.New(size.X, size.Y); len(masks) > math.MaxUint8 {
					return nil, fmt.Errorf("frame %d is past the limit of %d labels", i, math.MaxUint8)
				}
			}
			masks[value].Set(n%size.X, n/size.X, true)
		}
		return masks, nil
	}, err
}

// bitReader reads frames of one bit a pixel, which follow each other without padding, low bits first.
func (f *file) bitReader(size image.Point) (func(i, segment int) (map[int]*mask.Mask, error), error) {
	frames, pixels := len(f.set.frameGroups()), int64(size.X*size.Y)
	if err := source.CheckSize(size, frames); err != nil {
		return nil, err
	}
	if f.pixels.length == undefinedLength {
		return nil, errors.New("a compressed segmentation of one bit a pixel is not supported; save it uncompressed")
	}
	have, err := f.data.Available(f.pixelsAt + f.pixels.length)
	if present := int(8 * (have - f.pixelsAt) / pixels); err == nil && present < frames {
		err = source.CutShort(present, frames)
	}
	swapped := f.syntax.order() != implicitLittle.order && f.pixels.vr == "OW"
	return func(i, segment int) (map[int]*mask.Mask, error) {
		m, err := f.readBits(f.pixelsAt, swapped, size, i)
		return map[int]*mask.Mask{segment: m}, err
	}, err
}
