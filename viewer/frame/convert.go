package frame

import (
	"fmt"
	"image"
	"image/draw"
	"math"
	"slices"
)

// Channel chooses how a colour frame becomes one plane. Grey frames ignore it.
type Channel string

// The channels. Luma has the weights of ITU-R BT.601.
const (
	Luma  Channel = "luma"
	Red   Channel = "red"
	Green Channel = "green"
	Blue  Channel = "blue"
)

// Channels lists every channel.
func Channels() []Channel { return []Channel{Luma, Red, Green, Blue} }

// ParseChannel reads a channel's name.
func ParseChannel(name string) (Channel, error) {
	if !slices.Contains(Channels(), Channel(name)) {
		return "", fmt.Errorf("channel %q is not one of luma, red, green, blue", name)
	}
	return Channel(name), nil
}

// Plane is one channel with values from 0 to 1, row after row.
type Plane struct {
	W, H int
	Pix  []float64
}

// Plane returns one channel at the frame's full depth.
func (f *Frame) Plane(channel Channel) *Plane {
	size := f.Size()
	plane := &Plane{W: size.X, H: size.Y, Pix: make([]float64, size.X*size.Y)}
	lookUp(plane.Pix, f, channel, Levels(f, func(level float64) float64 { return level }))
	return plane
}

// Gray returns one channel in 8 bits. It may share the frame's pixels.
func (f *Frame) Gray(channel Channel) *image.Gray {
	if gray, ok := f.Image.(*image.Gray); ok && f.Black == 0 && f.White == math.MaxUint8 {
		return gray
	}
	gray := image.NewGray(f.Bounds())
	lookUp(gray.Pix, f, channel, Levels(f, func(level float64) uint8 { return uint8(level*math.MaxUint8 + 0.5) }))
	return gray
}

// EightBit returns the picture as it is shown: *image.Gray or *image.RGBA. It may share the frame's pixels.
func (f *Frame) EightBit() image.Image {
	if f.IsColor() {
		return f.Image
	}
	return f.Gray(Luma)
}

// RGBA returns the picture as it is shown, in colour. It may share the frame's pixels.
func (f *Frame) RGBA() *image.RGBA {
	if rgba, ok := f.Image.(*image.RGBA); ok {
		return rgba
	}
	return redraw(image.NewRGBA(f.Bounds()), f.Gray(Luma))
}

// Levels tabulates convert for every pixel value that f can hold; its argument runs from 0 at Black to 1 at White.
func Levels[T any](f *Frame, convert func(level float64) T) []T {
	count := 1 << 8
	if _, deep := f.Image.(*image.Gray16); deep {
		count = 1 << 16
	}
	span := float64(f.White - f.Black)
	if span == 0 {
		span = 1
	}
	table := make([]T, count)
	for value := range table {
		table[value] = convert(min(max(float64(value-f.Black)/span, 0), 1))
	}
	return table
}

func lookUp[T any](dst []T, f *Frame, channel Channel, table []T) {
	switch img := f.Image.(type) {
	case *image.Gray:
		for i, value := range img.Pix[:len(dst)] {
			dst[i] = table[value]
		}
	case *image.Gray16:
		for i := range dst {
			dst[i] = table[int(img.Pix[2*i])<<8|int(img.Pix[2*i+1])]
		}
	case *image.RGBA:
		if offset := slices.Index([]Channel{Red, Green, Blue}, channel); offset >= 0 {
			for i := range dst {
				dst[i] = table[img.Pix[4*i+offset]]
			}
			return
		}
		// The weights sum to 1<<16, so a grey saved as RGB keeps its value.
		for i := range dst {
			rgb := img.Pix[4*i : 4*i+3]
			dst[i] = table[(19595*uint32(rgb[0])+38470*uint32(rgb[1])+7471*uint32(rgb[2])+1<<15)>>16]
		}
	}
}

func redraw[T draw.Image](dst T, src image.Image) T {
	draw.Draw(dst, dst.Bounds(), src, src.Bounds().Min, draw.Src)
	return dst
}
