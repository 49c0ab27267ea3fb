package frame

import (
	"image"
	"math"
)

// Resize returns an 8-bit frame of the given size by antialiased linear
// interpolation, or f itself if it has that size.
func (f *Frame) Resize(size image.Point) *Frame {
	from, bounds := f.Size(), image.Rectangle{Max: size}
	if size == from {
		return f
	}
	across, down := blends(from.X, size.X), blends(from.Y, size.Y)
	if rgba, ok := f.Image.(*image.RGBA); ok {
		pix := blendRows(blendColours(rgba.Pix, from, across), 4*size.X, down)
		return &Frame{Image: &image.RGBA{Pix: pix, Stride: 4 * size.X, Rect: bounds}, White: math.MaxUint8}
	}
	pix := blendRows(blendGreys(f.Gray(Luma).Pix, from, across), size.X, down)
	return New(&image.Gray{Pix: pix, Stride: size.X, Rect: bounds})
}

// Weights are in fixed point, with as many bits as leave room for a level in 32.
const (
	weightBits = 23
	halfLevel  = 1 << (weightBits - 1)
)

// blend is the run of old pixels that makes one new pixel.
type blend struct {
	first   int
	weights []uint32
}

// blends weighs the old pixels by a triangle around each new one, which is widened when shrinking.
func blends(from, to int) []blend {
	if from == 0 {
		return make([]blend, to)
	}
	step := float64(from) / float64(to)
	reach := max(step, 1)
	all := make([]blend, to)
	for i := range all {
		centre := (float64(i)+0.5)*step - 0.5
		first, last := max(int(math.Floor(centre-reach))+1, 0), min(int(math.Ceil(centre+reach))-1, from-1)
		height := func(at int) float64 { return reach - math.Abs(float64(at)-centre) }
		total := 0.0
		for at := first; at <= last; at++ {
			total += height(at)
		}
		// Rounding the running sum makes the weights add up to exactly one.
		weights, sum, given := make([]uint32, last-first+1), 0.0, uint32(0)
		for k := range weights {
			sum += height(first + k)
			weights[k] = uint32(math.Round(sum/total*(1<<weightBits))) - given
			given += weights[k]
		}
		all[i] = blend{first, weights}
	}
	return all
}

func blendGreys(pix []uint8, size image.Point, across []blend) []uint8 {
	out := make([]uint8, len(across)*size.Y)
	for y := range size.Y {
		row, to := pix[y*size.X:][:size.X], out[y*len(across):][:len(across)]
		for x, b := range across {
			sum := uint32(halfLevel)
			for k, level := range row[b.first:][:len(b.weights)] {
				sum += b.weights[k] * uint32(level)
			}
			to[x] = uint8(sum >> weightBits)
		}
	}
	return out
}

func blendColours(pix []uint8, size image.Point, across []blend) []uint8 {
	out := make([]uint8, 4*len(across)*size.Y)
	for y := range size.Y {
		row, to := pix[4*y*size.X:], out[4*y*len(across):]
		for x, b := range across {
			red, green, blue := uint32(halfLevel), uint32(halfLevel), uint32(halfLevel)
			for k, weight := range b.weights {
				old := (*[3]uint8)(row[4*(b.first+k):])
				red, green, blue = red+weight*uint32(old[0]), green+weight*uint32(old[1]), blue+weight*uint32(old[2])
			}
			pixel := (*[4]uint8)(to[4*x:])
			pixel[0], pixel[1], pixel[2], pixel[3] = uint8(red>>weightBits), uint8(green>>weightBits), uint8(blue>>weightBits), math.MaxUint8
		}
	}
	return out
}

// blendRows resizes a picture's height, whatever its channels.
func blendRows(pix []uint8, stride int, down []blend) []uint8 {
	out, sums := make([]uint8, stride*len(down)), make([]uint32, stride)
	for y, b := range down {
		to := out[y*stride:][:len(sums)]
		row := func(k int) []uint8 { return pix[(b.first+k)*stride:][:len(sums)] }
		if len(b.weights) == 2 { // nearly every row of an enlargement
			above, below, upper, lower := row(0), row(1), b.weights[0], b.weights[1]
			for x := range to {
				to[x] = uint8((upper*uint32(above[x]) + lower*uint32(below[x]) + halfLevel) >> weightBits)
			}
			continue
		}
		clear(sums)
		for k, weight := range b.weights {
			for x, level := range row(k) {
				sums[x] += weight * uint32(level)
			}
		}
		for x, sum := range sums {
			to[x] = uint8((sum + halfLevel) >> weightBits)
		}
	}
	return out
}
