package augment

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/batch"
	"sonolens/app/realism/imageset"
	"sonolens/app/realism/imageset/settest"
	"sonolens/app/realism/quiz"
	"sonolens/app/report"
	"sonolens/app/synthesis"
	"sonolens/inference"
	"sonolens/inference/synth/heart"
	"sonolens/inference/synth/tee"
	"sonolens/inference/train"
	"sonolens/viewer/scan"
)

func newJob(t *testing.T) Job {
	return Job{
		Design: Design{Shares: []int{100, 0}, Mix: Staged, Training: Training{Size: 64, Batch: 1, Steps: 3, Seed: 1}},
		Real:   settest.Set{Name: "real", Count: 16, Noise: 60}.Write(t), Synthetic: []string{settest.Set{Name: "made", Count: 6, Noise: 20}.Write(t)},
		Output: t.TempDir(), Hardware: train.Hardware{Device: inference.CPU, Threads: 1},
		Warn: func(message string) { t.Error(message) }, Progress: func(Progress) {},
	}
}

func checkRefused(t *testing.T, job Job, want string) {
	t.Helper()
	if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

// invent gives every U-Net of a job the same Dice on each picture, in place of training it.
func invent(t *testing.T, job Job, dice func(cell) float64) {
	t.Helper()
	p, err := job.plan(t.Context())
	apptest.Check(t, err)
	apptest.Check(t, os.MkdirAll(filepath.Join(job.Output, modelFolder), 0o777))
	for _, c := range p.cells() {
		all := func(samples []*sample) []float64 { return slices.Repeat([]float64{dice(c)}, len(samples)) }
		text, err := json.Marshal(scores{p.stamp(c), all(p.validation(c.fold)), all(p.test)})
		apptest.Check(t, errors.Join(err, os.WriteFile(p.path(c, ".json"), text, 0o666)))
	}
}

func TestAShardTrainsItsOwnUNetsOnceAndTheyOutline(t *testing.T) {
	job := newJob(t)
	job.Batch, job.Steps, job.Shard = 4, 45, batch.Shard{Index: 7, Count: 9}
	ctx, stop := context.WithCancel(t.Context())
	job.Progress = func(p Progress) { stop() }
	if _, err := job.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	var begun []string
	job.Progress = func(p Progress) {
		if p.Name != "" && p.Step == 0 {
			begun = append(begun, p.Name)
		}
	}
	for range 2 {
		if _, err := job.Run(t.Context()); !errors.Is(err, batch.ErrShardDone) {
			t.Fatal(err)
		}
	}
	p, err := job.plan(t.Context())
	apptest.Check(t, err)
	done, _, err := p.resume()
	apptest.Check(t, err)
	if dice := done[p.cells()[6]].Test; !slices.Equal(begun, []string{"real-100+made-staged-fold-1"}) || len(dice) != 4 || slices.Min(dice) < 60 {
		t.Errorf("trained %v, with Dice %v", begun, dice)
	}
	if entry, err := (&Result{Ranking: []Standing{{}}}).Keep(job.Output, UNet{Name: begun[0]}); err != nil || entry.Kind != inference.Assists {
		t.Errorf("kept %v: %v", entry, err)
	}
	job.Shard, job.Merge = batch.Shard{}, true
	checkRefused(t, job, "8 of 9 U-Nets")
	job.Steps++
	checkRefused(t, job, "other settings")
}

func TestTheTableHasDeltasAndTheRankingHasTheQuiz(t *testing.T) {
	job := newJob(t)
	job.Synthetic, job.Merge = append(job.Synthetic, settest.Set{Name: "=like", Count: 6, Noise: 60}.Write(t)), true
	invent(t, job, func(c cell) float64 {
		if c.synthetic == nil {
			return 70
		}
		return map[string]float64{"made": 55, "=like": 48}[c.synthetic.Name] + float64(c.share)/5
	})
	job.Quiz = t.TempDir()
	q, err := quiz.Job{Real: job.Real, Synthetic: job.Synthetic, Output: job.Quiz, RealCount: 1, Each: 1}.Run(t.Context())
	apptest.Check(t, err)
	sitting, err := q.Sit("someone", "")
	apptest.Check(t, errors.Join(err, sitting.Give(quiz.Real), sitting.Give(quiz.Real), sitting.Give(quiz.Real)))

	result, err := job.Run(t.Context())
	apptest.Check(t, err)
	saved, err := ReadResult(job.Output)
	apptest.Check(t, err)
	text := strings.Join(strings.Fields(report.Text(saved)), " ")
	for _, want := range []string{
		"Real images 0% (0) 100% (12) Real alone – 70.0 (70.0 to 70.0) With made 55.0", "Δ made – +5.0 (+5.0 to +5.0)", "Δ =like – -2.0",
		"Caught in the quiz", "Distance orders 0 of 1 pairs", "4 images of 2 patients",
	} {
		if !strings.Contains(text, want) || report.Text(saved) != report.Text(result) {
			t.Errorf("no %q in %s", want, text)
		}
	}
	if _, err := os.Stat(filepath.Join(job.Output, "plots", "dice.png")); err != nil || result.Best().Name != "real-100+made-staged-fold-1" {
		t.Error(result.Best(), err)
	}
}

func TestNNUNetGetsTheSameSplits(t *testing.T) {
	job := newJob(t)
	export, err := job.ExportNNUNet(t.Context())
	apptest.Check(t, err)
	text, err := os.ReadFile(filepath.Join(job.Output, "splits_final.json"))
	var splits []struct{ Train, Val []string }
	apptest.Check(t, errors.Join(err, json.Unmarshal(text, &splits)))
	if export != (Export{18, 4, 9, job.Output}) || len(splits) != 9 || len(splits[0].Train) != 6 || len(splits[3].Train) != 8 || len(splits[8].Train) != 14 {
		t.Fatalf("%+v: %v", export, splits)
	}
	for _, name := range splits[8].Val {
		label, err := scan.ReadFrame(filepath.Join(job.Output, "labelsTr", name+".png"), 0)
		apptest.Check(t, err)
		if !strings.HasPrefix(name, "real") || slices.Contains(splits[8].Train, name) || slices.Max(label.Gray("").Pix) != 1 {
			t.Errorf("%s is not a real, held-out picture with a mask of ones", name)
		}
	}
}

func TestWhatCouldLeakIsRefused(t *testing.T) {
	good := newJob(t)
	for want, change := range map[string]func(*Job){
		"exclude the patients": func(j *Job) {
			j.Synthetic = []string{settest.Set{Name: "gan", Count: 4, Generator: "mine.onnx"}.Write(t)}
		},
		"has no patient p99": func(j *Job) { j.Exclude, _ = imageset.ParseExclusion("p99") },
		"the same picture":   func(j *Job) { j.Synthetic = []string{copyOf(t, j.Real, "")} },
		"is not known":       func(j *Job) { j.Real = copyOf(t, j.Real, "index.csv") },
		"has no masks":       func(j *Job) { j.Real = copyOf(t, j.Real, "labels") },
		"has label 7":        func(j *Job) { j.Label = 7 },
		"as many patients":   func(j *Job) { j.Labelled = 4 },
		"from 0 to 100":      func(j *Job) { j.Shares = []int{120} },
	} {
		job := good
		change(&job)
		checkRefused(t, job, want)
	}
}

func copyOf(t *testing.T, folder, without string) string {
	copied := filepath.Join(t.TempDir(), "copy")
	apptest.Check(t, os.CopyFS(copied, os.DirFS(folder)))
	if without != "" {
		apptest.Check(t, os.RemoveAll(filepath.Join(copied, without)))
	}
	return copied
}

func TestEachMixDrawsItsShareOfRealImages(t *testing.T) {
	job := newJob(t)
	job.Steps = 30
	for mix, want := range map[Mix][]float64{Even: {0.5}, Staged: {0.5, 1}, Union: {0.1}} {
		job.Mix = mix
		p, err := job.plan(t.Context())
		apptest.Check(t, err)
		c := p.cell(p.synthetic[0], 100, 0)
		realSamples, _ := p.trainingSamples(c)
		p.synthetic[0].samples = slices.Repeat(p.synthetic[0].samples[:1], 9*len(realSamples))
		var shares []float64
		steps := 0
		for _, s := range p.stages(c) {
			drawn := slices.DeleteFunc(slices.Clone(s.samples), func(s *sample) bool { return !slices.Contains(realSamples, s) })
			shares, steps = append(shares, float64(len(drawn))/float64(len(s.samples))), steps+s.steps
		}
		if !slices.Equal(shares, want) || steps != job.Steps {
			t.Errorf("%s: real shares %v in %d steps", mix, shares, steps)
		}
	}
}

func TestTheCavityHoldsTheMitralLeafletsUnlessALabelIsGiven(t *testing.T) {
	hearts, err := synthesis.OpenHearts(t.Context(), "")
	apptest.Check(t, err)
	made, folder := synthesis.DefaultJob(), t.TempDir()
	made.Hearts, made.Views, made.Count, made.Size = hearts, tee.Views()[1:2], 1, 96
	_, err = made.Run(t.Context(), folder)
	apptest.Check(t, err)
	set, err := imageset.Open(folder, func(message string) { t.Error(message) })
	apptest.Check(t, err)
	area := func(label heart.Part) int {
		found, err := findLabelled(t.Context(), set, int(label), func(message string) { t.Error(message) })
		apptest.Check(t, err)
		return found.samples[0].truth.Area()
	}
	if whole, pool, leaflets := area(0), area(heart.LV), area(heart.MitralValve); whole != pool+leaflets {
		t.Errorf("the cavity has %d pixels, the pool %d and the leaflets %d", whole, pool, leaflets)
	}
}
