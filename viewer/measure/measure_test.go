package measure

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"sonolens/segmenter/mask"
)

// leftHalf is calibrated, with pixels twice as wide as deep, left of column 300.
func leftHalf(points ...image.Point) (float64, float64, bool) {
	for _, p := range points {
		if p.X >= 300 {
			return 0, 0, false
		}
	}
	return 0.2, 0.1, true
}

func TestMillimetresOnlyWithinOneScale(t *testing.T) {
	if got := Distance(image.Pt(0, 0), image.Pt(15, 40), leftHalf); got != (Length{5, "mm"}) {
		t.Errorf("inside: %v", got)
	}
	if got := Distance(image.Pt(290, 0), image.Pt(320, 40), leftHalf); got != (Length{50, "px"}) {
		t.Errorf("across the border: %v", got)
	}
}

func TestTiltedEllipsesHaveTheirAxes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 30 {
		long, short := 12+6*random.Float64(), 4+4*random.Float64()
		sin, cos := math.Sincos(math.Pi * random.Float64())
		lesions := measureEach(mask.FromFunc(300, 300, func(x, y int) bool {
			dx, dy := 0.2*float64(x-150), 0.1*float64(y-150)
			return math.Hypot((dx*cos+dy*sin)/long, (dy*cos-dx*sin)/short) < 0.5
		}), leftHalf)
		depthToWidth := math.Hypot(long*sin, short*cos) / math.Hypot(long*cos, short*sin)
		got := lesions[0]
		if got.Unit != "mm" || math.Abs(got.LongAxis-long) > 0.3 || math.Abs(got.ShortAxis-short) > 0.4 ||
			math.Abs(got.Area/(math.Pi/4*long*short)-1) > 0.02 || math.Abs(got.DepthToWidth/depthToWidth-1) > 0.05 {
			t.Errorf("%.1f × %.1f mm measured as %v", long, short, got)
		}
	}
}

// measureEach measures each piece of a mask, largest first.
func measureEach(m *mask.Mask, calibration Calibration) []Lesion {
	lesions := []Lesion{}
	for _, piece := range m.Pieces() {
		lesions = append(lesions, Piece(piece, calibration))
	}
	return lesions
}
