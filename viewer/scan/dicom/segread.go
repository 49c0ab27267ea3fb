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
	"strings"

	"github.com/lucasb-eyer/go-colorful"
	"github.com/suyashkumar/dicom/pkg/charset"
	"github.com/suyashkumar/dicom/pkg/tag"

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
}

var wantedOfSegmentation = func() map[tag.Tag]interest {
	kinds := maps.Clone(wanted)
	for _, t := range []tag.Tag{
		tag.SegmentSequence, tag.PerFrameFunctionalGroupsSequence, tag.DerivationImageSequence,
		tag.SourceImageSequence, tag.SegmentIdentificationSequence,
	} {
		kinds[t] = wantedSequence
	}
	for _, t := range []tag.Tag{
		tag.SpecificCharacterSet, tag.ManufacturerModelName, tag.SegmentationType, tag.MaximumFractionalValue,
		tag.SegmentNumber, tag.SegmentLabel, tag.SegmentDescription, tag.RecommendedDisplayCIELabValue,
		tag.ReferencedSegmentNumber, tag.ReferencedSOPInstanceUID, tag.ReferencedFrameNumber,
	} {
		kinds[t] = wantedValue
	}
	return kinds
}()

// InstanceUID reads a file's own UID, or gives "" if it is not DICOM.
func InstanceUID(r io.ReaderAt, length int64) string {
	head := make([]byte, preambleLength+len(magic))
	if n, _ := r.ReadAt(head, 0); !Matches(head[:n]) {
		return ""
	}
	f := &file{}
	defer func() { _ = f.close() }()
	// The UID comes early, so it is there even if the rest is damaged.
	_ = f.readElements(r, length, keep{maxKeptBytes, map[tag.Tag]interest{
		tag.TransferSyntaxUID: wantedValue, tag.SOPInstanceUID: wantedValue, tag.MediaStorageSOPInstanceUID: wantedValue,
	}})
	return cmp.Or(f.set.text(tag.SOPInstanceUID), f.set.text(tag.MediaStorageSOPInstanceUID))
}

func (f *file) readSegmentationHeader(r io.ReaderAt, length int64) error {
	err := f.readElements(r, length, keep{maxKeptBytes, wantedOfSegmentation})
	class := f.set.text(tag.MediaStorageSOPClassUID)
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

func (d dataset) sourceImage(frame int) dataset {
	return d.group(frame, tag.DerivationImageSequence).item(tag.SourceImageSequence)
}

// SegmentedInstances lists the images that a segmentation's frames refer to.
func SegmentedInstances(r io.ReaderAt, length int64) ([]string, error) {
	f := &file{}
	defer func() { _ = f.close() }()
	if err := f.readSegmentationHeader(r, length); err != nil {
		return nil, err
	}
	instances := map[string]bool{}
	for i := range f.set.frameGroups() {
		instances[f.set.sourceImage(i).text(tag.ReferencedSOPInstanceUID)] = true
	}
	return slices.Sorted(maps.Keys(instances)), nil
}

// ReadSegmentation reads the masks of one image from a binary, fractional or label-map segmentation.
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
	taken := map[[2]int]bool{}
	for i := range f.set.frameGroups() {
		from, number := f.set.sourceImage(i), f.set.group(i, tag.SegmentIdentificationSequence).integer(tag.ReferencedSegmentNumber)
		if from.text(tag.ReferencedSOPInstanceUID) != instance {
			continue
		}
		index := int(min(from.decimal(tag.ReferencedFrameNumber), source.MaxFrames+1)) - 1
		if taken[[2]int{number, index}] || len(from.decimals(tag.ReferencedFrameNumber)) > 1 {
			return nil, errors.New("its masks do not each name a frame of the image; one that places them only by position is not supported")
		}
		taken[[2]int{number, index}] = true
		masks, err := read(i, number)
		if err != nil {
			return nil, err
		}
		for _, id := range slices.Sorted(maps.Keys(masks)) {
			if !slices.ContainsFunc(seg.Segments, func(s Segment) bool { return s.ID == id }) {
				return nil, fmt.Errorf("frame %d is of segment %d, which is not listed", i, id)
			}
			seg.Planes = append(seg.Planes, SegmentPlane{id, index, masks[id]})
		}
	}
	return seg, nil
}

func (f *file) segments() []Segment {
	coding, err := charset.ParseSpecificCharacterSet(strings.Split(f.set.text(tag.SpecificCharacterSet), `\`))
	var segments []Segment
	for _, item := range f.set[tag.SegmentSequence].items {
		label := source.Label{ID: item.integer(tag.SegmentNumber), Name: item.text(tag.SegmentLabel)}
		if f.set.text(tag.ManufacturerModelName) == programName {
			label.Name = cmp.Or(item.text(tag.SegmentDescription), label.Name)
		} else if err == nil && coding.Ideographic != nil {
			label.Name, _ = coding.Ideographic.String(label.Name) // decoders replace what they cannot read
		}
		if lab := item.words(tag.RecommendedDisplayCIELabValue); len(lab) == 3 {
			label.Color = colorful.Lab(float64(lab[0])/math.MaxUint16, float64(lab[1])/labScale-labZero, float64(lab[2])/labScale-labZero).Clamped().Hex()
		}
		segments = append(segments, Segment{Label: label})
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
