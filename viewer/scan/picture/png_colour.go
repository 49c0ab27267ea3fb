package picture

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image"
	"sync"
)

var compressors = sync.Pool{New: func() any {
	compressor, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // fails only for an unknown level
	return compressor
}}

// encodeColour writes an opaque picture with each pixel as its difference from the one on its left.
// The library tries all five filters on every row, which takes longer than a translation and saves little.
func encodeColour(file *bytes.Buffer, img *image.RGBA) error {
	const depth, trueColour, subFilter = 8, 2, 1
	size := img.Rect.Size()
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(size.X)), uint32(size.Y))
	file.Write(appendChunk([]byte(pngMagic), "IHDR", string(append(header, depth, trueColour, 0, 0, 0))))

	var pixels bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&pixels)
	filtered := make([]byte, 1+3*size.X)
	filtered[0] = subFilter
	for y := range size.Y {
		var red, green, blue byte
		row := img.Pix[y*img.Stride:]
		for x := range size.X {
			pixel, to := (*[3]byte)(row[4*x:]), (*[3]byte)(filtered[1+3*x:])
			to[0], to[1], to[2] = pixel[0]-red, pixel[1]-green, pixel[2]-blue
			red, green, blue = pixel[0], pixel[1], pixel[2]
		}
		if _, err := compressor.Write(filtered); err != nil {
			return err
		}
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	file.Write(appendChunk(appendChunk(nil, "IDAT", pixels.String()), "IEND", ""))
	return nil
}
