package measure

import (
	"image"
	"testing"
)

func TestEllipsesAndAnglesAreMeasuredInTheBody(t *testing.T) {
	tall := func(...image.Point) (float64, float64, bool) { return 0.1, 0.2, true }
	for third, want := range map[image.Point]string{
		{70, 50}: "20.0 × 20.0 mm, 314.2 mm², perimeter 62.8 mm",
		{5, -25}: "20.0 × 10.0 mm, 157.1 mm², perimeter 48.4 mm",
	} {
		if got := EllipseThrough(image.Pt(0, 0), image.Pt(200, 0), third, tall).String(); got != want {
			t.Errorf("through %v it is %s", third, got)
		}
	}
	if got := Angle(image.Pt(100, 0), image.Pt(0, 0), image.Pt(100, 50), tall).String(); got != "45.0°" {
		t.Errorf("the angle is %s", got)
	}
}
