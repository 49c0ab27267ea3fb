package synthesis

import (
	"context"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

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
	"me-asc-aorta-lax":     {heart.AorticValve, heart.Aorta, heart.LA, heart.Aorta},
	"me-asc-aorta-sax":     {heart.SVC, heart.PA, 0, 0},
	"me-right-pv":          {heart.RSPV, heart.LA, heart.RSPV, heart.SVC},
	"me-av-sax":            {heart.RA, heart.AorticValve, heart.LA, heart.RV},
	"me-rv-inflow-outflow": {heart.TricuspidValve, heart.PulmonaryValve, heart.LA, heart.RV},
	"me-modified-bicaval":  {heart.IVC, heart.RA, heart.LA, heart.TricuspidValve},
	"me-bicaval":           {heart.IVC, heart.SVC, heart.LA, heart.RA},
	"me-left-pv":           {heart.LIPV, heart.LSPV, heart.LA, heart.LSPV},
	"me-laa":               {heart.Appendage, heart.LSPV, heart.LSPV, heart.Appendage},
	"tg-basal-sax":         {heart.RA, heart.MitralValve, heart.MitralValve, heart.Aorta},
	"tg-mid-sax":           {heart.RV, heart.LV, heart.LV, heart.RV},
	"tg-apical-sax":        {heart.RV, heart.LV, 0, 0},
	"tg-rv-basal":          {heart.TricuspidValve, heart.LV, heart.LV, heart.RV},
	"tg-rv-inflow-outflow": {heart.RA, heart.RV, heart.RV, heart.PulmonaryValve},
	"deep-tg-5ch":          {heart.Aorta, heart.LA, heart.LV, heart.Aorta},
	"tg-2ch":               {heart.LV, heart.LA, 0, 0},
	"tg-rv-inflow":         {heart.RV, heart.RA, 0, 0},
	"tg-lax":               {heart.LV, heart.MitralValve, heart.MitralValve, heart.Aorta},
	"a4c":                  {heart.RV, heart.LV, heart.LV, heart.LA},
	"a2c":                  {heart.MitralValve, heart.Appendage, heart.LV, heart.LA},
	"a3c":                  {heart.LA, heart.Aorta, heart.LV, heart.LA},
}

// unwanted is what would make a view another one.
var unwanted = map[string][]heart.Part{
	"me-4ch": {heart.AorticValve}, "a4c": {heart.AorticValve}, "me-commissural": {heart.RV, heart.AorticValve},
	"me-2ch": {heart.RV, heart.AorticValve}, "a2c": {heart.RV, heart.AorticValve}, "tg-2ch": {heart.RV, heart.AorticValve},
	"me-bicaval": {heart.LV, heart.RV}, "tg-mid-sax": {heart.MitralValve, heart.LA}, "tg-rv-inflow": {heart.LV, heart.PulmonaryValve},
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

func TestViewsOfTheSchematicHeart(t *testing.T) { checkViews(t, mustOpen(t, ""), 20) }
func TestViewsOfTheAtlas(t *testing.T)          { checkViews(t, mustOpen(t, sharedtest.Path(t, "heart")), 5) }

func checkViews(t *testing.T, hearts *Hearts, samples int) {
	const size = 160
	var made []*heart.Heart
	for seed := range samples + 1 {
		made = append(made, mustMake(t, hearts, seed))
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
			for _, part := range unwanted[view.Name] {
				if s.Areas()[part] > 0 {
					t.Errorf("it shows the %s", part)
				}
			}
			random := rand.New(rand.NewPCG(1, 2))
			for _, h := range made[1:] {
				if s, _, err := view.Acquire(h, tee.DefaultRanges(), size, random); err != nil || len(view.Missing(s)) > 0 {
					t.Errorf("%s lacks %v: %v", h.Name, view.Missing(s), err)
				}
			}
		})
	}
}
