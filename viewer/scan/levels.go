package scan

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/bits"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// A level is what a mask's pixel holds, and a shade is how that looks: a grey or a colour. They differ in a palette.
const (
	white   = math.MaxUint8
	colour  = 1 << 24 // is added to 0xrrggbb, unless that is a grey
	noShade = -1
)

// shade is how a level looks.
func (s *Scan) shade(level int) int {
	if s.source.Indices != nil && level < len(s.source.Palette) {
		c := color.RGBAModel.Convert(s.source.Palette[level]).(color.RGBA)
		return shadeOf(c.R, c.G, c.B)
	}
	if level == math.MaxUint16 {
		return white
	}
	return level
}

func shadeOf(r, g, b uint8) int {
	if min(r, g, b) == max(r, g, b) {
		return int(r)
	}
	return colour | int(r)<<16 | int(g)<<8 | int(b)
}

func channelsOf(shade int) [3]int {
	if shade < colour {
		return [3]int{shade, shade, shade}
	}
	return [3]int{shade >> 16 & 0xff, shade >> 8 & 0xff, shade & 0xff}
}

// apart is the greatest difference in any channel.
func apart(a, b int) (most int) {
	for channel, level := range channelsOf(a) {
		most = max(most, level-channelsOf(b)[channel], channelsOf(b)[channel]-level)
	}
	return most
}

func describeShade(shade int) string {
	if shade < colour {
		return fmt.Sprint("value ", shade)
	}
	return fmt.Sprintf("#%06x", shade-colour)
}

// A level's cover is how many pixels have it, about how many of those lie among others that do, and how many on the frame's border.
type cover struct{ pixels, inner, border int }

func (c cover) isFlat() bool { return 4*c.inner >= c.pixels }

// surveyLevels finds the levels in all frames, or nil if they are too many or too inexact to be labels.
func (s *Scan) surveyLevels(decode func(i int) (*frame.Frame, error)) (map[int]cover, error) {
	const most = math.MaxUint8 + 1
	levels := map[int]cover{}
	for i := range s.Frames {
		f, err := decode(i)
		if err != nil || s.Loss.Lossy || s.source.Scale != nil && s.source.Scale() != 1 {
			return nil, err
		}
		eachLevelRun(f, func(run mask.Run, level int, goesOnBelow bool) {
			c := levels[level]
			if c.pixels += run.X1 - run.X0; goesOnBelow {
				c.inner += run.X1 - run.X0 - 1
			}
			switch {
			case run.Y == 0 || run.Y == s.Size.Y-1:
				c.border += run.X1 - run.X0
			case run.X0 == 0 && run.X1 == s.Size.X:
				c.border += 2
			case run.X0 == 0 || run.X1 == s.Size.X:
				c.border++
			}
			if len(levels) <= most {
				levels[level] = c
			}
		})
		if len(levels) > most {
			return nil, nil
		}
	}
	return levels, nil
}

// eachLevelRun visits the runs of equal pixels. A colour's level is its shade.
func eachLevelRun(f *frame.Frame, visit func(run mask.Run, level int, goesOnBelow bool)) {
	var pix []byte
	var width int // bytes a pixel
	switch img := f.Image.(type) {
	case *image.Gray:
		pix, width = img.Pix, 1
	case *image.Gray16:
		pix, width = img.Pix, 2
	case *image.RGBA:
		pix, width = img.Pix, 4
	}
	size := f.Size()
	stride := width * size.X
	for y := range size.Y {
		row := pix[y*stride:][:stride]
		for x, end := 0, 0; x < size.X; x = end {
			pixel := row[x*width:][:width]
			end = x + 1 + commonPrefix(row[x*width:], row[(x+1)*width:])/width
			level := int(pixel[0])
			switch width {
			case 2:
				level = int(binary.BigEndian.Uint16(pixel))
			case 4:
				level = shadeOf(pixel[0], pixel[1], pixel[2])
			}
			goesOnBelow := y+1 < size.Y && bytes.HasPrefix(pix[(y+1)*stride+(x+end)/2*width:], pixel)
			visit(mask.Run{Y: y, X0: x, X1: end}, max(level-f.Offset, 0), goesOnBelow)
		}
	}
}

// commonPrefix counts the equal bytes at the start of a and b, which is not the longer.
func commonPrefix(a, b []byte) (n int) {
	for ; n+8 <= len(b); n += 8 {
		if unlike := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); unlike != 0 {
			return n + bits.TrailingZeros64(unlike)/8
		}
	}
	for n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
