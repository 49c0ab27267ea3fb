package evaluate

import (
	"image"
	"math"

	"sonolens/viewer/frame"
)

// coarsestSide is the shorter side down to which a picture is halved before every shift is tried.
const coarsestSide = 24

// pyramid is a picture's luma, and then that halved again and again.
type pyramid []*image.Gray

func newPyramid(f *frame.Frame) pyramid {
	p := pyramid{f.Gray(frame.Luma)}
	for last := p[0]; min(last.Rect.Dx(), last.Rect.Dy()) >= 2*coarsestSide; last = p[len(p)-1] {
		half := image.NewGray(image.Rectangle{Max: last.Rect.Max.Div(2)})
		for i := range half.Pix {
			at := 2*(i/half.Stride)*last.Stride + 2*(i%half.Stride)
			half.Pix[i] = uint8((int(last.Pix[at]) + int(last.Pix[at+1]) + int(last.Pix[at+last.Stride]) + int(last.Pix[at+last.Stride+1]) + 2) / 4)
		}
		p = append(p, half)
	}
	return p
}

// align finds where the corner of other lies in p when the two match best, and their correlation there.
func (p pyramid) align(other pyramid) (shift image.Point, correlation float64) {
	coarsest := min(len(p), len(other)) - 1
	tried := image.Rectangle{Min: other[coarsest].Rect.Max.Mul(-1), Max: p[coarsest].Rect.Max}
	for level := coarsest; level >= 0; level-- {
		correlation = -1
		for y := tried.Min.Y; y <= tried.Max.Y; y++ {
			for x := tried.Min.X; x <= tried.Max.X; x++ {
				if c := correlate(p[level], other[level], image.Pt(x, y)); c > correlation {
					shift, correlation = image.Pt(x, y), c
				}
			}
		}
		tried = image.Rectangle{Min: shift.Mul(2), Max: shift.Mul(2)}.Inset(-1)
	}
	return shift, correlation
}

// correlate is Pearson's coefficient where two pictures overlap. It is NaN unless that is half of the smaller one.
func correlate(a, b *image.Gray, shift image.Point) float64 {
	shared := a.Rect.Intersect(b.Rect.Add(shift))
	n := shared.Dx() * shared.Dy()
	if 2*n < min(len(a.Pix), len(b.Pix)) {
		return math.NaN()
	}
	var sumA, sumB, sumAA, sumBB, sumAB int
	for y := shared.Min.Y; y < shared.Max.Y; y++ {
		rowA := a.Pix[a.PixOffset(shared.Min.X, y):][:shared.Dx()]
		for i, value := range b.Pix[b.PixOffset(shared.Min.X-shift.X, y-shift.Y):][:len(rowA)] {
			u, v := int(rowA[i]), int(value)
			sumA, sumB, sumAA, sumBB, sumAB = sumA+u, sumB+v, sumAA+u*u, sumBB+v*v, sumAB+u*v
		}
	}
	spread := func(products, first, second int) float64 {
		return float64(products) - float64(float64(first)*float64(second))/float64(n)
	}
	return spread(sumAB, sumA, sumB) / math.Sqrt(spread(sumAA, sumA, sumA)*spread(sumBB, sumB, sumB))
}
