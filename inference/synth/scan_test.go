package synth

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestSimulatedLesionsAreDarkAndSeeded(t *testing.T) {
	size := image.Pt(160, 130)
	for seed := range uint64(6) {
		class := []ScanClass{BenignScan, MalignantScan}[seed%2]
		scan, truth := SimulateScan(class, size, seed)
		if again, _ := SimulateScan(class, size, seed); !bytes.Equal(scan.Pix, again.Pix) {
			t.Errorf("seed %d gave two scans", seed)
		}
		var inside, around []float64
		near := truth.Grow(8)
		for i, value := range scan.Pix {
			if x, y := i%size.X, i/size.X; truth.At(x, y) {
				inside = append(inside, float64(value))
			} else if near.At(x, y) {
				around = append(around, float64(value))
			}
		}
		if in, out := stat.Mean(inside, nil), stat.Mean(around, nil); !(in < 0.6*out) {
			t.Errorf("seed %d: the lesion's mean is %.0f and its surround's %.0f", seed, in, out)
		}
	}
	if _, truth := SimulateScan(NormalScan, size, 1); !truth.Empty() {
		t.Error("a normal scan has a lesion")
	}
}

func TestSpeckleIsRayleighAndShadowsFollowAttenuation(t *testing.T) {
	phantom := NewPhantom(image.Pt(400, 300), 0.1)
	for i := range phantom.Echo {
		if phantom.Echo[i] = -20; i%400 >= 200 && i/400 < 50 {
			phantom.Attenuation[i] = 2 // 10 dB over these 5 mm
		}
	}
	probe := Probe{AxialMM: 0.1, LateralMM: 0.15, Looks: 1, NoiseFloor: -200, Range: 80}
	scan := phantom.Render(probe, rand.New(rand.NewPCG(1, 2)))
	amplitudes := func(left int) (values []float64) {
		for i, grey := range scan.Pix {
			if x := i % 400; i/400 > 60 && i/400 < 290 && x >= left && x < left+140 {
				values = append(values, math.Pow(10, (math.Pow((float64(grey)+0.5)/255, 1/1.3)-1)*probe.Range/20))
			}
		}
		return values
	}
	mean, deviation := stat.MeanStdDev(amplitudes(10), nil)
	if ratio := mean / deviation; math.Abs(ratio-1.91) > 0.1 {
		t.Errorf("mean over deviation is %.2f; fully developed speckle has 1.91", ratio)
	}
	if shadow := 20 * math.Log10(stat.Mean(amplitudes(250), nil)/mean); math.Abs(shadow+10) > 0.7 {
		t.Errorf("the shadow is %.1f dB", shadow)
	}
}
