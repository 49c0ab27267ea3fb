package source

import (
	"encoding/binary"
	"image"
)

// Opaque is the alpha of an RGBA pixel that is read as one little-endian word.
const Opaque = 0xff << 24

// InterleavedRGB makes a picture of three bytes a pixel.
func InterleavedRGB(size image.Point, rgb []byte) *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: size})
	pix := img.Pix
	for ; len(pix) >= 16 && len(rgb) >= 16; pix, rgb = pix[16:], rgb[12:] {
		for0and1, for2and3 := binary.LittleEndian.Uint64(rgb), binary.LittleEndian.Uint64(rgb[6:])
		binary.LittleEndian.PutUint64(pix, spread(for0and1))
		binary.LittleEndian.PutUint64(pix[8:], spread(for2and3))
	}
	for ; len(pix) >= 4; pix, rgb = pix[4:], rgb[3:] {
		pix[0], pix[1], pix[2], pix[3] = rgb[0], rgb[1], rgb[2], 0xff
	}
	return img
}

// spread turns the two RGB pixels in a word's low six bytes into two RGBA pixels.
func spread(pair uint64) uint64 {
	return pair&0xffffff | pair<<8&(0xffffff<<32) | Opaque | Opaque<<32
}
