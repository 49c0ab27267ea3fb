package dicom

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/suyashkumar/dicom/pkg/tag"

	"sonolens/viewer/scan/internal/source"
)

// The photometric interpretations that are told apart by name.
const (
	monochrome1   = "MONOCHROME1"
	monochrome2   = "MONOCHROME2"
	paletteColor  = "PALETTE COLOR"
	rgb           = "RGB"
	ybrFull       = "YBR_FULL"
	ybrFull422    = "YBR_FULL_422"
	ybrPartial422 = "YBR_PARTIAL_422"
)

var samplesPerPixel = map[string]int{
	monochrome1: 1, monochrome2: 1, paletteColor: 1,
	rgb: 3, ybrFull: 3, ybrFull422: 3, ybrPartial422: 3, "YBR_PARTIAL_420": 3, "YBR_RCT": 3, "YBR_ICT": 3,
}

// layout is the image pixel module.
type layout struct {
	size        image.Point
	frames      int
	model       string
	samples     int
	sampleBytes int
	bitsStored  int
	lowBit      int
	signed      bool
	planar      bool
}

func readLayout(set dataset) (layout, error) {
	allocated := set.integer(tag.BitsAllocated)
	l := layout{
		size:        image.Pt(set.integer(tag.Columns), set.integer(tag.Rows)),
		frames:      1,
		model:       set.text(tag.PhotometricInterpretation),
		samples:     max(set.integer(tag.SamplesPerPixel), 1),
		sampleBytes: allocated / 8,
		bitsStored:  set.integer(tag.BitsStored),
		signed:      set.integer(tag.PixelRepresentation) == 1,
		planar:      set.integer(tag.PlanarConfiguration) == 1,
	}
	if set.text(tag.NumberOfFrames) != "" {
		count := set.decimals(tag.NumberOfFrames)
		if len(count) != 1 || count[0] < 0 || count[0] != math.Trunc(count[0]) {
			return l, errors.New("the number of frames in the header is not a count")
		}
		l.frames = int(min(max(count[0], 1), math.MaxInt32))
	}
	l.frames *= max(set.qlabSlices(), 1)
	if l.bitsStored < 1 || l.bitsStored > allocated {
		l.bitsStored = allocated
	}
	if high := set.integer(tag.HighBit); high >= l.bitsStored && high < allocated {
		l.lowBit = high + 1 - l.bitsStored
	}
	if l.model == "" && l.samples == 1 {
		l.model = monochrome2
	}
	switch want, known := samplesPerPixel[l.model]; {
	case !known:
		return l, errors.New("the photometric interpretation is none of grey, palette, RGB and YBR")
	case l.samples != want:
		return l, fmt.Errorf("%s cannot have %d samples a pixel", l.model, l.samples)
	case allocated != 8 && allocated != 16:
		return l, fmt.Errorf("DICOM with %d bits a sample is not supported, only 8 and 16", allocated)
	}
	return l, source.CheckSize(l.size, l.frames)
}

func (l layout) String() string { return fmt.Sprintf("%s, %d bits", l.model, l.bitsStored) }

func (l layout) pixels() int { return l.size.X * l.size.Y }

// frameLength is the bytes in a frame that has all its samples.
func (l layout) frameLength() int { return l.pixels() * l.samples * l.sampleBytes }
