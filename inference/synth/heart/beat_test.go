package heart

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
)

func schematicHeart(seed uint64) *Heart {
	h, _ := Schematic().Heart("", Schematic().Weights(seed)) // it cannot fail
	return h
}

func millilitres(h *Heart) (ml [PartCount]float64) {
	const mm, size = 3, 74
	for z := range size {
		plane := Plane{r3.Vec{X: -90, Y: -110, Z: float64(mm*z - 100)}, r3.Vec{X: mm}, r3.Vec{Y: mm}}
		for _, part := range h.Cut(plane, size, nil).Pix {
			ml[part] += mm * mm * mm / 1000.0
		}
	}
	return ml
}

func TestANormalBeatHasNormalVolumesAndMotion(t *testing.T) {
	for seed := range uint64(2) {
		diastole := schematicHeart(seed)
		systole := diastole.Beating(Beat{Phase: EndSystole, Strength: 1})
		before, after := millilitres(diastole), millilitres(systole)
		moved := func(name string) float64 {
			from, _ := diastole.Landmark(name)
			to, _ := systole.Landmark(name)
			return r3.Norm(r3.Sub(to, from))
		}
		for name, c := range map[string][3]float64{
			"LV ejection fraction":       {1 - after[LV]/before[LV], 0.48, 0.65},
			"RV ejection fraction":       {1 - after[RV]/before[RV], 0.35, 0.6},
			"LV wall's volume ratio":     {after[LVWall] / before[LVWall], 0.9, 1.1},
			"LA's volume ratio":          {after[LA] / before[LA], 1.25, 2},
			"RA's volume ratio":          {after[RA] / before[RA], 1.25, 2},
			"mitral valve's travel":      {moved("mv"), 9, 15},
			"tricuspid valve's travel":   {moved("tv"), 14, 23},
			"travel of the apex's skin":  {moved(Chest), 0, 1.5},
			"travel of the oesophagus":   {moved(Oesophagus), 0, 0.1},
			"descending aorta's travel":  {moved("desc-aorta"), 0, 0.1},
			"base-to-apex length's loss": {1 - r3.Norm(r3.Sub(systole.Centre(MitralValve), systole.fromVolume(systole.landmarks[Apex])))/diastole.Length(), 0.12, 0.2},
		} {
			if t.Logf("heart %d: %s %.2f", seed, name, c[0]); !(c[1] <= c[0] && c[0] <= c[2]) {
				t.Errorf("heart %d: the %s is %.2f, and not from %v to %v", seed, name, c[0], c[1], c[2])
			}
		}
	}
}

func TestNoBeatFoldsTheHeart(t *testing.T) {
	random, still := rand.New(rand.NewPCG(1, 2)), schematicHeart(4)
	for range 3000 {
		h := still.Beating(Beat{EndDiastole * random.Float64(), 1.6 * random.Float64(), 13*random.Float64() - 3, 0})
		p := r3.Vec{X: 130*random.Float64() - 45, Y: 120*random.Float64() - 70, Z: 160*random.Float64() - 60}
		if miss := r3.Norm(r3.Sub(h.inVolume(h.fromVolume(p)), p)); miss > 0.5 && h.At(h.fromVolume(p)) != Outside {
			t.Errorf("%v in %+v is carried %.2f mm astray", p, h.beat, miss)
		}
		slope := func(d r3.Vec) r3.Vec { return r3.Scale(10, r3.Sub(h.inVolume(along(p, 0.1, d)), h.inVolume(p))) }
		if volume := r3.Dot(r3.Cross(slope(r3.Vec{X: 1}), slope(r3.Vec{Y: 1})), slope(r3.Vec{Z: 1})); volume <= 0 {
			t.Errorf("%+v folds at %v", h.beat, p)
		}
	}
}

const sectionSize, sectionMM = 200, 0.4

// sectionAround has a place at its middle.
func sectionAround(h *Heart, middle, right, down r3.Vec) *image.Gray {
	plane := Plane{middle, r3.Scale(sectionMM, right), r3.Scale(sectionMM, down)}
	plane.Origin = plane.At(-sectionSize/2, -sectionSize/2)
	return h.Section(plane, sectionSize, nil)
}

// reach marks the blood that is joined to a pixel, and counts it.
func reach(parts *image.Gray, seen map[image.Point]bool, p image.Point) int {
	if seen[p] || !Part(parts.GrayAt(p.X, p.Y).Y).IsBlood() {
		return 0
	}
	seen[p] = true
	count := 1
	for _, step := range []image.Point{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}} {
		count += reach(parts, seen, p.Add(step))
	}
	return count
}

func TestValvesSealAndOpenInTurn(t *testing.T) {
	for seed := range uint64(3) {
		for phase, open := range map[float64][]bool{0: {false, false, false, false}, 0.4: {false, false, true, true}, 1: {false, false, false, false}, 1.25: {true, true, false, false}} {
			h := schematicHeart(seed).Beating(Beat{phase, 1, 2, 3 + 5*float64(seed)})
			for i, v := range h.valves {
				centre := h.fromVolume(v.centre)
				down := r3.Unit(r3.Sub(h.fromVolume(along(v.centre, 10, v.normal)), centre))
				parts, seen := sectionAround(h, centre, r3.Unit(flatten(r3.Add(v.front, r3.Scale(0.4, v.side)), down)), down), map[image.Point]bool{}
				reach(parts, seen, image.Pt(sectionSize/2, sectionSize/2-10))
				through := false
				for x := -20; x <= 20; x++ {
					through = through || seen[image.Pt(sectionSize/2+x, sectionSize/2+int(1.4*v.radius/sectionMM))]
				}
				if len(seen) == 0 || through != open[i] {
					t.Errorf("heart %d at phase %v: blood passes the %s: %v", seed, phase, v.part, through)
				}
			}
		}
	}
}

func TestTheShutAorticValveHasThreeEqualCusps(t *testing.T) {
	for seed := range uint64(4) {
		h := schematicHeart(seed)
		v := h.valves[AorticValve-MitralValve]
		parts, seen := sectionAround(h, h.fromVolume(v.over(r3.Vec{}, 0.8)), v.front, v.side), map[image.Point]bool{}
		var cusps []float64
		for i, part := range parts.Pix {
			if Part(part) != Aorta {
				continue
			}
			if area := float64(reach(parts, seen, image.Pt(i%sectionSize, i/sectionSize))) * sectionMM * sectionMM; area > 30 {
				cusps = append(cusps, area)
			}
		}
		if len(cusps) != 3 || math.Abs(cusps[0]/cusps[1]-1) > 0.35 || math.Abs(cusps[0]/cusps[2]-1) > 0.35 {
			t.Errorf("heart %d has cusps of %.0f mm²", seed, cusps)
		}
	}
}

func TestEachVesselOpensIntoItsChamber(t *testing.T) {
	chambers := map[Part]Part{Appendage: LA, LSPV: LA, LIPV: LA, RIPV: LA, RSPV: LA, SVC: RA, IVC: RA, AscendingAorta: Aorta, PATrunk: PA}
	for _, phase := range []float64{0, EndSystole} {
		h := schematicHeart(5).Beating(Beat{Phase: phase, Strength: 1.3})
		for _, v := range h.vessels {
			limb := v.limbs[0]
			mouth := h.fromVolume(limb.joints[0].centre())
			down := r3.Unit(r3.Sub(h.carry(limb.joints[1].centre(), limb.joints[1].held), mouth))
			parts := sectionAround(h, mouth, r3.Unit(flatten(r3.Sub(h.Centre(chambers[limb.part]), mouth), down)), down)
			seen, found := map[image.Point]bool{}, map[Part]float64{}
			reach(parts, seen, image.Pt(sectionSize/2, sectionSize/2+30))
			for p := range seen {
				found[Part(parts.GrayAt(p.X, p.Y).Y)] += sectionMM * sectionMM
			}
			if found[limb.part] < 100 || found[chambers[limb.part]] < 100 {
				t.Errorf("at phase %v the %s is joined to %v", phase, limb.part, found)
			}
		}
	}
}
