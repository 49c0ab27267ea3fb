// Package picture reads PNG, JPEG, TIFF and BMP files, and writes PNG.
package picture

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"io"
	"os"
	"strings"

	"github.com/disintegration/imaging"

	"sonolens/viewer/frame"
	"sonolens/viewer/scan/internal/source"
)

// Matches reports whether a file that starts with head is a picture.
func Matches(head []byte) bool {
	for _, magic := range []string{pngMagic, "\xff\xd8\xff", "II*\x00", "MM\x00*"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return true
		}
	}
	return len(head) > 10 && string(head[:2]) == "BM" && string(head[6:10]) == "\x00\x00\x00\x00"
}

// Open reads a picture's header.
func Open(file *os.File, length int64) (*source.Source, error) {
	content := func() *io.SectionReader { return io.NewSectionReader(file, 0, length) }
	config, format, err := image.DecodeConfig(content())
	if err != nil {
		return nil, explain(err)
	}
	src := &source.Source{Format: strings.ToUpper(format), Size: image.Pt(config.Width, config.Height), Frames: 1}
	if err := source.CheckSize(src.Size, 1); err != nil {
		return nil, err
	}
	var turn orientation
	switch format {
	case "png":
		var facts Facts
		facts, turn = pngMetadata(content())
		src.Synthetic, src.Labelled = facts.Synthetic, facts.Labelled || hasLabelPalette(config.ColorModel)
		if !turn.swapsAxes() {
			src.Regions = source.WholeFrame(src.Size, facts.MMPerPixelX, facts.MMPerPixelY)
		}
	case "jpeg":
		turn = jpegOrientation(content())
	case "tiff":
		turn = tiffOrientation(content())
	}
	if turn.swapsAxes() {
		src.Size = image.Pt(src.Size.Y, src.Size.X)
	}
	decodeWith := func(convert func(image.Image) *frame.Frame) func(int) (*frame.Frame, error) {
		return func(int) (*frame.Frame, error) {
			img, err := imaging.Decode(bufio.NewReaderSize(content(), 64<<10))
			if err != nil {
				return nil, explain(err)
			}
			return turn.apply(convert(img)), nil
		}
	}
	src.Frame, src.Alpha = decodeWith(toFrame), decodeWith(alphaFrame)
	if src.Labelled || hasColoursOnBlack(config.ColorModel) {
		src.Indices = decodeWith(indexFrame)
	}
	return src, nil
}

func explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || strings.Contains(err.Error(), "not enough pixel data") {
		return source.CutShort(0, 1)
	}
	return fmt.Errorf("the picture cannot be decoded: %w", err)
}

// toFrame makes a grey frame of a picture that has no colour, however it was saved.
func toFrame(img image.Image) *frame.Frame {
	switch img.(type) {
	case *image.RGBA64, *image.NRGBA64:
		img = deepGray(img)
	}
	f := frame.New(img)
	switch img := f.Image.(type) {
	case *image.Gray16:
		var depth source.Depth
		depth.AddImage(img, 0)
		f.Black, f.White = depth.Range()
	case *image.RGBA:
		for i := 0; i < len(img.Pix); i += 4 {
			if img.Pix[i] != img.Pix[i+1] || img.Pix[i] != img.Pix[i+2] {
				return f
			}
		}
		return frame.New(f.Gray(frame.Red))
	}
	return f
}

// deepGray keeps all 16 bits of a grey that was saved as colour or with alpha.
func deepGray(img image.Image) image.Image {
	deep, bounds := img.(image.RGBA64Image), img.Bounds()
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			if c := deep.RGBA64At(x, y); c.R != c.G || c.R != c.B {
				return img
			}
		}
	}
	gray := image.NewGray16(bounds)
	draw.Draw(gray, bounds, img, bounds.Min, draw.Src)
	return gray
}

func alphaFrame(img image.Image) *frame.Frame {
	alpha := image.NewAlpha(img.Bounds())
	if opaque, ok := img.(interface{ Opaque() bool }); !ok || !opaque.Opaque() {
		draw.Draw(alpha, alpha.Rect, img, alpha.Rect.Min, draw.Src)
	}
	return frame.New((*image.Gray)(alpha))
}
