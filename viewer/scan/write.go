package scan

import (
	"context"
	"encoding/binary"
	"image"
	"io"
	"math"
	"strconv"

	"sonolens/viewer/frame"
	"sonolens/viewer/scan/dicom"
	"sonolens/viewer/scan/internal/source"
	"sonolens/viewer/scan/picture"
	"sonolens/viewer/scan/video"
	"sonolens/viewer/scan/volume"
)

// Clip is what the writers take: Frames, a Frame callback, and optionally FrameRate, Regions and Synthetic.
type Clip = source.Clip

// Volume is what WriteNIfTI and WriteNRRD take: a Grid, a Slice callback, and whether its values are Labelled.
type Volume = source.Volume

// PNGFacts are what Open reads from a PNG's text chunks. Their Text is for EncodePNG.
type PNGFacts = picture.Facts

// PlainGrid is the grid of a picture or cine that has no place in space.
func PlainGrid(size image.Point, frames int) *Grid { return source.PlainGrid(size, frames) }

// WriteNIfTI writes a .nii.gz file.
func WriteNIfTI(w io.Writer, v Volume) error { return volume.WriteNIfTI(w, v) }

// WriteNRRD writes a .nrrd file, with the labels' names and colours.
func WriteNRRD(w io.Writer, v Volume) error { return volume.WriteNRRD(w, v) }

// EncodePNG writes img quickly, with one text chunk for each entry of text.
func EncodePNG(w io.Writer, img image.Image, text map[string]string) error {
	return picture.EncodePNG(w, img, text)
}

// EncodeFrame writes a frame as PNG at full size and depth, with the file's own values. Inverted greys are
// turned so that low is dark. If some values are negative, all are raised by the text chunk "Offset".
func EncodeFrame(w io.Writer, f *frame.Frame, facts PNGFacts) error {
	text := facts.Text()
	if f.Offset == 0 && f.Black <= f.White {
		return EncodePNG(w, f.Image, text)
	}
	lowest := f.Offset
	img := mapGreys(f.Image, func(value int) int {
		if f.Black > f.White {
			value = min(max(f.Black+f.White-value, 0), math.MaxUint16)
		}
		lowest = min(lowest, value)
		return value
	})
	if lowest < f.Offset {
		text["Offset"] = strconv.Itoa(f.Offset - lowest)
	}
	return EncodePNG(w, mapGreys(img, func(value int) int { return value - lowest }), text)
}

func mapGreys(img image.Image, convert func(value int) int) image.Image {
	switch img := img.(type) {
	case *image.Gray:
		mapped := image.NewGray(img.Rect)
		for i := range mapped.Pix {
			mapped.Pix[i] = uint8(convert(int(img.Pix[i])))
		}
		return mapped
	case *image.Gray16:
		mapped := image.NewGray16(img.Rect)
		for i := 0; i < len(mapped.Pix); i += 2 {
			binary.BigEndian.PutUint16(mapped.Pix[i:], uint16(convert(int(binary.BigEndian.Uint16(img.Pix[i:])))))
		}
		return mapped
	}
	return img
}

// WriteDerivedDICOM writes a clip as an uncompressed 8-bit ultrasound image that is marked as derived and
// synthetic; clip.Synthetic must be set. It keeps the regions and the frame rate, and has fresh UIDs, no dates
// and no patient. The first frame decides between grey and colour.
func WriteDerivedDICOM(w io.Writer, clip Clip) error { return dicom.WriteDerived(w, clip) }

// WriteVideo writes a clip through ffmpeg as ".mp4" or ".avi", at 30 frames a second if the
// clip has no rate. An odd side of an MP4 gains a black pixel.
func WriteVideo(ctx context.Context, w io.Writer, extension string, clip Clip) error {
	return video.Write(ctx, w, extension, clip)
}
