package evaluate

import (
	"context"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// labelled gives each mask its value.
func labelled(masks map[uint8]*mask.Mask) *image.Gray {
	picture := image.NewGray(image.Rectangle{Max: scanSize})
	for value, m := range masks {
		for i, pixel := range m.Gray().Pix {
			if pixel != 0 {
				picture.Pix[i] = value
			}
		}
	}
	return picture
}

// labelledStudy has a case with two labels and one with the first only.
func labelledStudy(t *testing.T) (root string, left, right *mask.Mask) {
	root, left, right = t.TempDir(), disk(25, 30, 14), disk(70, 60, 16)
	writeCase(t, root, "both", left.Clone().Union(right))
	writePNG(t, filepath.Join(root, "both_mask.png"), labelled(map[uint8]*mask.Mask{1: left, 2: right}))
	writeCase(t, root, "one", left)
	writePNG(t, filepath.Join(root, "one_mask.png"), labelled(map[uint8]*mask.Mask{1: left}))
	return root, left, right
}

// diceTable has each case's Dice, as the mean and then by label.
func diceTable(r *Result, method outline.MethodName) string {
	var rows [][]float64
	for _, one := range r.byLabel() {
		rows = append(rows, class{cases: one.With(Scored)}.scores(Traced, method, Dice))
	}
	return fmt.Sprintf("%.1f", rows)
}

func TestEachLabelIsScoredAsItself(t *testing.T) {
	root, left, right := labelledStudy(t)
	for _, test := range []struct {
		theirs      map[uint8]*mask.Mask
		label, want string
	}{
		{map[uint8]*mask.Mask{2: left, 1: right}, "", "[[0.0 0.0] [0.0 0.0] [0.0 0.0]]"},
		{map[uint8]*mask.Mask{1: left}, "", "[[0.5 1.0] [1.0 1.0] [0.0 NaN]]"},
		{map[uint8]*mask.Mask{1: left, 2: right}, "", "[[1.0 0.5] [1.0 1.0] [1.0 0.0]]"},
		{map[uint8]*mask.Mask{2: left, 1: right}, "all", "[[1.0 0.6]]"},
		{map[uint8]*mask.Mask{2: left, 1: right}, "1+2", "[[1.0 0.6]]"},
		{map[uint8]*mask.Mask{2: left, 1: right}, "1=2,2=1", "[[1.0 0.5] [1.0 1.0] [1.0 0.0]]"},
		{map[uint8]*mask.Mask{1: left, 2: right}, "Label 2", "[[1.0]]"},
		{map[uint8]*mask.Mask{255: right}, "2=1", "[[1.0]]"},
	} {
		job := newJob(t, root)
		job.Protocol.Methods, job.Protocol.Labels, job.MaskFolder = []outline.MethodName{outline.Folder}, nil, t.TempDir()
		if test.label != "" {
			job.Protocol.Labels = []string{test.label}
		}
		writePNG(t, filepath.Join(job.MaskFolder, "both.png"), labelled(test.theirs))
		writePNG(t, filepath.Join(job.MaskFolder, "one.png"), labelled(test.theirs))
		if got := diceTable(run(t, job), outline.Folder); got != test.want {
			t.Errorf("--label %q: %s, want %s", test.label, got, test.want)
		}
	}
	for label, want := range map[string]string{"3": `no mask has the label "3"; they have label 1, label 2`, "1,1": "twice", "1=x": "after ="} {
		job := newJob(t, root)
		job.Protocol.Labels = []string{label}
		_, err := job.Run(t.Context())
		wantError(t, err, want)
	}
}

func TestEachLabelGetsItsOwnClickInARunAndInASweep(t *testing.T) {
	root, _, _ := labelledStudy(t)
	job := newJob(t, root)
	job.Protocol.Methods, job.Protocol.Split, job.Cache = []outline.MethodName{outline.Scan}, "all", &Cache{}
	result := run(t, job)
	plan := Plan{Axes: []Axis{{Setting: segmenter.Alpha, Values: []float64{1, job.Protocol.Params.Alpha}}}}
	sweep := must(job.Sweep(t.Context(), plan, nil))
	for i, one := range result.byLabel() {
		mean := class{cases: one.With(Scored)}.estimate(Traced, outline.Scan, Dice).Mean
		if swept := sweep.Mean(plan.place(1, i-1)); mean < 0.8 || math.Abs(swept-mean) > 1e-8 {
			t.Errorf("%q: Dice %v, and %v in the sweep", one.label, mean, swept)
		}
	}
	folder := t.TempDir()
	if err := result.Save(t.Context(), folder, ReportOptions{}); err != nil {
		t.Fatal(err)
	}
	paired := must(CompareRuns([2]string{folder, folder}, [2]outline.MethodName{outline.Scan, outline.Blank}, Traced, Dice, "2"))
	if rows := readCSV(filepath.Join(folder, "measures.csv")); paired.Difference.N != 1 || len(rows) != 1+3*2 {
		t.Errorf("%v, and the rows %v", paired, rows)
	}
	job.Protocol.Labels = []string{AllLabels}
	if c := run(t, job).Cases[0]; len(c.Clicks) != 1 || c.Comparisons[0].Labels != nil {
		t.Errorf("merged, from the same cache: %+v", c)
	}
}

func TestAnOlderRecordMergesLabelsOnTheFirstFrame(t *testing.T) {
	path := filepath.Join(t.TempDir(), "evaluation.json")
	writeFile(t, path, []byte(`{"format":1,"protocol":{"methods":["scan"]},"scores_sha256":"a"}`))
	if p := must(ReadRecord(path)).Protocol; !p.FirstFrame || fmt.Sprint(p.Labels) != "[all]" {
		t.Errorf("older: %+v", p)
	}
	root, _, _ := labelledStudy(t)
	writeFile(t, path, must(run(t, newJob(t, root)).MarshalJSON()))
	if p := must(ReadRecord(path)).Protocol; p.FirstFrame || p.Labels != nil {
		t.Errorf("newer: %+v", p)
	}
}

// writeNRRD saves frames whose pixels are 0.5 mm, and which are 2 mm or 2 s apart.
func writeNRRD(t *testing.T, path, third string, frames ...*mask.Mask) {
	data := fmt.Appendf(nil, "NRRD0004\ntype: uint8\ndimension: 3\nsizes: %d %d %d\nspacings: 0.5 0.5 2\nkinds: space space %s\nencoding: raw\n\n",
		scanSize.X, scanSize.Y, len(frames), third)
	for _, m := range frames {
		data = append(data, labelled(map[uint8]*mask.Mask{1: m}).Pix...)
	}
	writeFile(t, path, data)
}

func TestVolumesAreScoredWholeAndCinesOnTheirAnnotatedFrames(t *testing.T) {
	none, round := disk(0, 0, 0), disk(40, 50, 20)
	for third, want := range map[string]string{"space": "0.40 4.00", "time": "0.50 NaN"} {
		root, theirs := t.TempDir(), t.TempDir()
		writeNRRD(t, filepath.Join(root, "v.nrrd"), third, round, round, round, round, round)
		writeNRRD(t, filepath.Join(root, "v_mask.nrrd"), third, none, round, round, none, none)
		writeNRRD(t, filepath.Join(theirs, "v.nrrd"), third, none, none, round, round, round)
		job := newJob(t, root)
		job.Protocol.Methods, job.MaskFolder = []outline.MethodName{outline.Folder, outline.Scan}, theirs
		result := run(t, job)
		files := must(CompareFiles(filepath.Join(root, "v_mask.nrrd"), filepath.Join(theirs, "v.nrrd"), 0, nil))
		for _, scores := range []Scores{result.Cases[0].Comparison(Traced, outline.Folder).Scores, files.Scores} {
			if got := fmt.Sprintf("%.2f %.2f", scores[Dice], scores[HD95Millimetres]); got != want {
				t.Errorf("%s: Dice and HD95 are %s, want %s", third, got, want)
			}
		}
		if strings.Contains(result.Census(), "in 3-D: 1") != (third == "space") {
			t.Error(result.Census())
		}
		if job.Protocol.FirstFrame = true; run(t, job).Cases[0].Status != Normal {
			t.Errorf("%s: a run of 0.1.0 saw only the empty frame 0", third)
		}
	}
}

func TestAGreyIsTheSameLabelInBothFiles(t *testing.T) {
	folder, left, right := t.TempDir(), disk(25, 30, 14), disk(70, 60, 16)
	paths := []string{filepath.Join(folder, "a.png"), filepath.Join(folder, "b.png")}
	writePNG(t, paths[0], labelled(map[uint8]*mask.Mask{85: left, 170: right}))
	writePNG(t, paths[1], labelled(map[uint8]*mask.Mask{170: right}))
	if c := must(CompareFiles(paths[0], paths[1], 0, nil)); c.Scores[Dice] != 0.5 || c.Labels[1].Scores[Dice] != 1 {
		t.Errorf("%v", c)
	}
}

// sidesNetwork names its two classes, and numbers them the other way than the study.
type sidesNetwork struct{ left, right *mask.Mask }

func (sidesNetwork) Model() inference.Model {
	return inference.Model{Name: "sides", SHA256: "s1", Labels: []inference.Label{{ID: 1, Name: "right"}, {ID: 2, Name: "left"}}}
}

func (n sidesNetwork) Find(*frame.Frame, inference.Prompt) (inference.Finding, error) {
	return inference.Finding{Masks: map[int]*mask.Mask{1: n.right.Clone(), 2: n.left.Clone()}}, nil
}

func TestANetworksClassesAreScoredByName(t *testing.T) {
	root, left, right := labelledStudy(t)
	job := newJob(t, root)
	job.Study.LabelNames = map[int]string{1: "left", 2: "right"}
	job.Protocol.Methods = []outline.MethodName{outline.Automatic}
	job.Assistant = func(context.Context) (pipeline.Predictor, error) { return sidesNetwork{left, right}, nil }
	result := run(t, job)
	if got := diceTable(result, outline.Automatic); got != "[[1.0 0.5] [1.0 1.0] [1.0 0.0]]" {
		t.Error(got)
	}
	var page strings.Builder
	if err := result.Files(t.Context(), ReportOptions{})["report.html"](&page); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"It is 1.00 for left, 0.50 for right.": true, "<td>one.png</td><td>0.50</td>": true, "MorphGAC": false, "re-segmented": false, "translation": false} {
		if strings.Contains(page.String(), text) != want {
			t.Errorf("%q in the report: %v", text, !want)
		}
	}
}

func TestSavedMasksScoreAsTheirRunDid(t *testing.T) {
	root, left, _ := labelledStudy(t)
	none, bright := disk(0, 0, 0), left.Inverse()
	writeNRRD(t, filepath.Join(root, "v.nrrd"), "space", bright, bright, bright)
	writeNRRD(t, filepath.Join(root, "v_mask.nrrd"), "space", none, left, left)
	for _, labels := range [][]string{nil, {AllLabels}} {
		job, folder := newJob(t, root), t.TempDir()
		job.Protocol.Methods, job.Protocol.Labels = []outline.MethodName{outline.Scan}, labels
		made := run(t, job)
		if err := made.Save(t.Context(), folder, ReportOptions{Masks: true, NoGallery: true}); err != nil {
			t.Fatal(err)
		}
		job.Protocol.Methods, job.MaskFolder = []outline.MethodName{outline.Folder}, filepath.Join(folder, "masks", "scan")
		for i, c := range run(t, job).Cases {
			if got, want := c.Score(Traced, outline.Folder, Dice), made.Cases[i].Score(Traced, outline.Scan, Dice); got != want || want == 0 {
				t.Errorf("%s with labels %v: Dice %v, but the run had %v (%s)", c.Name, labels, got, want, c.Note)
			}
		}
	}
}
