package evaluate

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/assets/sharedtest"
	"sonolens/viewer/frame"
)

func TestEveryCaseIsAccountedFor(t *testing.T) {
	root := mixedStudy(t)
	job := newJob(t, root)
	var counts []int
	job.Progress = func(done, _ int) { counts = append(counts, done) }
	result := run(t, job)
	for status, want := range map[Status]string{
		Scored: "benign/one.png benign/two.png malignant/big.png",
		Normal: "normal/clear.png",
		NoMask: "benign/untraced.png",
		Failed: "benign/corrupt.png benign/misfit.png",
	} {
		if got := names(result.With(status)); got != want {
			t.Errorf("%s: got %q, want %q", status, got, want)
		}
	}
	for _, c := range result.With(Failed) {
		if !strings.Contains(c.Note, strings.TrimSuffix(filepath.Base(c.Name), ".png")) || strings.Contains(c.Note, root) {
			t.Errorf("the note should name the file and not the folders above the study: %q", c.Note)
		}
	}
	if want := "Split all: 3 of 7 cases scored, 1 normal (no lesion to outline), 1 without a mask, 2 failed."; result.Census() != want {
		t.Errorf("census: %s", result.Census())
	}
	if !slices.Equal(counts, []int{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("progress went %v", counts)
	}
	worst := result.WorstFirst(Traced, outline.Translation, Dice)
	if len(worst) != 7 || worst[0].Name != "malignant/big.png" {
		t.Errorf("worst first: %s", names(worst))
	}
}

func TestScoresFollowTheProtocol(t *testing.T) {
	job := newJob(t, mixedStudy(t))
	two := run(t, job).With(Scored)[1]
	if want := []image.Point{{25, 25}, {70, 65}}; !slices.Equal(two.Clicks, want) {
		t.Errorf("clicks %v, want %v", two.Clicks, want)
	}
	// On a blank image the balloon fills the frame but for its corners.
	lesions := float64(disk(25, 25, 14).Union(disk(70, 65, 16)).Area())
	if got, want := two.Score(Traced, outline.Blank, Dice), 2*lesions/(lesions+96*96); math.Abs(got-want) > 0.002 {
		t.Errorf("blank Dice %v, want %v", got, want)
	}
	if dice := two.Score(Traced, outline.Scan, Dice); dice < 0.9 {
		t.Errorf("both plain lesions should be found, but Dice is %v", dice)
	}
	if two.Score(Resegmented, outline.Translation, Dice) != 1 || !math.IsNaN(two.Score(Resegmented, outline.Scan, Dice)) {
		t.Error("the blue channel should give the raw scan's contour, which is not scored against itself")
	}

	job.Protocol.TranslationChannel, job.Protocol.Size = frame.Red, 48
	two = run(t, job).With(Scored)[1]
	if two.Score(Traced, outline.Translation, Dice) != two.Score(Traced, outline.Blank, Dice) || two.Clicks[0] != image.Pt(25, 25) {
		t.Errorf("the red channel is blank, and the clicks %v should be in the file's pixels", two.Clicks)
	}
}

func TestAVanishedContourIsNoReference(t *testing.T) {
	job := newJob(t, mixedStudy(t))
	job.Protocol.Params.Balloon = -1
	result := run(t, job)
	c := result.With(Scored)[0]
	if c.Score(Traced, outline.Scan, Dice) != 0 || !math.IsNaN(c.Score(Resegmented, outline.Translation, Dice)) {
		t.Error("an empty contour should score 0 against the tracing, and nothing against another empty one")
	}
	if text := result.String(); !strings.Contains(text, "no re-segmented reference in 3") || !strings.Contains(text, "– n=0") {
		t.Errorf("the table should count undefined scores:\n%s", text)
	}
	if _, err := json.Marshal(result); err != nil {
		t.Error(err)
	}
}

func TestControlsRunWithoutATranslator(t *testing.T) {
	job := newJob(t, mixedStudy(t))
	for cause, open := range map[string]func(context.Context) (pipeline.Translator, error){
		"no model":      nil,
		"no runtime":    func(context.Context) (pipeline.Translator, error) { return nil, errors.New("no runtime") },
		"out of memory": (&blueTranslator{failure: errors.New("out of memory")}).open,
	} {
		job.Translator = open
		result := run(t, job)
		if !strings.Contains(result.Warning(), cause) || len(result.With(Scored)) != 3 || result.Protocol.translates() {
			t.Errorf("%s: warning %q, %s", cause, result.Warning(), result.Census())
		}
	}
}

func TestSplitsAndBadProtocols(t *testing.T) {
	root := t.TempDir()
	writeCase(t, root, "test/a", disk(40, 50, 20))
	writeCase(t, root, "train/b", disk(40, 50, 20))
	job := newJob(t, root)
	for split, want := range map[string]string{"": "test/a.png", "Train": "train/b.png", study.AllSplits: "test/a.png train/b.png"} {
		job.Protocol.Split = split
		if got := names(run(t, job).With(Scored)); got != want {
			t.Errorf("split %q scored %s", split, got)
		}
	}
	for want, spoil := range map[string]func(*Protocol){
		"choose from test, train, all": func(p *Protocol) { p.Split = "val" },
		"size must be":                 func(p *Protocol) { p.Size = -1 },
		"sigma must be":                func(p *Protocol) { p.Params.Sigma = -1 },
		"not one of luma":              func(p *Protocol) { p.TranslationChannel = "mauve" },
	} {
		job.Protocol = PaperProtocol()
		spoil(&job.Protocol)
		if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDistancesAreInTheScansOwnUnitsAtAnySize(t *testing.T) {
	root := mixedStudy(t)
	writeFile(t, filepath.Join(root, "cases.csv"), []byte("file,mm_per_pixel\nbig.png,0.25\n"))
	job := newJob(t, root)
	for _, job.Protocol.Size = range []int{0, 192} {
		job.Protocol.Params.Sigma = 1.5 * max(float64(job.Protocol.Size)/96, 1)
		job.Protocol.Params.Alpha = 100 * max(float64(job.Protocol.Size)/96, 1)
		result := run(t, job)
		one, big := result.With(Scored)[0], result.With(Scored)[2]
		// A disk of radius 30 was traced with radius 22.
		pixels, millimetres := big.Score(Traced, outline.Scan, SurfacePixels), big.Score(Traced, outline.Scan, SurfaceMillimetres)
		if math.Abs(pixels-8) > 1 || math.Abs(millimetres-pixels/4) > 1e-9 || math.Abs(big.ImageMM2-24*24) > 1e-9 {
			t.Errorf("size %d: %v pixels, %v mm, image %v mm²", job.Protocol.Size, pixels, millimetres, big.ImageMM2)
		}
		if !math.IsNaN(one.Score(Traced, outline.Scan, HD95Millimetres)) || len(result.Metrics()) != len(Metrics()) {
			t.Error("a case without a calibration has no millimetres, and a mixed study shows both units")
		}
	}
}

func TestControlsOnBUSI(t *testing.T) {
	job := newJob(t, sharedtest.Path(t, "busi"))
	job.Protocol, job.Translator = PaperProtocol(), nil
	job.Protocol.Split = "val"
	result := run(t, job)
	if len(result.Cases) != 54 || len(result.With(Scored))+len(result.With(Normal)) != 54 {
		t.Fatal(result.Census())
	}
	for _, c := range result.With(Normal) {
		if c.Class != "normal" {
			t.Errorf("%s has a lesion, but was not scored", c.Name)
		}
	}
	if paired := Pair(result.Side(outline.Scan), result.Side(outline.Blank), Traced, Dice); paired.Difference.Low <= 0 || paired.P > 0.01 || paired.Difference.Groups >= paired.Difference.N {
		t.Errorf("the raw scan should beat a blank image, with duplicates counted once: %s", paired)
	}
}
