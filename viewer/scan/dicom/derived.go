package dicom

import (
	"errors"
	"io"
	"maps"
	"math"
	"strconv"

	"github.com/suyashkumar/dicom/pkg/tag"

	"sonolens/viewer/frame"
	"sonolens/viewer/scan/internal/source"
)

const (
	ultrasoundImage      = storageRoot + "6.1"
	ultrasoundMultiFrame = storageRoot + "3.1"
	programName          = "Sonolens"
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
	_, err := WriteAnonymous(w, clip)
	return err
}

// WriteAnonymous is WriteDerived for a clip that need not be synthetic.
func WriteAnonymous(w io.Writer, clip source.Clip) (Image, error) {
	written := Image{
		Names: Names{newUID(), newUID()}, study: newUID(), series: newUID(), class: ultrasoundImage, frames: clip.Frames, loss: clip.Loss, patient: attributes{},
	}
	if clip.Cleaning != "" {
		written.patient = attributes{tag.PatientIdentityRemoved: "YES", tag.DeidentificationMethod: []string{"New header with no patient, dates or source UIDs", clip.Cleaning}}
	}
	if clip.Frames > 1 {
		written.class = ultrasoundMultiFrame
	}
	l := layout{frames: clip.Frames, model: monochrome2, samples: 1, sampleBytes: 1, bitsStored: 8}
	var length int64
	begin := func(first *frame.Frame) error {
		if l.size = first.Size(); first.IsColor() {
			l.model, l.samples = rgb, 3
		}
		if clip.Slices > 0 {
			written.class = map[bool]string{false: greyStack, true: colourStack}[first.IsColor()]
		}
		if length = int64(l.frameLength()) * int64(l.frames); length >= math.MaxUint32 {
			return errors.New("the frames are past DICOM's limit of 4 GiB uncompressed")
		}
		if err := writeHeader(w, explicitLittleUID, written.class, l, derivedAttributes(clip, written)); err != nil {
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
		return written, err
	}
	_, err := w.Write(make([]byte, length%2))
	return written, err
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

// attributesIn start an object in an image's study.
func attributesIn(of Image, series, instance string) attributes {
	set := attributes{
		tag.SpecificCharacterSet: "ISO_IR 192", tag.ManufacturerModelName: programName,
		tag.StudyInstanceUID: of.study, tag.SeriesInstanceUID: series, tag.SeriesNumber: "1", tag.InstanceNumber: "1",
		tag.SOPInstanceUID: instance, tag.MediaStorageSOPInstanceUID: instance,
	}
	for _, t := range requiredButEmpty {
		set[t] = ""
	}
	maps.Copy(set, of.patient)
	set.addLoss(of.loss)
	return set
}

// addLoss keeps the record of lossy compression, which no later copy may clear.
func (a attributes) addLoss(loss source.Loss) {
	if a[tag.LossyImageCompression] = "00"; loss.Lossy {
		a[tag.LossyImageCompression] = "01"
	}
	if loss.Methods != nil {
		a[tag.LossyImageCompressionMethod] = loss.Methods
	}
	if loss.Ratios != nil {
		a[tag.LossyImageCompressionRatio] = loss.Ratios
	}
}

func derivedAttributes(clip source.Clip, written Image) attributes {
	set := attributesIn(written, written.series, written.Instance)
	set[tag.Modality], set[tag.ImageType] = "US", []string{"DERIVED", "SECONDARY"}
	if clip.Synthetic != "" {
		set[tag.SeriesDescription], set[syntheticData] = "SYNTHETIC, not for diagnosis", "YES"
		set[tag.DerivationDescription] = cutTo(source.SyntheticPrefix+clip.Synthetic, maxDescription)
	}
	if clip.Frames > 1 {
		set[tag.FrameIncrementPointer], set[tag.FrameTime] = pointer(tag.FrameTime), "0"
		if clip.FrameRate > 0 {
			set[tag.FrameTime] = decimalText(1000 / clip.FrameRate)
		}
	}
	if ratio := aspectRatio(clip.PixelAspect); ratio.Y > 0 && ratio.X != ratio.Y {
		set[tag.PixelAspectRatio] = []string{strconv.Itoa(ratio.Y), strconv.Itoa(ratio.X)}
	}
	var items []attributes
	for _, region := range clip.Regions {
		const tissue = 1
		unit, flags := 0, 0
		if region.Behind {
			flags = lowPriority
		}
		if region.MMPerPixelX > 0 {
			unit = unitCentimetre
		}
		items = append(items, attributes{
			tag.RegionSpatialFormat: spatialFormat2D, tag.RegionDataType: tissue, tag.RegionFlags: flags,
			tag.RegionLocationMinX0: region.Bounds.Min.X, tag.RegionLocationMinY0: region.Bounds.Min.Y,
			tag.RegionLocationMaxX1: region.Bounds.Max.X - 1, tag.RegionLocationMaxY1: region.Bounds.Max.Y - 1,
			tag.PhysicalUnitsXDirection: unit, tag.PhysicalUnitsYDirection: unit,
			tag.PhysicalDeltaX: region.MMPerPixelX / 10, tag.PhysicalDeltaY: region.MMPerPixelY / 10,
		})
	}
	if items != nil {
		set[tag.SequenceOfUltrasoundRegions] = items
	}
	if clip.Grid != nil {
		set.addPlace(clip, written)
	}
	return set
}
