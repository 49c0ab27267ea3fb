package tee

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/inference/internal/smooth"
	"sonolens/inference/synth/heart"
)

const portraitSize = 200

// Portrait is a heart seen from the front, on which to show where slices lie.
type Portrait struct {
	front   heart.Plane
	away    r3.Vec    // a unit vector from the viewer into the picture
	depths  []float64 // millimetres from front to the heart; infinite beside it
	picture *image.RGBA
}

// NewPortrait draws a heart by cutting it from front to back.
func NewPortrait(h *heart.Heart) *Portrait {
	const layers = 100
	mean := func(a, b heart.Part) r3.Vec { return r3.Scale(0.5, r3.Add(h.Centre(a), h.Centre(b))) }
	up := r3.Unit(r3.Sub(mean(heart.Aorta, heart.PA), mean(heart.TricuspidValve, heart.LV)))
	right := r3.Unit(r3.Cross(r3.Sub(h.Centre(heart.LA), h.Centre(heart.AorticValve)), up))
	side := 2.9 * h.Length()
	p := &Portrait{away: r3.Cross(up, right), depths: make([]float64, portraitSize*portraitSize)}
	p.front = heart.Plane{Right: r3.Scale(side/portraitSize, right), Down: r3.Scale(-side/portraitSize, up)}
	p.front.Origin = r3.Sub(h.Centre(heart.AorticValve), r3.Scale(0.4*side, p.away))
	p.front.Origin = p.front.At(-portraitSize/2, -portraitSize/2)
	parts := make([]heart.Part, len(p.depths))
	for layer := range layers {
		depth, plane := 0.8*side*float64(layer)/layers, p.front
		plane.Origin = r3.Add(plane.Origin, r3.Scale(depth, p.away))
		for i, part := range h.Section(plane, portraitSize, nil).Pix {
			if parts[i] == heart.Outside {
				parts[i], p.depths[i] = heart.Part(part), depth
			}
		}
	}
	p.picture = image.NewRGBA(image.Rect(0, 0, portraitSize, portraitSize))
	p.shade(parts, side/portraitSize)
	return p
}

// shade darkens the surface where it turns away from the viewer.
func (p *Portrait) shade(parts []heart.Part, mmPerPixel float64) {
	const steepest = 6 // millimetres; more is an edge between two parts
	smoothed := make([]float32, len(parts))
	for i, depth := range p.depths {
		smoothed[i] = float32(depth)
	}
	smooth.Square(smoothed, portraitSize, 1.5)
	for i, part := range parts {
		x, y := i%portraitSize, i/portraitSize
		if part == heart.Outside || min(x, y) == 0 || max(x, y) == portraitSize-1 {
			p.depths[i] = math.Inf(1)
			p.picture.SetRGBA(x, y, heart.Outside.Color())
			continue
		}
		slope := min(math.Hypot(float64(smoothed[i+1]-smoothed[i-1]), float64(smoothed[i+portraitSize]-smoothed[i-portraitSize])), steepest) / (2 * mmPerPixel)
		p.picture.SetRGBA(x, y, blend(heart.Outside.Color(), part.Color(), 0.2+0.75/math.Sqrt(1+slope*slope)))
	}
}

// With returns the portrait with a slice's cone: bright where it is in front of the heart, and faint behind its surface.
func (p *Portrait) With(s *Slice) *image.RGBA {
	const samples = 2 * portraitSize
	picture := image.NewRGBA(p.picture.Rect)
	copy(picture.Pix, p.picture.Pix)
	fan, cut := color.RGBA{255, 255, 255, 255}, color.RGBA{255, 230, 0, 255}
	strength := make([]float64, len(p.depths))
	cone, scale := Cone{samples, s.Cone.Degrees}, float64(s.Cone.Size)/samples
	paint := func(x, y int, edge bool) {
		offset := r3.Sub(s.Plane.At(float64(x)*scale, float64(y)*scale), p.front.Origin)
		at := image.Pt(int(r3.Dot(offset, p.front.Right)/r3.Norm2(p.front.Right)), int(r3.Dot(offset, p.front.Down)/r3.Norm2(p.front.Down)))
		if !at.In(picture.Rect) {
			return
		}
		i := at.Y*portraitSize + at.X
		tint, share := fan, 0.14
		switch behind := r3.Dot(offset, p.away) - p.depths[i]; {
		case math.Abs(behind) < 1.5:
			tint, share = cut, 1
		case edge && behind < 0:
			share = 0.9
		case edge:
			share = 0.5
		case behind < 0:
			share = 0.3
		}
		if share > strength[i] {
			strength[i] = share
			picture.SetRGBA(at.X, at.Y, blend(p.picture.RGBAAt(at.X, at.Y), tint, share))
		}
	}
	for y := range samples {
		first, end := cone.Span(y)
		for x := first; x < end; x++ {
			paint(x, y, x == first || x == end-1 || math.Hypot(float64(x-samples/2), float64(y)) > samples-2)
		}
	}
	return picture
}

func blend(under, over color.RGBA, share float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + share*(float64(b)-float64(a))) }
	return color.RGBA{mix(under.R, over.R), mix(under.G, over.G), mix(under.B, over.B), 255}
}
