package dicom

import (
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"sonolens/viewer/frame"
	"sonolens/viewer/scan/internal/source"
)

const (
	ultrasoundImage      = storageRoot + "6.1"
	ultrasoundMultiFrame = storageRoot + "3.1"
	maxDescription       = 1024 // in an ST value
)

// requiredButEmpty are the type 2 elements of the ultrasound objects.
var requiredButEmpty = []tag.Tag{
	tag.PatientName, tag.PatientID, tag.PatientBirthDate, tag.PatientSex, tag.PatientOrientation, tag.Laterality,
	tag.StudyDate, tag.StudyTime, tag.StudyID, tag.AccessionNumber, tag.ReferringPhysicianName, tag.Manufacturer,
}

// WriteDerived writes a clip as an uncompressed 8-bit ultrasound image, in a study of its own.
func WriteDerived(w io.Writer, clip source.Clip) error {
	if clip.Synthetic == "" {
		return errors.New("a derived DICOM file must say what made it")
	}
	l := layout{frames: clip.Frames, model: monochrome2, samples: 1, sampleBytes: 1, bitsStored: 8}
	var length int64
	begin := func(first *frame.Frame) error {
		if l.size = first.Size(); first.IsColor() {
			l.model, l.samples = rgb, 3
		}
		if length = int64(l.frameLength()) * int64(l.frames); length >= math.MaxUint32 {
			return errors.New("the frames are past DICOM's limit of 4 GiB uncompressed")
		}
		class := ultrasoundImage
		if l.frames > 1 {
			class = ultrasoundMultiFrame
		}
		if err := writeHeader(w, explicitLittleUID, class, l, derivedAttributes(clip)); err != nil {
			return err
		}
		_, err := w.Write(pixelDataHeader("OB", uint32(length+length%2)))
		return err
	}
	write := func(f *frame.Frame) error {
		_, err := w.Write(storedBytes(f, l))
		return err
	}
	if err := clip.Each(begin, write); err != nil {
		return err
	}
	_, err := w.Write(make([]byte, length%2))
	return err
}

func storedBytes(f *frame.Frame, l layout) []byte {
	if l.samples == 1 {
		return f.Gray(frame.Luma).Pix[:l.pixels()]
	}
	stored, pix := make([]byte, l.frameLength()), f.RGBA().Pix
	for i := range l.pixels() {
		stored[3*i], stored[3*i+1], stored[3*i+2] = pix[4*i], pix[4*i+1], pix[4*i+2]
	}
	return stored
}

func derivedAttributes(clip source.Clip) attributes {
	description := source.SyntheticPrefix + clip.Synthetic
	set := attributes{
		tag.SpecificCharacterSet: "ISO_IR 192", tag.Modality: "US", tag.ImageType: []string{"DERIVED", "SECONDARY"},
		tag.StudyInstanceUID: newUID(), tag.SeriesInstanceUID: newUID(), tag.SeriesNumber: "1", tag.InstanceNumber: "1",
		tag.SeriesDescription: "SYNTHETIC, not for diagnosis", tag.ManufacturerModelName: "Sonolens", syntheticData: "YES",
		tag.DerivationDescription: strings.ToValidUTF8(description[:min(len(description), maxDescription)], ""),
	}
	for _, t := range requiredButEmpty {
		set[t] = ""
	}
	if clip.Frames > 1 {
		set[tag.FrameIncrementPointer], set[tag.FrameTime] = []int{int(tag.FrameTime.Group), int(tag.FrameTime.Element)}, "0"
		if clip.FrameRate > 0 {
			set[tag.FrameTime] = strconv.FormatFloat(1000/clip.FrameRate, 'g', 10, 64)
		}
	}
	var items []attributes
	for _, region := range clip.Regions {
		const tissue = 1
		unit := 0
		if region.MMPerPixelX > 0 {
			unit = unitCentimetre
		}
		items = append(items, attributes{
			tag.RegionSpatialFormat: spatialFormat2D, tag.RegionDataType: tissue, tag.RegionFlags: 0,
			tag.RegionLocationMinX0: region.Bounds.Min.X, tag.RegionLocationMinY0: region.Bounds.Min.Y,
			tag.RegionLocationMaxX1: region.Bounds.Max.X - 1, tag.RegionLocationMaxY1: region.Bounds.Max.Y - 1,
			tag.PhysicalUnitsXDirection: unit, tag.PhysicalUnitsYDirection: unit,
			tag.PhysicalDeltaX: region.MMPerPixelX / 10, tag.PhysicalDeltaY: region.MMPerPixelY / 10,
		})
	}
	if items != nil {
		set[tag.SequenceOfUltrasoundRegions] = items
	}
	return set
}
