// Package picture reads PNG, JPEG, TIFF, BMP and WebP files, and writes PNG.
package picture

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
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
	return isWebP(head) || len(head) > 10 && string(head[:2]) == "BM" && string(head[6:10]) == "\x00\x00\x00\x00"
}

// Open reads a picture's header.
func Open(file *os.File, length int64) (*source.Source, error) {
	content := func() *io.SectionReader { return io.NewSectionReader(file, 0, length) }
	if order, _ := tiffStart(file); order != nil {
		return openTIFF(content())
	}
	config, format, err := image.DecodeConfig(content())
	if err != nil {
		return nil, explain(err)
	}
	p := pages{count: 1, model: config.ColorModel, size: image.Pt(config.Width, config.Height), decode: func(int) (image.Image, error) {
		return imaging.Decode(bufio.NewReaderSize(content(), 64<<10))
	}}
	switch format {
	case "png":
		p.facts, p.turn = pngMetadata(content())
	case "jpeg":
		p.turn, p.loss = jpegOrientation(content()), source.JPEGLoss
	case "webp":
		p.loss.Lossy, p.turn = webpMetadata(content())
		decode := p.decode
		p.decode = func(i int) (image.Image, error) {
			img, err := decode(i)
			return fromVideoRange(img), err
		}
		return p.source("WebP")
	}
	return p.source(strings.ToUpper(format))
}

// pages are the pictures of one size in a file.
type pages struct {
	count  int
	size   image.Point
	turn   orientation
	facts  Facts
	loss   source.Loss
	model  color.Model
	decode func(i int) (image.Image, error)
}

func (p pages) source(format string) (*source.Source, error) {
	src := &source.Source{Format: format, Size: p.size, Frames: p.count, Synthetic: p.facts.Synthetic, Labelled: p.facts.Labelled, Loss: p.loss}
	if p.turn.swapsAxes() {
		src.Size = image.Pt(p.size.Y, p.size.X)
	} else {
		src.Regions = source.WholeFrame(src.Size, p.facts.MMPerPixelX, p.facts.MMPerPixelY)
		src.PixelAspect = p.facts.PixelAspect
	}
	src.Own, src.LabelPalette = p.facts.isOwn || p.facts.Synthetic != "", hasLabelPalette(p.model)
	if palette, ok := p.model.(color.Palette); ok && (src.Labelled || hasColours(palette)) {
		src.Palette = palette
		src.Indices = func(i int) (*frame.Frame, error) { return p.read(i, p.indexFrame) }
	}
	src.Alpha = func(i int) (*frame.Frame, error) { return p.read(i, alphaFrame) }
	depth := source.SampledDepth(p.count, func(i int, depth *source.Depth) {
		if f, err := p.read(i, p.toFrame); err == nil {
			if img, deep := f.Image.(*image.Gray16); deep {
				depth.AddImage(img, 0)
			}
		}
	})
	src.Frame = func(i int) (*frame.Frame, error) {
		f, err := p.read(i, p.toFrame)
		if err != nil {
			return nil, err
		}
		if img, deep := f.Image.(*image.Gray16); deep {
			f.Black, f.White = depth(img, 0).Range()
		}
		return f, nil
	}
	return src, source.CheckSize(src.Size, src.Frames)
}

func (p pages) read(i int, convert func(image.Image) *frame.Frame) (*frame.Frame, error) {
	img, err := p.decode(i)
	if err != nil {
		return nil, explain(err)
	}
	return p.turn.apply(convert(img)), nil
}

func explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) ||
		strings.Contains(err.Error(), "not enough pixel data") || strings.Contains(err.Error(), "short Huffman data") {
		return source.CutShort(0, 1)
	}
	return fmt.Errorf("the picture cannot be decoded: %w", err)
}

// toFrame makes a grey frame of a lone picture that has no colour, however it was saved.
// Several pages keep their saved type, so that all are alike.
func (p pages) toFrame(img image.Image) *frame.Frame {
	if p.count > 1 {
		return frame.New(img)
	}
	switch img.(type) {
	case *image.RGBA64, *image.NRGBA64:
		img = deepGray(img)
	}
	f := frame.New(img)
	rgba, isColor := f.Image.(*image.RGBA)
	if !isColor {
		return f
	}
	for i := 0; i < len(rgba.Pix); i += 4 {
		if rgba.Pix[i] != rgba.Pix[i+1] || rgba.Pix[i] != rgba.Pix[i+2] {
			return f
		}
	}
	return frame.New(f.Gray(frame.Red))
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
