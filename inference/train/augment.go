package train

import (
	"image"
	"math"
	"math/rand/v2"
)

// view says where in an example each pixel of a training picture comes from. Coordinates run from -½ to ½.
type view struct {
	xx, xy, yx, yy float64
	x0, y0         float64
	// Rows slide sideways by one wave and columns up and down by the other, as tissue does under a probe.
	slide, heave wave
}

type wave struct{ height, frequency, phase float64 }

func (w wave) at(position float64) float64 { return w.height * math.Sin(w.frequency*position+w.phase) }

func between(random *rand.Rand, low, high float64) float64 { return low + (high-low)*random.Float64() }

func wholeView() view { return view{xx: 1, yy: 1} }

// flippedView is the whole example, mirrored half of the time. Depth always stays downwards.
func flippedView(random *rand.Rand) view { return view{xx: float64(2*random.IntN(2) - 1), yy: 1} }

// warpedView adds zoom, stretch, tilt, shift and gentle bending.
func warpedView(random *rand.Rand) view {
	within := func(limit float64) float64 { return between(random, -limit, limit) }
	bend := func() wave { return wave{within(0.025), between(random, 4, 14), within(math.Pi)} }
	span, stretch := math.Exp(between(random, -0.4, 0.25)), math.Exp(within(0.15))
	width, height := span*stretch, span/stretch
	return view{
		xx: flippedView(random).xx * width, xy: within(0.2) * height,
		yx: within(0.2) * width, yy: height,
		x0:    within(0.1 + max(1-width, 0)/2),
		y0:    (height-1)/2 + between(random, -0.04, 0.08+0.6*max(1-height, 0)), // the skin stays near the top
		slide: bend(), heave: bend(),
	}
}

// allowed returns as much of a varied view as the settings let through; plain is the view with nothing varied.
func (s Settings) allowed(varied, plain view) view {
	if s.Rigid {
		return plain
	}
	if s.Unmirrored {
		varied.xx = math.Abs(varied.xx)
	}
	return varied
}

// sample fills a square picture with values from 0 to 1, mirroring the source beyond its edges.
func (v view) sample(picture []float32, size int, source *image.Gray) {
	width, height := source.Rect.Dx(), source.Rect.Dy()
	pixel := func(position float64, side int) (int, float32) {
		last := float64(side - 1)
		position = math.Abs((position+0.5)*float64(side) - 0.5)
		position = max(last-math.Abs(last-position), 0)
		whole := min(int(position), side-2)
		return whole, float32(position - float64(whole))
	}
	centre := func(i int) float64 { return centreOf(i, size) - 0.5 }
	columnX, columnY := make([]float64, size), make([]float64, size)
	for x := range size {
		columnX[x], columnY[x] = v.xx*centre(x), v.yx*centre(x)+v.heave.at(centre(x))
	}
	for y := range size {
		rowX, rowY := v.x0+v.xy*centre(y)+v.slide.at(centre(y)), v.y0+v.yy*centre(y)
		for x := range size {
			left, across := pixel(rowX+columnX[x], width)
			top, down := pixel(rowY+columnY[x], height)
			corner := source.Pix[top*width+left:]
			upper := lerp(float32(corner[0]), float32(corner[1]), across)
			lower := lerp(float32(corner[width]), float32(corner[width+1]), across)
			picture[y*size+x] = lerp(upper, lower, down) / math.MaxUint8
		}
	}
}

func lerp(from, to, share float32) float32 { return from + (to-from)*share }

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(float64(-x)))) }

// varyGain imitates other scanner settings: gamma, gain, gain by depth, and noise.
func varyGain(picture []float32, size int, random *rand.Rand) {
	gamma, gain := math.Exp(between(random, -0.4, 0.4)), math.Exp(between(random, -0.25, 0.25))
	byDepth := wave{between(random, 0, 0.3), between(random, 2, 7), between(random, -math.Pi, math.Pi)}
	noise := float32(max(between(random, -0.1, 0.1), 0))
	var curve [1024]float32
	for i := range curve {
		curve[i] = float32(gain * math.Pow(float64(i)/float64(len(curve)-1), gamma))
	}
	for y := range size {
		rowGain := float32(math.Exp(byDepth.at(float64(y) / float64(size))))
		row := picture[y*size:][:size]
		for x, value := range row {
			value = curve[int(value*float32(len(curve)-1)+0.5)] * rowGain
			row[x] = min(max(value+noise*(random.Float32()-0.5), 0), 1)
		}
	}
}

// batch is pictures with values from -1 to 1, and each pixel's or cell's share of lesion.
type batch struct{ pictures, lesions array }

// drawOne makes a batch of one for a translator. Warp varies shape and gain, as suits scans; else it is only mirrored.
func (s Settings) drawOne(examples []Example, warp bool, random *rand.Rand) batch {
	example, v := examples[random.IntN(len(examples))], flippedView(random)
	if warp {
		v = warpedView(random)
	}
	v = s.allowed(v, wholeView())
	pictures, lesions := newArray(1, len(example.planes), s.Size, s.Size), newArray(1, 1, s.Size, s.Size)
	v.sample(lesions.Data, s.Size, example.lesions)
	area := s.Size * s.Size
	for channel, plane := range example.planes {
		picture := pictures.Data[channel*area:][:area]
		v.sample(picture, s.Size, plane)
		if warp && !s.Rigid {
			varyGain(picture, s.Size, random)
		}
	}
	return batch{signed(pictures), lesions}
}

// signed moves values from 0 to 1, in place, to the networks' range of -1 to 1.
func signed(pictures array) array {
	for i, value := range pictures.Data {
		pictures.Data[i] = 2*value - 1
	}
	return pictures
}
