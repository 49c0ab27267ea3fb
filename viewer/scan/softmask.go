package scan

import (
	"cmp"
	"errors"
	"image"
	"maps"
	"math"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// roughness is how far compression and blurring move a shade.
const roughness = 24

var errSoftLabels = errors.New("has several labels with blurred edges, where they cannot be told apart; " +
	"save masks as PNG, and resize them by nearest neighbour")

// codeSoft reads one label whose edges are blurred or noisy, and cuts them at half height.
func (s *Scan) codeSoft(c *coding, names *labelMap) error {
	plateaus, err := s.findPlateaus(c.decode)
	if err != nil {
		return err
	}
	if c.background = 0; len(plateaus) > 0 {
		if c.background, err = s.findBackground(plateaus, names); err != nil {
			return err
		}
	}
	background := max(c.background, 0)
	var heights [math.MaxUint8 + 1]int
	for i := range s.Frames {
		f, err := c.decode(i)
		if err != nil {
			return err
		}
		for _, height := range s.heights(f, background) {
			heights[height]++
		}
	}
	top := len(heights) - 1
	for top > 0 && heights[top] == 0 {
		top--
	}
	delete(plateaus, background)
	v, half := value{shade: white, rough: true}, top/2
	for shade := range plateaus {
		v.shade, half = shade, int(s.height(shade, background))/2
	}
	between := 0
	for height := top/8 + 1; height < top-top/8 && top > roughness; height++ {
		if height < 2*half-roughness || height > 2*half+roughness {
			between += heights[height]
		}
	}
	isFractions := s.source.Scale != nil && s.source.Scale() > math.MaxUint16/maxLabel
	switch {
	case !isFractions && 4*between > s.Frames*s.Size.X*s.Size.Y:
		return errors.New("is a picture with many greys, not a mask")
	case len(plateaus) > 1:
		return errSoftLabels
	case isFractions: // probabilities, or a label that was resampled
		v, half = value{shade: noShade, number: 1}, int(s.source.Scale()/2/257)
	case top > 0 && top <= maxLoneLabel:
		return errors.New("has labels so close to the background that lossy compression has mixed them with it; save masks as PNG")
	case top == 0:
		return nil
	default:
		if v, err = names.ofShade(v); err != nil {
			return err
		}
	}
	c.values, c.isUniform = []value{v}, c.background == noShade && heights[0] == 0
	c.soft = func(f *frame.Frame) *mask.Mask {
		heights := s.heights(f, background)
		return mask.FromFunc(s.Size.X, s.Size.Y, func(x, y int) bool { return int(heights[y*s.Size.X+x]) > half })
	}
	return nil
}

// shadesOf reads a frame in 8 bits.
func shadesOf(f *frame.Frame) func(i int) int {
	if rgba, ok := f.Image.(*image.RGBA); ok {
		return func(i int) int { return shadeOf(rgba.Pix[4*i], rgba.Pix[4*i+1], rgba.Pix[4*i+2]) }
	}
	gray := f.Gray(frame.Luma)
	return func(i int) int { return int(gray.Pix[i]) }
}

// height is how far a shade is from the background. Lossy compression blurs colour more than brightness.
func (s *Scan) height(shade, background int) uint8 {
	if !s.Loss.Lossy || shade < colour && background < colour {
		return uint8(apart(shade, background))
	}
	a, b := channelsOf(shade), channelsOf(background)
	luma := (299*(a[0]-b[0]) + 587*(a[1]-b[1]) + 114*(a[2]-b[2])) / 1000
	return uint8(max(luma, -luma))
}

func (s *Scan) heights(f *frame.Frame, background int) []uint8 {
	heights, shadeAt := make([]uint8, s.Size.X*s.Size.Y), shadesOf(f)
	for i := range heights {
		if shade := shadeAt(i); shade != background {
			heights[i] = s.height(shade, background)
		}
	}
	return heights
}

// findPlateaus lists the shades that cover a level patch, each of which is a label or the background.
func (s *Scan) findPlateaus(decode func(i int) (*frame.Frame, error)) (map[int]cover, error) {
	const reach, step, leastSamples = 2, 2, 8
	noise, w := 0, s.Size.X
	if s.Loss.Lossy {
		noise = 6
	}
	samples := map[int]cover{}
	for i := range s.Frames {
		f, err := decode(i)
		if err != nil {
			return nil, err
		}
		shadeAt := shadesOf(f)
		for y := reach; y < s.Size.Y-reach; y += step {
			for x := reach; x < w-reach; x += step {
				at := y*w + x
				shade := shadeAt(at)
				differs := func(other int) bool { return shadeAt(other) != shade && apart(shadeAt(other), shade) > noise }
				if differs(at-reach) || differs(at+reach) || differs(at-reach*w) || differs(at+reach*w) {
					continue
				}
				c := samples[shade]
				if c.pixels++; min(x, y) == reach || x+step >= w-reach || y+step >= s.Size.Y-reach {
					c.border++
				}
				samples[shade] = c
			}
		}
	}
	commonestFirst := slices.SortedFunc(maps.Keys(samples), func(a, b int) int { return cmp.Or(samples[b].pixels-samples[a].pixels, a-b) })
	plateaus, centres := map[int]cover{}, []int{0, white}
	for _, shade := range commonestFirst {
		at := slices.IndexFunc(centres, func(centre int) bool { return apart(centre, shade) <= roughness })
		if at < 0 {
			at, centres = len(centres), append(centres, shade)
		}
		sum := plateaus[centres[at]]
		plateaus[centres[at]] = cover{pixels: sum.pixels + samples[shade].pixels, border: sum.border + samples[shade].border}
	}
	maps.DeleteFunc(plateaus, func(_ int, c cover) bool { return c.pixels < leastSamples })
	return plateaus, nil
}
