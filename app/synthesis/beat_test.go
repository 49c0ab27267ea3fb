package synthesis

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"sonolens/app"
	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/assets/sharedtest"
	"sonolens/inference/synth/heart"
	"sonolens/inference/synth/tee"
	"sonolens/viewer/frame"
)

// camusPlacement is the mean and standard deviation, by phase, of what placement measures in CAMUS's 400 training patients.
var camusPlacement = map[float64][5][2]float64{
	0:                {{0.111, 0.038}, {0.205, 0.043}, {0.724, 0.102}, {0.275, 0.054}, {0.532, 0.028}},
	heart.EndSystole: {{0.072, 0.027}, {0.221, 0.045}, {0.669, 0.094}, {0.210, 0.047}, {0.526, 0.030}},
}

// placement is the LV cavity's area, top, bottom, width and centre across, as shares of the image. CAMUS counts the leaflets in.
func placement(s *tee.Slice) [5]float64 {
	var box image.Rectangle
	var pixels, sumX float64
	for i, part := range s.Labels.Pix {
		if heart.Part(part) == heart.LV || heart.Part(part) == heart.MitralValve {
			x, y := i%s.Cone.Size, i/s.Cone.Size
			box, pixels, sumX = box.Union(image.Rect(x, y, x+1, y+1)), pixels+1, sumX+float64(x)
		}
	}
	size := float64(s.Cone.Size)
	return [5]float64{pixels / size / size, float64(box.Min.Y) / size, float64(box.Max.Y) / size, float64(box.Dx()) / size, sumX / pixels / size}
}

func TestPlacementOfTheSchematicHeart(t *testing.T) { checkPlacement(t, mustOpen(t, "")) }
func TestPlacementOfTheAtlas(t *testing.T) {
	checkPlacement(t, mustOpen(t, sharedtest.Path(t, "heart")))
}

func checkPlacement(t *testing.T, hearts *Hearts) {
	views, _ := ChooseViews(tee.Views(), []string{"a4c"})
	var made []*heart.Heart
	for seed := range 10 {
		made = append(made, mustMake(t, hearts, seed+1))
	}
	for phase, want := range camusPlacement {
		random, ranges := rand.New(rand.NewPCG(1, 2)), tee.DefaultRanges()
		ranges[tee.Phase] = tee.Range{Low: phase, High: phase}
		var measured [5][]float64
		for n := range 200 {
			s, _, err := views[0].Acquire(made[n%len(made)], ranges, 128, random)
			if err != nil {
				t.Fatal(err)
			}
			for i, value := range placement(s) {
				measured[i] = append(measured[i], value)
			}
		}
		for i, name := range []string{"area", "apex", "base", "width", "centre"} {
			mean, deviation := stat.MeanStdDev(measured[i], nil)
			t.Logf("phase %v: %s %.3f ± %.3f", phase, name, mean, deviation)
			if ratio := deviation / want[i][1]; math.Abs(mean-want[i][0]) > 0.6*want[i][1] || ratio < 0.65 || ratio > 1.4 {
				t.Errorf("phase %v: the %s is %.3f ± %.3f, and in CAMUS %v", phase, name, mean, deviation, want[i])
			}
		}
	}
}

func TestACineOpensWithEachMaskOnItsFrame(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	job := smallJob(t, "", "a4c")
	job.Count, job.Frames, job.Renderer = 1, 10, Pseudo
	folder, files := mustRun(t, job)
	s, err := study.Open(folder)
	if err != nil || len(s.Cases) != 1 || s.Warnings != nil || s.Cases[0].Class != "a4c" {
		t.Fatal(s, err)
	}
	source, err := pipeline.OpenSource(s.Cases[0])
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = source.Close() }()
	masks, err := edit.SuppliedFrames(s.Cases[0], source.Size)
	if err != nil || len(masks) != 10 || source.Frames != 10 || math.Abs(source.FrameRate-10) > 0.01 || source.Synthetic == "" {
		t.Fatalf("%d masks on %d frames at %v a second: %v", len(masks), source.Frames, source.FrameRate, err)
	}
	const systole = 4
	if !strings.Contains(files[IndexFile], ",10,4,") {
		t.Errorf("the table does not name frame %d:\n%s", systole, files[IndexFile])
	}
	var pictures, labels []*image.Gray
	for i, layers := range masks {
		in, err := source.Input(i, annotation.Setup{}.ForSharing())
		if err != nil {
			t.Fatal(err)
		}
		pictures, labels = append(pictures, in.Frame.Gray(frame.Luma)), append(labels, layers.Map(source.Size))
	}
	cavity := func(i int) int { return bytes.Count(labels[i].Pix, []byte{byte(heart.LV)}) }
	// contrast is how much brighter a frame is under a mask's LV wall than under its cavity.
	contrast := func(picture, mask int) float64 {
		greys := map[heart.Part][]float64{}
		for i, part := range labels[mask].Pix {
			greys[heart.Part(part)] = append(greys[heart.Part(part)], float64(pictures[picture].Pix[i]))
		}
		return stat.Mean(greys[heart.LVWall], nil) - stat.Mean(greys[heart.LV], nil)
	}
	for i := range labels {
		if cavity(i) > cavity(0) || cavity(i) < cavity(systole) {
			t.Errorf("frame %d has %d pixels of cavity, beyond %d at end-systole and %d at end-diastole", i, cavity(i), cavity(systole), cavity(0))
		}
	}
	for i := range systole {
		if contrast(i, i)+contrast(i+1, i+1) <= contrast(i+1, i)+contrast(i, i+1) {
			t.Errorf("frames %d and %d fit each other's masks better than their own", i, i+1)
		}
	}
}
