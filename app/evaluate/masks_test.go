package evaluate

import (
	"context"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/frame"
)

// writeSector saves a speckled fan on a black screen, with a dark lesion that opens onto the fan's edge.
func writeSector(t *testing.T, root string) (lesion *mask.Mask) {
	t.Helper()
	size, random := image.Pt(420, 300), rand.New(rand.NewPCG(1, 1))
	lesion = segmenter.Disk(size, image.Pt(268, 160), 36)
	picture := image.NewGray(image.Rectangle{Max: size})
	for i := range picture.Pix {
		x, y := float64(i%size.X-210), float64(i/size.X-20)
		if inFan := math.Abs(math.Atan2(x, y)) < 0.55 && math.Hypot(x, y) < 250; inFan && lesion.At(i%size.X, i/size.X) {
			picture.Pix[i] = uint8(18 + random.IntN(14))
		} else if inFan {
			picture.Pix[i] = uint8(60 + random.IntN(120))
		}
	}
	writePNG(t, filepath.Join(root, "fan.png"), picture)
	writePNG(t, filepath.Join(root, "fan_mask.png"), lesion.Gray())
	return lesion
}

func TestACroppedCaseScoresAsItsOwnOutlineDoes(t *testing.T) {
	root := t.TempDir()
	lesion := writeSector(t, root)
	job := newJob(t, root)
	in := must(pipeline.LoadInput(job.Study.Cases[0], 0))
	if in.Area == in.Frame.Bounds() || in.Footprint == nil {
		t.Fatalf("the fan was not found: %v", in.Area)
	}
	translation := must(pipeline.Translate(new(blueTranslator), in))
	for _, job.Protocol.Params.AutoThreshold = range []bool{false, true} {
		c := run(t, job).Cases[0]
		for method, picture := range map[outline.MethodName]*pipeline.Translation{outline.Scan: nil, outline.Translation: translation} {
			outline := must(pipeline.NewOutliner(in, picture, "").FromSeeds(t.Context(), c.Clicks, job.Protocol.Params))
			want := must(metrics.Compare(lesion, outline))
			if got := c.Comparison(Traced, method).Scores; got[Dice] != want.Dice || got[CenterError] != want.CenterErrorPct || want.Dice < 0.5 {
				t.Errorf("%s with %v: %v, but its outline has %+v", method, job.Protocol.Params, got, want)
			}
		}
	}
	job.Protocol.Params = segmenter.DefaultParams().With(segmenter.Iterations, 400)
	job.Protocol.Size = 128
	inside := 100 * float64(in.Footprint.Area()) / float64(in.Area.Dx()*in.Area.Dy())
	if blank := run(t, job).Cases[0].Comparison(Traced, outline.Blank); math.Abs(blank.AreaPct-inside) > 1 {
		t.Errorf("resized, a contour without edges covers %.1f%% of the area, and the fan %.1f%%", blank.AreaPct, inside)
	}
}

func TestATracingThatLeavesTheEchoesWidensTheAreaOrIsReported(t *testing.T) {
	root := t.TempDir()
	lesion := writeSector(t, root)
	writePNG(t, filepath.Join(root, "fan_mask.png"), segmenter.Disk(lesion.Size(), image.Pt(300, 100), 60).Gray())
	job := newJob(t, root)
	in := must(pipeline.LoadInput(job.Study.Cases[0], 0))
	for _, job.Protocol.Size = range []int{0, 64} {
		if c := run(t, job).Cases[0]; c.Status != Scored || !in.Contains(image.Pt(340, 60)) {
			t.Errorf("size %d: %+v", job.Protocol.Size, c)
		}
	}
	must(must(annotation.OpenStore("any")).SaveSetup(job.Study.Cases[0], annotation.Setup{}.WithArea(image.Rect(0, 100, 400, 300))))
	if c := run(t, job).Cases[0]; c.Status != Failed || !strings.Contains(c.Note, "of its mask lies outside the scan area") {
		t.Errorf("with an area that cuts it: %+v", c)
	}
}

func TestMasksFromAFolder(t *testing.T) {
	root := mixedStudy(t)
	theirs := filepath.Join(root, "theirs")
	writePNG(t, filepath.Join(theirs, "one.png"), disk(40, 50, 20).Gray())
	writePNG(t, filepath.Join(theirs, "malignant/big_mask.png"), disk(0, 0, 0).Gray())
	writePNG(t, filepath.Join(theirs, "clear.png"), disk(40, 50, 3).Gray())
	job := newJob(t, root)
	job.Protocol.Methods, job.MaskFolder = []outline.MethodName{outline.Folder}, theirs
	result := run(t, job)
	if got := (class{cases: result.With(Scored)}).scores(Traced, outline.Folder, Dice); got[0] != 1 || !math.IsNaN(got[1]) || got[2] != 0 {
		t.Errorf("Dice %v, want that of the same mask, of none and of an empty one", got)
	}
	if census := result.Census(); !strings.Contains(census, "3 of 7 cases") || !strings.Contains(census, "no mask for 1") || !strings.Contains(census, "empty in 1") {
		t.Error(census)
	}
	if want := []Detection{{outline.Folder, 1, 1, 2, 1}}; !slices.Equal(result.Detections(), want) {
		t.Errorf("detections %+v", result.Detections())
	}

	writePNG(t, filepath.Join(theirs, "one.png"), mask.New(9, 9).Gray())
	if failures := run(t, job).Failures(); !slices.Contains(failures, "theirs/one.png: the mask is 9×9 but its scan is 96×96") {
		t.Errorf("failures %q", failures)
	}
	job.MaskFolder = t.TempDir()
	_, err := job.Run(t.Context())
	wantError(t, err, "has the name of one of the scans")
}

func TestSavedAnnotations(t *testing.T) {
	job := newJob(t, mixedStudy(t))
	job.Protocol.Methods, job.Protocol.Annotator = []outline.MethodName{outline.Annotations}, "ann"
	library := edit.NewLibrary(job.Study, must(annotation.OpenStore("ann")), nil)
	open := func(name string) *edit.Document {
		return library.Open(job.Study.Cases[job.Study.Index(filepath.Join(job.Study.Root, name))], scanSize)
	}
	drawn := disk(40, 50, 15)
	err := errors.Join(
		open("benign/one.png").SetLayers(annotation.Layers{}.With(2, drawn), annotation.ByHand, annotation.Event{}),
		open("benign/two.png").SetReview(func(review *annotation.Review) { review.Note = "only looked at" }),
		library.Close())
	if err != nil {
		t.Fatal(err)
	}
	scores := class{cases: run(t, job).With(Scored)}.scores(Traced, outline.Annotations, Dice)
	if scores[0] != overlap(disk(40, 50, 20), drawn)[Dice] || !math.IsNaN(scores[1]) || !math.IsNaN(scores[2]) {
		t.Errorf("Dice %v; a case that nobody has outlined must not be scored by its own reference", scores)
	}
}

// darkAssistant finds what is dark: all of it without a prompt, and else the clicked piece.
type darkAssistant struct{}

func (darkAssistant) Model() inference.Model { return inference.Model{Name: "dark", SHA256: "d1"} }

func (darkAssistant) Find(scan *frame.Frame, prompt inference.Prompt) (inference.Finding, error) {
	gray, size := scan.Gray(frame.Luma), scan.Size()
	dark := mask.FromFunc(size.X, size.Y, func(x, y int) bool { return gray.GrayAt(x, y).Y < 100 })
	if len(prompt.Positive) > 0 {
		dark = dark.Touching(segmenter.Disk(size, prompt.Positive[0], 1))
	}
	return inference.Finding{Masks: map[int]*mask.Mask{1: dark}}, nil
}

func TestTheAssistantWithAndWithoutClicks(t *testing.T) {
	root := t.TempDir()
	writeCase(t, root, "three", disk(25, 25, 14), disk(70, 65, 16).Union(disk(20, 75, 12)))
	writePNG(t, filepath.Join(root, "three_mask_1.png"), disk(70, 65, 16).Gray()) // one is not traced
	writeCase(t, root, "normal/spotted", disk(40, 40, 6))
	writePNG(t, filepath.Join(root, "normal/spotted_mask.png"), disk(0, 0, 0).Gray())
	job := newJob(t, root)
	job.Protocol.Methods, job.Assistant = []outline.MethodName{outline.Assistant, outline.Automatic}, func(context.Context) (pipeline.Predictor, error) { return darkAssistant{}, nil }
	for _, job.Protocol.Size = range []int{0, 32} {
		result := run(t, job)
		c := result.With(Scored)[0]
		if c.Score(Traced, outline.Assistant, Dice) != 1 || c.Score(Traced, outline.Automatic, Recall) != 1 || c.Score(Traced, outline.Automatic, Precision) > 0.8 {
			t.Errorf("size %d: %+v", job.Protocol.Size, c.Comparisons)
		}
		if want := []Detection{{outline.Automatic, 1, 1, 2, 0}}; !slices.Equal(result.Detections(), want) || result.Assistant.SHA256 != "d1" {
			t.Errorf("detections %+v", result.Detections())
		}
	}
}

func TestLesionColourInATranslation(t *testing.T) {
	root := t.TempDir()
	// The translation is the scan, so white is lesion-coloured. A patch needs 28 of these pixels.
	for name, pale := range map[string]*mask.Mask{
		"normal/glint": disk(40, 40, 2.5), "normal/patch": disk(40, 40, 6), "normal/clean": disk(0, 0, 0),
		"shown": disk(40, 40, 7), "missed": disk(40, 40, 6),
	} {
		writePNG(t, filepath.Join(root, name+".png"), pale.Gray())
		if !strings.HasPrefix(name, "normal") {
			writePNG(t, filepath.Join(root, name+"_mask.png"), disk(40, 40, 20).Gray())
		}
	}
	if got, want := run(t, newJob(t, root)).Detections(), []Detection{{outline.Translation, 3, 1, 2, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestTheTranslationsWarningsAreCountedOrSaidToBeMissing(t *testing.T) {
	root := t.TempDir()
	writePNG(t, filepath.Join(root, "a.png"), disk(40, 40, 20).Gray())
	writePNG(t, filepath.Join(root, "a_mask.png"), disk(40, 40, 20).Gray())
	writePNG(t, filepath.Join(root, "normal", "b.png"), disk(40, 40, 20).Gray())
	for want, signs := range map[string]inference.Signs{
		"Not assessed": {},
		"2 of 2 flagged, 0 as unlike the training scans. Against the references: 1 of 1 bad": {Doubt: new(0.9), Novelty: new(0.5)},
	} {
		job := newJob(t, root)
		job.Translator = (&blueTranslator{signs: signs}).open
		result := run(t, job)
		for _, file := range []string{"table1.txt", "report.html"} {
			var text strings.Builder
			if err := result.Files(t.Context(), ReportOptions{NoGallery: true})[file](&text); err != nil || !strings.Contains(text.String(), want) {
				t.Errorf("%s lacks %q (%v)", file, want, err)
			}
		}
	}
}

// obedientAssistant outlines a disk around each positive click, and none around a negative one.
type obedientAssistant struct{ darkAssistant }

func (obedientAssistant) Find(scan *frame.Frame, prompt inference.Prompt) (inference.Finding, error) {
	found := segmenter.Disk(scan.Size(), image.Pt(75, 20), 9) // its own mistake
	for _, click := range prompt.Positive {
		found.Union(segmenter.Disk(scan.Size(), click, 14))
	}
	for _, click := range prompt.Negative {
		found.Subtract(segmenter.Disk(scan.Size(), click, 12))
	}
	return inference.Finding{Masks: map[int]*mask.Mask{1: found}}, nil
}

func TestEachCorrectionGoesToTheWorstError(t *testing.T) {
	root, lesion := t.TempDir(), disk(30, 60, 14).Union(disk(55, 60, 13))
	writeCase(t, root, "long", lesion)
	job := newJob(t, root)
	job.Protocol.Methods, job.Assistant = []outline.MethodName{outline.Assistant}, func(context.Context) (pipeline.Predictor, error) { return obedientAssistant{}, nil }
	var recall, precision []float64
	for job.Protocol.Corrections = range 3 {
		c := run(t, job).Cases[0]
		recall, precision = append(recall, c.Score(Traced, outline.Assistant, Recall)), append(precision, c.Score(Traced, outline.Assistant, Precision))
	}
	if recall[0] > 0.6 || recall[1] < 0.95 || precision[1] > 0.8 || precision[2] < 0.9 {
		t.Errorf("recall %v and precision %v: the missed half should be clicked first, and then the stray disk", recall, precision)
	}
}
