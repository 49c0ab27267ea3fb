package source

import (
	"image"
	"math"
	"math/bits"
	"sync"
)

// Depth finds the values that count as black and white where a file does not say how many of 16 bits it uses.
type Depth struct {
	low, high    int
	used, unlike uint16
}

// Add takes note of one stored value.
func (d *Depth) Add(value int) {
	d.low, d.high = min(d.low, value), max(d.high, value)
	d.used |= uint16(value)
	d.unlike |= uint16(value>>8^value) & 0xff
}

// AddImage takes note of a picture whose values are offset above the stored ones.
func (d *Depth) AddImage(img *image.Gray16, offset int) {
	for i := 0; i+1 < len(img.Pix); i += 2 {
		d.Add((int(img.Pix[i])<<8 | int(img.Pix[i+1])) - offset)
	}
}

// SampledDepth gives the depth for any frame of a file. A lone frame has its own. All frames of a cine share
// that of a few, spread over its length, which add takes note of when the depth is first asked for.
func SampledDepth(frames int, add func(i int, depth *Depth)) func(img *image.Gray16, offset int) *Depth {
	const samples = 4
	shared := sync.OnceValue(func() *Depth {
		var depth Depth
		count := min(samples, frames)
		for n := range count {
			add(n*(frames-1)/(count-1), &depth)
		}
		return &depth
	})
	return func(img *image.Gray16, offset int) *Depth {
		if frames > 1 {
			return shared()
		}
		var depth Depth
		depth.AddImage(img, offset)
		return &depth
	}
}

// Range runs from 0 to the top of 8, 10, 12, 14 or 16 bits, so that an 8-bit picture that was shifted or
// scaled up keeps exactly its levels. With negative values it runs from the lowest to the highest.
func (d *Depth) Range() (black, white int) {
	switch {
	case d.low < 0:
		return d.low, d.high
	case d.unlike == 0:
		return 0, math.MaxUint16
	}
	shift := min(bits.TrailingZeros16(d.used), 8) &^ 1
	depth := max((bits.Len16(d.used)+1)&^1, shift+8)
	return 0, 1<<depth - 1<<shift
}
