package inference

import (
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

func builtInAssistant(tb testing.TB) *Assistant {
	tb.Helper()
	assistant, err := OpenAssistant(Options{Device: CPU})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = assistant.Close() })
	return assistant
}

// cysts is a speckled scan with a dark disk at each centre, and the disks.
func cysts(centres ...image.Point) (*frame.Frame, []*mask.Mask) {
	size := image.Pt(560, 440)
	scan := noise(size.Div(3), 1).Resize(size).Gray(frame.Luma)
	var disks []*mask.Mask
	for _, centre := range centres {
		disk := mask.New(size.X, size.Y)
		disk.Disk(mask.Centre(centre), 55, true)
		for run := range disk.Runs() {
			for x := run.X0; x < run.X1; x++ {
				scan.Pix[run.Y*size.X+x] /= 8
			}
		}
		disks = append(disks, disk)
	}
	return frame.New(scan), disks
}

func TestAssistantOutlinesWhatIsPointedAt(t *testing.T) {
	left, right := image.Pt(130, 150), image.Pt(400, 190)
	scan, disks := cysts(left, right)
	single, _ := cysts(right)
	assistant := builtInAssistant(t)
	var running sync.WaitGroup
	for name, c := range map[string]struct {
		scan   *frame.Frame
		prompt Prompt
		want   *mask.Mask
	}{
		"a click":    {scan, Prompt{Positive: []image.Point{left.Add(image.Pt(20, -15))}}, disks[0]},
		"two clicks": {scan, Prompt{Positive: []image.Point{left, right}}, disks[0].Clone().Union(disks[1])},
		"a box":      {scan, Prompt{Box: disks[1].Bounds().Inset(-6)}, disks[1]},
		"no prompt":  {single, Prompt{}, disks[1]},
	} {
		running.Go(func() {
			got, err := assistant.Predict(c.scan, c.prompt)
			if err != nil {
				t.Errorf("%s: %v", name, err)
			} else if dice := 2 * float64(got.Clone().Intersect(c.want).Area()) / float64(got.Area()+c.want.Area()); dice < 0.9 {
				t.Errorf("%s: Dice is %.2f", name, dice)
			}
		})
	}
	running.Wait()
	blank, _ := cysts()
	for name, ask := range map[string]func() (*mask.Mask, error){
		"plain speckle":     func() (*mask.Mask, error) { return assistant.Predict(blank, Prompt{}) },
		"a rejected lesion": func() (*mask.Mask, error) { return assistant.Predict(single, Prompt{Negative: []image.Point{right}}) },
	} {
		if got, err := ask(); err != nil || !got.Empty() {
			t.Errorf("%s: found something, or failed with %v", name, err)
		}
	}
}

func TestEveryPromptIsHonoured(t *testing.T) {
	assistant := builtInAssistant(t)
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		size := image.Pt(1+random.IntN(1<<(seed%10)), 1+random.IntN(300))
		anywhere := func() image.Point { return image.Pt(random.IntN(size.X), random.IntN(size.Y)) }
		var prompt Prompt
		for range random.IntN(4) {
			prompt.Positive = append(prompt.Positive, anywhere())
		}
		for range random.IntN(4) {
			if click := anywhere(); !slices.Contains(prompt.Positive, click) {
				prompt.Negative = append(prompt.Negative, click)
			}
		}
		clicked, allowed := marked(size, prompt.Positive), image.Rectangle{Max: size}
		if seed%3 == 0 {
			corner := anywhere()
			prompt.Box = image.Rectangle{corner, corner.Add(image.Pt(40, 40))}
			allowed = prompt.Box.Union(clicked.Bounds())
		}
		got, err := assistant.Predict(noise(size, seed), prompt)
		switch {
		case err != nil || got.Size() != size:
			t.Fatalf("seed %d: failed with %v, or has the wrong size", seed, err)
		case !clicked.Clone().Subtract(got).Empty() || !marked(size, prompt.Negative).Intersect(got).Empty():
			t.Errorf("seed %d: a click was ignored", seed)
		case !clicked.Empty() && !got.Touching(clicked).Equal(got):
			t.Errorf("seed %d: a piece was not clicked", seed)
		case !got.Bounds().In(allowed):
			t.Errorf("seed %d: the mask leaves the box", seed)
		}
	}
}

func TestMiddleIsInside(t *testing.T) {
	for seed := range uint64(200) {
		random, lesion := rand.New(rand.NewPCG(seed, 0)), mask.New(400, 300)
		anywhere := func() image.Point { return image.Pt(random.IntN(400), random.IntN(300)) }
		lesion.Stroke(mask.Centre(anywhere()), mask.Centre(anywhere()), 30*random.Float64()*float64(seed%2), true)
		if at := middle(lesion); !lesion.At(at.X, at.Y) {
			t.Fatalf("seed %d: %v is outside", seed, at)
		}
	}
}

func TestImpossiblePromptsNameTheirCause(t *testing.T) {
	assistant, click := builtInAssistant(t), []image.Point{{5, 5}}
	for want, prompt := range map[string]Prompt{
		"50,5 is outside":    {Positive: []image.Point{{50, 5}}},
		"both positive and":  {Positive: click, Negative: click},
		"the box is outside": {Box: image.Rect(60, 0, 70, 10)},
	} {
		if _, err := assistant.Predict(noise(image.Pt(50, 40), 1), prompt); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEachOpenerRefusesTheOtherKind(t *testing.T) {
	if _, err := OpenTranslator(Options{Model: DefaultAssistant}); err == nil || !strings.Contains(err.Error(), "it is an assistant") {
		t.Errorf("got %v", err)
	}
	if _, err := OpenAssistant(Options{Model: DefaultModel}); err == nil || !strings.Contains(err.Error(), "it is a translator") {
		t.Errorf("got %v", err)
	}
	for _, name := range Translators() {
		if model, err := Describe(name); err != nil || model.Kind != Translates {
			t.Errorf("%s is listed as a translator, and is %q: %v", name, model.Kind, err)
		}
	}
}

func BenchmarkClick(b *testing.B) {
	click := []image.Point{{300, 200}}
	scan, _ := cysts(click...)
	assistant := builtInAssistant(b)
	for b.Loop() {
		if _, err := assistant.Predict(scan, Prompt{Positive: click}); err != nil {
			b.Fatal(err)
		}
	}
}
