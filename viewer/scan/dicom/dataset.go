package dicom

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"
)

type interest int

const (
	unwanted interest = iota
	wantedValue
	wantedSequence
	wantedPlace // of a value that is read later, if at all
)

var syntheticData = tag.Tag{Group: 0x0008, Element: 0x001c}

// wanted lists all that is read from an image's header. Nothing about the patient is in it.
var wanted = func() map[tag.Tag]interest {
	kinds := map[tag.Tag]interest{
		tag.SequenceOfUltrasoundRegions: wantedSequence, tag.SharedFunctionalGroupsSequence: wantedSequence,
		tag.PerFrameFunctionalGroupsSequence: wantedSequence, tag.PixelMeasuresSequence: wantedSequence,
		tag.PlanePositionSequence: wantedSequence, tag.PlanePositionVolumeSequence: wantedSequence,
		tag.PlaneOrientationSequence: wantedSequence, tag.PlaneOrientationVolumeSequence: wantedSequence,
	}
	for _, t := range []tag.Tag{
		tag.TransferSyntaxUID, tag.MediaStorageSOPClassUID, tag.DerivationDescription, syntheticData,
		tag.Rows, tag.Columns, tag.NumberOfFrames, tag.SamplesPerPixel, tag.PhotometricInterpretation, tag.PlanarConfiguration,
		tag.BitsAllocated, tag.BitsStored, tag.HighBit, tag.PixelRepresentation, tag.PixelSpacing,
		tag.WindowCenter, tag.WindowWidth, tag.RescaleSlope, tag.RescaleIntercept,
		tag.FrameTime, tag.FrameTimeVector, tag.CineRate, tag.RecommendedDisplayFrameRate,
		tag.SOPClassUID, tag.PixelAspectRatio, tag.SpacingBetweenSlices, qlabSlices, qlabSliceStep,
		tag.ImagePositionPatient, tag.ImageOrientationPatient, tag.ImagePositionVolume, tag.ImageOrientationVolume,
		tag.LossyImageCompression, tag.LossyImageCompressionMethod, tag.LossyImageCompressionRatio,
		tag.RegionFlags, tag.RegionSpatialFormat, tag.PhysicalUnitsXDirection, tag.PhysicalUnitsYDirection, tag.PhysicalDeltaX, tag.PhysicalDeltaY,
		tag.RegionLocationMinX0, tag.RegionLocationMinY0, tag.RegionLocationMaxX1, tag.RegionLocationMaxY1,
	} {
		kinds[t] = wantedValue
	}
	for _, channel := range paletteTags {
		kinds[channel.descriptor], kinds[channel.plain], kinds[channel.segmented] = wantedValue, wantedValue, wantedValue
	}
	for group := uint16(firstOverlayGroup); group <= lastOverlayGroup; group += 2 {
		for _, element := range []uint16{overlayRows, overlayColumns, overlayFrames, overlayOrigin, overlayFirstFrame} {
			kinds[tag.Tag{Group: group, Element: element}] = wantedValue
		}
		kinds[tag.Tag{Group: group, Element: overlayData}] = wantedPlace
	}
	return kinds
}()

// dataset holds the wanted elements. A missing or malformed one reads as zero.
type dataset map[tag.Tag]value

type value struct {
	bytes []byte
	order binary.ByteOrder
	items []dataset

	at, length int64 // of a value that was not read
	swapped    bool  // its bytes are paired as big-endian words
}

func (d dataset) text(t tag.Tag) string { return strings.Trim(string(d[t].bytes), " \x00") }

// integer reads a US or UL value.
func (d dataset) integer(t tag.Tag) int {
	switch v := d[t]; len(v.bytes) {
	case 2:
		return int(v.order.Uint16(v.bytes))
	case 4:
		return int(int32(v.order.Uint32(v.bytes))) // some scanners put negative corners in unsigned fields
	}
	return 0
}

func (d dataset) words(t tag.Tag) []uint16 {
	v := d[t]
	words := make([]uint16, len(v.bytes)/2)
	for i := range words {
		words[i] = v.order.Uint16(v.bytes[2*i:])
	}
	return words
}

// doubles reads an FD value.
func (d dataset) doubles(t tag.Tag) []float64 {
	v := d[t]
	numbers := make([]float64, len(v.bytes)/8)
	for i := range numbers {
		numbers[i] = math.Float64frombits(v.order.Uint64(v.bytes[8*i:]))
	}
	return numbers
}

func (d dataset) double(t tag.Tag) float64 {
	if numbers := d.doubles(t); len(numbers) == 1 {
		return numbers[0]
	}
	return 0
}

// decimals reads a DS or IS value.
func (d dataset) decimals(t tag.Tag) []float64 {
	var numbers []float64
	for field := range strings.SplitSeq(d.text(t), `\`) {
		number, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

func (d dataset) decimal(t tag.Tag) float64 {
	if numbers := d.decimals(t); len(numbers) > 0 {
		return numbers[0]
	}
	return 0
}

// item gives a sequence's first item.
func (d dataset) item(t tag.Tag) dataset {
	if items := d[t].items; len(items) > 0 {
		return items[0]
	}
	return nil
}
