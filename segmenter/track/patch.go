package track

import "math"

// side is that of a patch, in samples.
const side = 80

// patch is a square of samples around the object, laid out as it was in the key frame.
type patch [side * side]float64

// view is what a frame shows of a patch. seen runs from 0, outside the scan, to 1.
type view struct{ level, seen patch }

// blur smooths p in place with two boxes of a radius, which together make a triangle.
func (p *patch) blur(radius int) {
	var turned patch
	for range 2 {
		turned.boxTurned(p, radius)
		p.boxTurned(&turned, radius)
	}
}

// boxTurned sets each column of p to a row of from, averaged along its length.
func (p *patch) boxTurned(from *patch, radius int) {
	scale := 1 / float64(2*radius+1)
	for y := range side {
		row, sum := from[y*side:][:side], 0.0
		for _, value := range row[:radius] {
			sum += value
		}
		for x := range side {
			if x+radius < side {
				sum += row[x+radius]
			}
			p[x*side+y] = sum * scale
			if x >= radius {
				sum -= row[x-radius]
			}
		}
	}
}

// smoothed averages over what is seen, so that the rim of the scan, which never moves, makes no edge.
func (v *view) smoothed(radius int) *view {
	smooth, share := *v, v.seen
	for i, seen := range v.seen {
		smooth.level[i] *= seen
	}
	smooth.level.blur(radius)
	share.blur(radius)
	for i := range share {
		smooth.level[i] /= max(share[i], 1e-6)
	}
	return &smooth
}

// moments are the weighted sums from which two views are compared.
type moments struct{ weight, a, b, aa, bb, ab float64 }

func (m *moments) add(a, b, weight float64) {
	m.weight += weight
	m.a += weight * a
	m.b += weight * b
	m.aa += weight * a * a
	m.bb += weight * b * b
	m.ab += weight * a * b
}

func compare(a, b *view, weights *patch) (m moments) {
	for i, weight := range weights {
		m.add(a.level[i], b.level[i], weight*a.seen[i]*b.seen[i])
	}
	return m
}

func (m moments) means() (a, b float64) {
	return m.a / max(m.weight, 1e-9), m.b / max(m.weight, 1e-9)
}

// spreads are the standard deviations, and never less than rounding to grey levels makes them.
func (m moments) spreads() (a, b float64) {
	const least = 0.1
	meanA, meanB := m.means()
	weight := max(m.weight, 1e-9)
	return math.Sqrt(max(m.aa/weight-meanA*meanA, least)), math.Sqrt(max(m.bb/weight-meanB*meanB, least))
}

func (m moments) correlation() float64 {
	meanA, meanB := m.means()
	spreadA, spreadB := m.spreads()
	return (m.ab/max(m.weight, 1e-9) - meanA*meanB) / (spreadA * spreadB)
}
