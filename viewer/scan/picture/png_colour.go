package picture

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"sync"
)

var compressors = sync.Pool{New: func() any {
	compressor, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // fails only for an unknown level
	return compressor
}}

// encodeColour writes an opaque picture with each pixel as its difference from the one on its left.
// The library tries all five filters on every row, which takes longer than a translation and saves little.
func encodeColour(w io.Writer, img *image.RGBA, textChunks []byte) error {
	const depth, trueColour, subFilter = 8, 2, 1
	size := img.Rect.Size()
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(size.X)), uint32(size.Y))
	head := appendChunk([]byte(pngMagic), "IHDR", string(append(header, depth, trueColour, 0, 0, 0)))
	if _, err := w.Write(append(head, textChunks...)); err != nil {
		return err
	}
	pixels := bufio.NewWriterSize(&dataChunks{w: w}, 1<<16)
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(pixels)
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
	if err := errors.Join(compressor.Close(), pixels.Flush()); err != nil {
		return err
	}
	_, err := w.Write(appendChunk(nil, "IEND", ""))
	return err
}

// dataChunks makes a chunk of each write, so that a large picture's file is never held in memory.
type dataChunks struct {
	w     io.Writer
	chunk []byte
}

func (d *dataChunks) Write(data []byte) (int, error) {
	d.chunk = appendChunk(d.chunk[:0], "IDAT", data)
	_, err := d.w.Write(d.chunk)
	return len(data), err
}
