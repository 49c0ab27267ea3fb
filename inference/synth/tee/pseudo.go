package tee

import (
	"image"
	"math"
	"math/rand/v2"

	"sonolens/inference/internal/smooth"
	"sonolens/inference/synth/heart"
)

const wallBrightness = 0.62

// brightness is each part's grey, from 0 to 1, before any noise.
func brightness(surround float64) (levels [256]float32) {
	for part := range heart.PartCount {
		switch {
		case part == heart.Outside:
			levels[part] = float32(surround * wallBrightness)
		case part.IsBlood():
			levels[part] = 0.04
		case part.IsValve():
			levels[part] = 0.8
		default:
			levels[part] = wallBrightness
		}
	}
	return levels
}

// Pseudo draws the paper's pseudo-image: bright walls on dark pools, blurred, mottled, shadowed and cropped to the cone.
func (s *Slice) Pseudo(p Params, random *rand.Rand) *image.Gray {
	const mottleMM, grainMM, haze = 5, 1, 0.12
	size, levels := s.Cone.Size, brightness(p[Surround])
	tissue := make([]float32, size*size)
	for i, part := range s.Labels.Pix {
		tissue[i] = levels[part]
	}
	smooth.Square(tissue, size, p[Blur]/s.MMPerPixel)
	gain := s.gain(p, random)
	mottle, grain := newNoise(size, mottleMM/s.MMPerPixel, random), newNoise(size, grainMM/s.MMPerPixel, random)
	coarse, fine, black, contrast := float32(p[Noise]), float32(p[Grain]), float32(p[Black]), float32(p[White]-p[Black])
	picture := image.NewGray(s.Labels.Rect)
	for y := range size {
		first, end := s.Cone.Span(y)
		gains, mottles, grains := gain.row(y, first, end), mottle.row(y, first, end), grain.row(y, first, end)
		pixels := picture.Pix[y*size+first : y*size+end]
		for x, level := range tissue[y*size+first : y*size+end] {
			// Haze puts some of the noise into the pools too.
			level = gains[x] * (level + (level+haze)*(coarse*mottles[x]+fine*grains[x]))
			pixels[x] = uint8(black + contrast*clamp(level) + 0.5)
		}
	}
	return picture
}

func clamp(level float32) float32 {
	if level < 0 {
		return 0
	} else if level > 1 {
		return 1
	}
	return level
}

// gain is the factor that a shadow, the near field and a few spots put on each place.
func (s *Slice) gain(p Params, random *rand.Rand) *texture {
	const nodes = 48
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	// Lengths are shares of the depth, and directions are sines of the angle to the beam.
	edge := math.Sin(s.Cone.Degrees / 2 * math.Pi / 180)
	shadowAt, shadowWidth, shadowFrom := between(-edge, edge), between(0.06, 0.2), between(0.1, 0.6)
	var spots [4]struct{ x, y, radius, strength float64 }
	for i := range spots {
		spot := &spots[i]
		spot.y, spot.radius, spot.strength = between(0.2, 0.9), between(0.05, 0.15), p[Spots]*between(-1, 1)
		spot.x = spot.y * between(-edge, edge)
	}
	bump := func(squared float64) float64 {
		if squared >= 1 {
			return 0
		}
		return (1 - squared) * (1 - squared)
	}
	gain := newTexture(s.Cone.Size, float64(s.Cone.Size)/nodes)
	for i := range gain.values {
		x, y := float64(i%gain.nodes)/nodes-0.5, float64(i/gain.nodes)/nodes
		radius := math.Sqrt(x*x+y*y) + 1e-9
		aside := (x/radius - shadowAt) / shadowWidth
		factor := 1 - p[Shadow]*bump(aside*aside)*float64(clamp(float32(radius-shadowFrom)*8))
		factor *= 1 - p[NearField]*bump(radius*radius/0.12)
		for _, spot := range &spots {
			factor *= 1 + spot.strength*bump(((x-spot.x)*(x-spot.x)+(y-spot.y)*(y-spot.y))/(spot.radius*spot.radius))
		}
		gain.values[i] = float32(factor)
	}
	return gain
}

// texture is a square of values on a coarse grid, read a row of pixels at a time.
type texture struct {
	nodes        int
	columns      []gridPlace // and rows
	values       []float32
	between, out []float32
}

// gridPlace is a share of the way from a node to the next.
type gridPlace struct {
	node  int32
	share float32
}

func newTexture(size int, spacing float64) *texture {
	spacing = max(spacing, 1)
	nodes := int(float64(size)/spacing) + 2
	t := &texture{nodes, make([]gridPlace, size), make([]float32, nodes*nodes), make([]float32, nodes), make([]float32, size)}
	for x := range t.columns {
		node, share := math.Modf(float64(x) / spacing)
		t.columns[x] = gridPlace{int32(node), float32(share)}
	}
	return t
}

// newNoise has a mean of 0 and a standard deviation of about 1.
func newNoise(size int, spacing float64, random *rand.Rand) *texture {
	const reach = 2.6 // even noise this wide has that deviation once interpolated
	t := newTexture(size, spacing)
	var bits uint64
	for i := range t.values {
		if i%8 == 0 {
			bits = random.Uint64()
		}
		t.values[i], bits = (float32(bits&0xff)-127.5)*(reach/127.5), bits>>8
	}
	return t
}

// row interpolates the columns from first up to end. The result lasts until the next call.
func (t *texture) row(y, first, end int) []float32 {
	above, share := t.values[int(t.columns[y].node)*t.nodes:], t.columns[y].share
	for i, below := range above[t.nodes:][:t.nodes] {
		t.between[i] = above[i] + share*(below-above[i])
	}
	out, between := t.out[:end-first], t.between
	for x, column := range t.columns[first:end] {
		left := between[column.node]
		out[x] = left + column.share*(between[column.node+1]-left)
	}
	return out
}
