package segmenter

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// ring draws a bright circle on noise. gap is the angle over which it is open.
func ring(side int, gap float64) *frame.Plane {
	random, plane := rand.New(rand.NewPCG(2, 2)), &frame.Plane{W: side, H: side, Pix: make([]float64, side*side)}
	for i := range plane.Pix {
		x, y := float64(i%side)/float64(side)-0.5, float64(i/side)/float64(side)-0.5
		if plane.Pix[i] = 0.01 * random.Float64(); math.Abs(math.Hypot(x, y)-0.25) < 0.02 && math.Abs(math.Atan2(y, x)) >= gap/2 {
			plane.Pix[i]++
		}
	}
	return plane
}

func fromTheMiddle(t *testing.T, plane *frame.Plane, params Params) (*mask.Mask, Course) {
	s := New(plane)
	found, err := s.Segment(t.Context(), []image.Point{{plane.W / 2, plane.H / 2}}, params)
	if err != nil {
		t.Fatal(err)
	}
	return found, s.Course()
}

func TestScaledSettingsSettleOnTheSameShapeAtAnySize(t *testing.T) {
	params := DefaultParams().With(ReferenceSize, 256).WithAuto(Iterations, true)
	for _, side := range []int{200, 512, 1100} {
		plane := ring(side, 0)
		found, course := fromTheMiddle(t, plane, params)
		if radius := math.Sqrt(float64(found.Area())/math.Pi) / float64(side); course.End != Settled || math.Abs(radius-0.23) > 0.005 {
			t.Errorf("at %d it has %+v and a radius of %.3f", side, course, radius)
		}
		// So scikit-image can make it too.
		explicit := params.InPixels(image.Pt(side, side)).With(Iterations, float64(course.Iterations))
		if again, same := fromTheMiddle(t, plane, explicit); !again.Equal(found) || same != course {
			t.Errorf("at %d, %v gives another mask, or %+v", side, explicit, same)
		}
	}
}

func TestAContourSaysHowItEnded(t *testing.T) {
	open := ring(256, 0.7)
	for iterations, want := range map[float64]End{20: Moving, 600: Leaked} {
		if _, course := fromTheMiddle(t, open, DefaultParams().With(Iterations, iterations)); course.End != want {
			t.Errorf("after %v iterations it has %v", iterations, course.End)
		}
	}
	found, course := fromTheMiddle(t, open, DefaultParams().WithAuto(Iterations, true))
	if inside := math.Pi * 59 * 59; course.End != Leaked || math.Abs(float64(found.Area())/inside-1) > 0.1 {
		t.Errorf("left to itself it has %v, with %d pixels for %.0f", course.End, found.Area(), inside)
	}
}
