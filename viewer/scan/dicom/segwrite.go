package dicom

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/lucasb-eyer/go-colorful"
	"github.com/suyashkumar/dicom/pkg/tag"
)

const (
	maxLabelLength = 64 // in an LO value
	// DICOM stores a* and b* from -128 to 127 in 16 bits; the colour library has them in hundreds.
	labZero  = 1.28
	labScale = 100 * math.MaxUint16 / math.MaxUint8
)

func code(value, scheme, meaning string) []attributes {
	return []attributes{{tag.CodeValue: value, tag.CodingSchemeDesignator: scheme, tag.CodeMeaning: meaning}}
}

func pointer(t tag.Tag) []int { return []int{int(t.Group), int(t.Element)} }

func decimalText(value float64) string { return strconv.FormatFloat(value, 'g', 9, 64) } // at most 16 characters

func cutTo(text string, length int) string {
	return strings.ToValidUTF8(text[:min(len(text), length)], "")
}

// WriteSegmentation writes a binary segmentation in the study of the image that it refers to.
func WriteSegmentation(w io.Writer, seg *Segmentation, of Image) error {
	pixels := seg.Size.X * seg.Size.Y
	length := (pixels*len(seg.Planes) + 15) / 16 * 2
	if length >= math.MaxUint32 {
		return errors.New("the masks are past DICOM's limit of 4 GiB uncompressed")
	}
	l := layout{size: seg.Size, frames: len(seg.Planes), model: monochrome2, samples: 1, bitsStored: 1}
	if err := writeHeader(w, explicitLittleUID, segmentationClass, l, segmentationAttributes(seg, of)); err != nil {
		return err
	}
	packed := make([]byte, length)
	for i, plane := range seg.Planes {
		for run := range plane.Mask.Runs() {
			row := i*pixels + run.Y*seg.Size.X
			for n := row + run.X0; n < row+run.X1; n++ {
				packed[n>>3] |= 1 << (n & 7)
			}
		}
	}
	if _, err := w.Write(pixelDataHeader("OB", uint32(length))); err != nil {
		return err
	}
	_, err := w.Write(packed)
	return err
}

func segmentationAttributes(seg *Segmentation, of Image) attributes {
	set, dimensions := attributesIn(of, newUID(), newUID()), newUID()
	delete(set, tag.Laterality) // a segment has its own
	set.addContentTime()
	var segments []attributes
	for _, segment := range seg.Segments {
		segments = append(segments, segmentAttributes(segment))
	}
	dimension := func(index, group tag.Tag) attributes {
		return attributes{tag.DimensionOrganizationUID: dimensions, tag.DimensionIndexPointer: pointer(index), tag.FunctionalGroupPointer: pointer(group)}
	}
	indices := []attributes{
		dimension(tag.ReferencedSegmentNumber, tag.SegmentIdentificationSequence), dimension(tag.ImagePositionPatient, tag.PlanePositionSequence),
	}
	if seg.Slices > 0 && seg.Slices < of.frames {
		indices = append(indices, dimension(tag.TemporalPositionIndex, tag.FrameContentSequence))
	}
	frames := frameAttributes(seg, of)
	maps.Copy(set, attributes{
		tag.Modality: "SEG", tag.ImageType: []string{"DERIVED", "PRIMARY"}, tag.SeriesNumber: "2", tag.SeriesDescription: "Segmentation",
		tag.Manufacturer: programName, tag.DeviceSerialNumber: "0", tag.SoftwareVersions: "1",
		tag.ContentLabel: "SEGMENTATION", tag.ContentDescription: "", tag.ContentCreatorName: "",
		tag.BitsAllocated: 1, tag.NumberOfFrames: strconv.Itoa(len(frames)),
		tag.FrameOfReferenceUID: of.FrameOfReference, tag.PositionReferenceIndicator: "",
		tag.SegmentationType: "BINARY", tag.SegmentsOverlap: "NO", tag.SegmentSequence: segments,
		tag.SharedFunctionalGroupsSequence: sharedGroups(seg.Grid), tag.PerFrameFunctionalGroupsSequence: frames,
		tag.DimensionOrganizationSequence: []attributes{{tag.DimensionOrganizationUID: dimensions}}, tag.DimensionIndexSequence: indices,
		tag.ReferencedSeriesSequence: []attributes{{tag.SeriesInstanceUID: of.series, tag.ReferencedInstanceSequence: []attributes{of.reference()}}},
	})
	return set
}

func (i Image) reference() attributes {
	return attributes{tag.ReferencedSOPClassUID: i.class, tag.ReferencedSOPInstanceUID: i.Instance}
}

// segmentAttributes codes every label as tissue, since a name is all that is known of it.
func segmentAttributes(segment Segment) attributes {
	short := strings.Map(func(r rune) rune {
		if r == '\\' || unicode.IsControl(r) {
			return ' '
		}
		return r
	}, segment.Name)
	c, _ := colorful.Hex(segment.Color) // black if it has none
	l, a, b := c.Lab()
	word := func(value float64) int { return min(max(int(math.Round(value)), 0), math.MaxUint16) }
	tissue := code("85756007", "SCT", "Tissue")
	set := attributes{
		tag.SegmentNumber: segment.ID, tag.SegmentLabel: cutTo(short, maxLabelLength), tag.SegmentDescription: cutTo(segment.Name, maxDescription),
		tag.SegmentAlgorithmType: "MANUAL", tag.SegmentedPropertyCategoryCodeSequence: tissue, tag.SegmentedPropertyTypeCodeSequence: tissue,
		tag.RecommendedDisplayCIELabValue: []int{word(l * math.MaxUint16), word((a + labZero) * labScale), word((b + labZero) * labScale)},
	}
	if segment.ModelLabelled {
		set[tag.SegmentAlgorithmType], set[tag.SegmentAlgorithmName] = "AUTOMATIC", programName+", model-labelled"
	}
	return set
}

// frameAttributes ties each plane to its image's frame both ways: viewers go by the reference, or by the position.
func frameAttributes(seg *Segmentation, of Image) (frames []attributes) {
	depth := cmp.Or(seg.Slices, max(of.frames, 1))
	var used []int
	for _, plane := range seg.Planes {
		used = append(used, plane.Frame%depth)
	}
	slices.Sort(used)
	used = slices.Compact(used)
	for _, plane := range seg.Planes {
		from := of.reference()
		from[tag.SpatialLocationsPreserved] = "YES"
		from[tag.PurposeOfReferenceCodeSequence] = code("121322", "DCM", "Source image for image processing operation")
		if of.frames > 1 {
			from[tag.ReferencedFrameNumber] = strconv.Itoa(plane.Frame + 1)
		}
		rank, _ := slices.BinarySearch(used, plane.Frame%depth)
		content := attributes{tag.DimensionIndexValues: []int{plane.Segment, rank + 1}}
		if moment := plane.Frame/depth + 1; depth < of.frames {
			content = attributes{tag.DimensionIndexValues: []int{plane.Segment, rank + 1, moment}, tag.TemporalPositionIndex: moment}
		}
		frames = append(frames, attributes{
			tag.DerivationImageSequence: []attributes{{
				tag.SourceImageSequence: []attributes{from}, tag.DerivationCodeSequence: code("113076", "DCM", "Segmentation"),
			}},
			tag.FrameContentSequence:          []attributes{content},
			tag.PlanePositionSequence:         planePosition(seg.Grid, plane.Frame%depth),
			tag.SegmentIdentificationSequence: []attributes{{tag.ReferencedSegmentNumber: plane.Segment}},
		})
	}
	return frames
}
