package segmenter

import (
	"encoding/csv"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/assets/sharedtest"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// recordedCase is a BUSI scan with the mask that scikit-image 0.26.0 gave for it.
type recordedCase struct {
	image, mask string
	seed        image.Point
	params      Params
}

func recordedCases(tb testing.TB) []recordedCase {
	tb.Helper()
	index := sharedtest.Path(tb, "morphgac/cases.csv")
	text, err := os.ReadFile(index)
	if err != nil {
		tb.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		tb.Fatal(err)
	}
	var cases []recordedCase
	for _, row := range rows[1:] {
		c := recordedCase{image: filepath.Join(filepath.Dir(index), row[0]), mask: filepath.Join(filepath.Dir(index), row[10])}
		p := &c.params
		p.AutoThreshold = row[6] == "auto"
		numbers := strings.Replace(strings.Join(row[1:10], " "), "auto", "0", 1)
		_, err := fmt.Sscan(numbers, &c.seed.X, &c.seed.Y, &p.Radius, &p.Alpha, &p.Sigma, &p.Threshold, &p.Balloon, &p.Smoothing, &p.Iterations)
		if err != nil {
			tb.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func (c recordedCase) picture(tb testing.TB) *frame.Frame {
	tb.Helper()
	picture, err := scan.ReadFrame(c.image, 0)
	if err != nil {
		tb.Fatal(err)
	}
	return picture
}

func (c recordedCase) plane(tb testing.TB) *frame.Plane { return c.picture(tb).Plane(frame.Luma) }

func (c recordedCase) segment(tb testing.TB, segmenter *Segmenter) *mask.Mask {
	tb.Helper()
	found, err := segmenter.Segment(tb.Context(), []image.Point{c.seed}, c.params)
	if err != nil {
		tb.Fatal(err)
	}
	return found
}

func (c recordedCase) check(tb testing.TB) {
	tb.Helper()
	want, err := scan.ReadMask(c.mask)
	if err != nil {
		tb.Fatal(err)
	}
	if got := c.segment(tb, New(c.plane(tb))); !got.Equal(want) {
		tb.Errorf("%s: the mask (%d pixels) is not scikit-image's (%d)", filepath.Base(c.image), got.Area(), want.Area())
	}
}

func TestMasksAreScikitImagesOnBUSI(t *testing.T) {
	cases := recordedCases(t)
	if len(cases) != 30 {
		t.Fatalf("found %d cases, want 30", len(cases))
	}
	for _, c := range cases {
		c.check(t)
	}
}
