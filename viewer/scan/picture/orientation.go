package picture

import (
	"encoding/binary"
	"image"
	"io"

	"sonolens/viewer/frame"
)

// orientation is the EXIF code, 1 to 8, for how stored pixels are turned for display; other values mean upright.
// The imaging library's own handling needs a full decode, reads only JPEG and cuts greys to 8-bit colour.
type orientation uint16

func (o orientation) swapsAxes() bool { return o >= 5 && o <= 8 }

func (o orientation) apply(f *frame.Frame) *frame.Frame {
	if o < 2 || o > 8 {
		return f
	}
	bounds := f.Bounds()
	if o.swapsAxes() {
		bounds.Max = image.Pt(bounds.Max.Y, bounds.Max.X)
	}
	turned := *f
	switch img := f.Image.(type) {
	case *image.Gray:
		turned.Image = &image.Gray{Pix: o.turn(img.Pix, f.Size(), 1), Stride: bounds.Dx(), Rect: bounds}
	case *image.Gray16:
		turned.Image = &image.Gray16{Pix: o.turn(img.Pix, f.Size(), 2), Stride: 2 * bounds.Dx(), Rect: bounds}
	case *image.RGBA:
		turned.Image = &image.RGBA{Pix: o.turn(img.Pix, f.Size(), 4), Stride: 4 * bounds.Dx(), Rect: bounds}
	}
	return &turned
}

func (o orientation) turn(pix []byte, size image.Point, depth int) []byte {
	first, across, down := 0, 1, size.X
	if o == 2 || o == 3 || o == 7 || o == 8 {
		first, across = size.X-1, -1
	}
	if o == 3 || o == 4 || o == 6 || o == 7 {
		first, down = first+(size.Y-1)*size.X, -size.X
	}
	if o.swapsAxes() {
		across, down, size = down, across, image.Pt(size.Y, size.X)
	}
	turned := make([]byte, 0, size.X*size.Y*depth)
	for y := range size.Y {
		for x := range size.X {
			turned = append(turned, pix[(first+y*down+x*across)*depth:][:depth]...)
		}
	}
	return turned
}

// jpegOrientation looks for EXIF among the segments before the pixels.
func jpegOrientation(r *io.SectionReader) orientation {
	const app1, startOfScan = 0xe1, 0xda
	var head [10]byte
	for at := int64(2); ; at += 2 + int64(binary.BigEndian.Uint16(head[2:])) {
		if _, err := r.ReadAt(head[:], at); err != nil || head[0] != 0xff || head[1] == startOfScan {
			return 0
		}
		if head[1] == app1 && string(head[4:]) == "Exif\x00\x00" {
			return tiffOrientation(io.NewSectionReader(r, at+int64(len(head)), 1<<16))
		}
	}
}
