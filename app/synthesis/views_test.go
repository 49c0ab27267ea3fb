package synthesis

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/assets/sharedtest"
	"sonolens/inference/synth/heart"
	"sonolens/inference/synth/tee"
)

func mustOpen(tb testing.TB, path string) *Hearts {
	tb.Helper()
	hearts, err := OpenHearts(context.Background(), path)
	if err != nil {
		tb.Fatal(err)
	}
	return hearts
}

func mustMake(tb testing.TB, hearts *Hearts, seed int) *heart.Heart {
	tb.Helper()
	h, err := hearts.Heart(seed)
	if err != nil {
		tb.Fatal(err)
	}
	return h
}

// clinical is how each view is displayed: a part that lies left of another, and one that lies above another.
var clinical = map[string][4]heart.Part{
	"me-5ch":               {heart.RV, heart.LV, heart.LA, heart.LV},
	"me-4ch":               {heart.RV, heart.LV, heart.LA, heart.LV},
	"me-commissural":       {0, 0, heart.LA, heart.LV},
	"me-2ch":               {heart.MitralValve, heart.Appendage, heart.LA, heart.LV},
	"me-lax":               {heart.MitralValve, heart.Aorta, heart.LA, heart.RV},
	"me-av-lax":            {heart.LV, heart.Aorta, heart.LA, heart.Aorta},
	"me-asc-aorta-lax":     {heart.Aorta, heart.AscendingAorta, heart.RightPA, heart.AscendingAorta},
	"me-asc-aorta-sax":     {heart.SVC, heart.PATrunk, heart.RightPA, heart.AscendingAorta},
	"me-right-pv":          {heart.RSPV, heart.LA, heart.RSPV, heart.SVC},
	"me-av-sax":            {heart.RA, heart.AorticValve, heart.LA, heart.RV},
	"me-rv-inflow-outflow": {heart.TricuspidValve, heart.PulmonaryValve, heart.LA, heart.RV},
	"me-modified-bicaval":  {heart.IVC, heart.RA, heart.LA, heart.TricuspidValve},
	"me-bicaval":           {heart.IVC, heart.SVC, heart.LA, heart.RA},
	"me-left-pv":           {heart.LIPV, heart.LSPV, heart.LA, heart.LSPV},
	"me-laa":               {heart.Appendage, heart.LSPV, heart.LSPV, heart.Appendage},
	"tg-basal-sax":         {heart.RV, heart.MitralValve, heart.LV, heart.RV},
	"tg-mid-sax":           {heart.RV, heart.LV, heart.LV, heart.RV},
	"tg-apical-sax":        {heart.RV, heart.LV, 0, 0},
	"tg-rv-basal":          {heart.TricuspidValve, heart.LV, heart.LV, heart.RV},
	"tg-rv-inflow-outflow": {heart.RA, heart.RV, heart.RV, heart.PulmonaryValve},
	"deep-tg-5ch":          {heart.Aorta, heart.LA, heart.LV, heart.Aorta},
	"tg-2ch":               {heart.LV, heart.LA, 0, 0},
	"tg-rv-inflow":         {heart.RV, heart.RA, 0, 0},
	"tg-lax":               {heart.LV, heart.MitralValve, heart.MitralValve, heart.Aorta},
	"desc-aorta-sax":       {}, "desc-aorta-lax": {}, "ue-arch-lax": {},
	"ue-arch-sax": {heart.PATrunk, heart.Arch, heart.Arch, heart.PATrunk},
	"a4c":         {heart.RV, heart.LV, heart.LV, heart.LA},
	"a2c":         {heart.MitralValve, heart.Appendage, heart.LV, heart.LA},
	"a3c":         {heart.LA, heart.Aorta, heart.LV, heart.LA},
}

// named is the least area, in square millimetres, of what a view is named for. A cap over a vein's mouth has about 20.
var named = map[string]map[heart.Part]float64{
	"me-4ch": {heart.LV: 1000, heart.RV: 300, heart.LA: 300}, "a4c": {heart.LV: 1000},
	"me-laa": {heart.Appendage: 150}, "me-bicaval": {heart.SVC: 100, heart.IVC: 100},
	"me-left-pv": {heart.LSPV: 100, heart.LIPV: 100}, "me-right-pv": {heart.RSPV: 100},
	"me-asc-aorta-lax": {heart.AscendingAorta: 700, heart.RightPA: 150}, "me-asc-aorta-sax": {heart.AscendingAorta: 400, heart.RightPA: 200},
	"me-av-sax": {heart.Aorta: 300, heart.AorticValve: 40}, "tg-basal-sax": {heart.LV: 500, heart.MitralValve: 15}, "tg-mid-sax": {heart.Papillary: 80},
	"desc-aorta-sax": {heart.DescendingAorta: 300}, "desc-aorta-lax": {heart.DescendingAorta: 500},
	"ue-arch-lax": {heart.Arch: 500}, "ue-arch-sax": {heart.Arch: 200, heart.PATrunk: 200},
}

// foreign is what must not be in a view. It repeats part of views.toml, so that a line lost there is noticed.
var foreign = map[string][]heart.Part{
	"me-4ch": {heart.AorticValve}, "a4c": {heart.AorticValve}, "me-commissural": {heart.RV, heart.AorticValve},
	"me-2ch": {heart.RV, heart.AorticValve}, "a2c": {heart.RV, heart.AorticValve}, "tg-2ch": {heart.RV, heart.AorticValve},
	"me-bicaval": {heart.LV, heart.RV}, "tg-mid-sax": {heart.MitralValve, heart.LA}, "tg-rv-inflow": {heart.LV, heart.PulmonaryValve},
	"tg-basal-sax": {heart.AorticValve, heart.Aorta, heart.LA}, "me-asc-aorta-sax": {heart.LA, heart.AorticValve}, "me-asc-aorta-lax": {heart.LV},
}

func TestAllStandardViewsExist(t *testing.T) {
	for number := 1; number <= 28; number++ {
		if views, err := ChooseViews(tee.Views(), []string{fmt.Sprint(number)}); len(views) != 1 {
			t.Errorf("%d views have number %d: %v", len(views), number, err)
		}
	}
}

// centre is not a number for a part that is absent.
func centre(s *tee.Slice, part heart.Part) r2.Vec {
	var sum r2.Vec
	pixels := 0.0
	for i, label := range s.Labels.Pix {
		if heart.Part(label) == part {
			sum, pixels = r2.Add(sum, r2.Vec{X: float64(i % s.Cone.Size), Y: float64(i / s.Cone.Size)}), pixels+1
		}
	}
	return r2.Scale(1/pixels, sum)
}

func TestViewsOfTheSchematicHeart(t *testing.T) { checkViews(t, mustOpen(t, ""), 9) }
func TestViewsOfTheAtlas(t *testing.T)          { checkViews(t, mustOpen(t, sharedtest.Path(t, "heart")), 5) }

func checkViews(t *testing.T, hearts *Hearts, samples int) {
	const size, draws = 128, 3
	var made []*heart.Heart
	for seed := range samples + 1 {
		made = append(made, mustMake(t, hearts, seed))
		checkCommissuralPlane(t, made[seed])
	}
	for _, view := range tee.Views() {
		t.Run(view.Name, func(t *testing.T) {
			s, err := view.Cut(made[0], tee.DefaultRanges().Middle(), size)
			if err != nil || len(view.Missing(s)) > 0 {
				t.Fatalf("the mean heart lacks %v: %v", view.Missing(s), err)
			}
			order, known := clinical[view.Name]
			if !known || order[0] != 0 && !(centre(s, order[0]).X < centre(s, order[1]).X) {
				t.Errorf("the %s is not left of the %s", order[0], order[1])
			}
			if order[2] != 0 && !(centre(s, order[2]).Y < centre(s, order[3]).Y) {
				t.Errorf("the %s is not above the %s", order[2], order[3])
			}
			random := rand.New(rand.NewPCG(1, 2))
			ranges := tee.DefaultRanges()
			ranges[tee.Phase].High = heart.EndDiastole
			for _, h := range made {
				// If these points lay nearly above each other, some hearts would be shown mirrored.
				left, _ := view.LeftToRight[0].In(h)
				right, _ := view.LeftToRight[1].In(h)
				if level, err := view.Cut(h, ranges.Middle(), 8); err != nil || r3.Cos(r3.Sub(right, left), level.Plane.Right) < 0.4 {
					t.Errorf("%s: left and right are not clearly apart: %v", h.Name, err)
				}
				for range draws {
					s, p, err := view.Acquire(h, ranges, size, random)
					if err != nil {
						t.Fatal(err)
					}
					if faults := faultsOf(view, s); faults != nil {
						t.Errorf("%s at %v: %v", h.Name, p[:tee.Noise], faults)
					}
				}
			}
		})
	}
}

func checkCommissuralPlane(t *testing.T, h *heart.Heart) {
	views, _ := ChooseViews(tee.Views(), []string{"me-4ch", "me-commissural", "me-2ch"})
	var normals []r3.Vec
	for _, view := range views {
		s, err := view.Cut(h, tee.DefaultRanges().Middle(), MinSize)
		if err != nil {
			t.Fatal(err)
		}
		normals = append(normals, r3.Cross(s.Plane.Right, s.Plane.Down))
	}
	for _, other := range []int{0, 2} {
		if degrees := math.Acos(math.Abs(r3.Cos(normals[1], normals[other]))) * 180 / math.Pi; degrees < 20 {
			t.Errorf("%s: the commissural plane is %.0f° from that of %s", h.Name, degrees, views[other].Name)
		}
	}
}

func faultsOf(view tee.View, s *tee.Slice) (faults []string) {
	areas := s.Areas()
	note := func(part heart.Part) { faults = append(faults, fmt.Sprintf("%.0f mm² of %s", areas[part], part)) }
	if tip := heart.Part(s.Labels.GrayAt(s.Cone.Size/2, 1).Y); tip.IsBlood() {
		faults = append(faults, "the probe is in the "+tip.String())
	}
	for _, part := range slices.Concat(view.Missing(s), view.Unwanted(s)) {
		note(part)
	}
	for part, least := range named[view.Name] {
		if areas[part] < least {
			note(part)
		}
	}
	for _, part := range foreign[view.Name] {
		if areas[part] >= 4 {
			note(part)
		}
	}
	return faults
}
