package evaluate

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"sonolens/app/outline"
	"sonolens/segmenter"
)

func planOf(axes ...string) (plan Plan) {
	for _, axis := range axes {
		plan.Axes = append(plan.Axes, must(ParseAxis(axis)))
	}
	return plan
}

func TestAxes(t *testing.T) {
	for text, want := range map[string]string{
		"sigma=3, 1,2,1": "[1 2 3]", "Alpha=10:1000:5:log": "[10 31.6 100 316 1000]", "balloon=0.3:-0.3:7": "[-0.3 -0.2 -0.1 0 0.1 0.2 0.3]",
		"smoothing=0:2:9": "[0 1 2]", "iterations=1005:1010:2": "[1005 1010]", "smoothing": "[0 1 2 3 4]",
	} {
		if axis, err := ParseAxis(text); err != nil || fmt.Sprint(axis.Values) != want {
			t.Errorf("%s: %v, %v", text, axis.Values, err)
		}
	}
	for text, want := range map[string]string{
		"gamma=1": "not one of", "alpha=": "none", "alpha=1,x": `"x"`, "alpha=NaN": "not a number", "alpha=1:2": "COUNT", "alpha=1:2:1e9": "COUNT", "alpha=0:9:3:log": "above 0",
	} {
		_, err := ParseAxis(text)
		wantError(t, err, want)
	}
	for want, plan := range map[string]Plan{
		"sigma must be": planOf("sigma=0,1"), "only once": planOf("alpha", "alpha"), "combinations": planOf("alpha=1:999:999", "sigma=1:9:99"), "must vary": {},
	} {
		wantError(t, plan.validate(segmenter.DefaultParams()), want)
	}
}

func TestEachCellIsTheMeanOfAnEvaluation(t *testing.T) {
	job := newJob(t, mixedStudy(t))
	calls := counted(&job)
	plan := planOf("iterations=3,12,40", "sigma=1,6", "alpha=2,100")
	var first *Sweep
	sweep := must(job.Sweep(t.Context(), plan, func(soFar *Sweep) { first = cmp.Or(first, soFar) }))
	if calls.Load() != 1+3 || len(sweep.Failures()) != 2 || !sweep.Finished() {
		t.Errorf("%d translations; %s", calls.Load(), sweep.Census())
	}
	if first == nil || first.Finished() || !math.IsNaN(first.Mean(11)) {
		t.Error("the watcher should see the map before it is full")
	}
	var means []float64
	for cell := range plan.cells() {
		job.Protocol.Params = sweep.Params(cell)
		means = append(means, class{cases: run(t, job).With(Scored)}.estimate(Traced, outline.Translation, Dice).Mean)
		if math.Abs(sweep.Mean(cell)-means[cell]) > 1e-8 {
			t.Errorf("%s: swept %v, evaluated %v", sweep.Describe(cell), sweep.Mean(cell), means[cell])
		}
	}
	if means[sweep.Best()] != slices.Max(means) {
		t.Errorf("the best of %v is not cell %d", means, sweep.Best())
	}
	for place, cell := range sweep.heatMap().Cells {
		if want := max(sweep.Mean(place), sweep.Mean(place+6)); cell.Y != want || sweep.Mean(cell.ID) != want {
			t.Errorf("place %d shows %+v, not its best alpha's %v", place, cell, want)
		}
	}
}

func TestACellCannotWinByLosingCases(t *testing.T) {
	sweep := &Sweep{Recipe: Recipe{Plan: &Plan{Metric: HD95Pixels, Axes: []Axis{{Values: make([]float64, 4)}}}}, tallies: []tally{{0, 0}, {1, 2}, {90, 3}, {60, 3}}}
	if sweep.Best() != 3 {
		t.Errorf("the best is %d", sweep.Best())
	}
}

func TestTuningKeepsItsCasesApart(t *testing.T) {
	root := diskStudy(t, 5)
	writeFile(t, filepath.Join(root, "cases.csv"), []byte("file,split,patient\ncase0,val,a\ncase1,val,b\ncase2,test,c\ncase3,test,\ncase4,train,d\n"))
	job, plan := newJob(t, root), planOf("iterations=2,50")
	job.Protocol.Params.Iterations = 2
	sweep := must(job.Tune(t.Context(), plan, nil))
	tuned := sweep.Tuning.Tuned
	if names(tuned.With(Scored)) != "case2.png case3.png" || sweep.census[Scored] != 2 || tuned.Protocol.Params.Iterations != 50 || sweep.Tuning.Gain.Difference.Low < 0.05 {
		t.Error(sweep)
	}
	for splits, want := range map[[2]string]string{
		{"val", "val"}: "case0.png is in both", {"all", "test"}: "case2.png is in both", {"val", "all"}: "is in both",
		{"test", "val"}: "for reporting on", {"val", "none"}: "choose from",
	} {
		job.Protocol.Split, plan.ReportOn = splits[0], splits[1]
		_, err := job.Tune(t.Context(), plan, nil)
		wantError(t, err, want)
	}
}

func TestAStudyWithoutSplitsIsHalvedByGroup(t *testing.T) {
	root, table := diskStudy(t, 16), "file,group\n"
	for i := range 16 {
		table += fmt.Sprintf("case%d,%d\n", i, i/2)
	}
	writeFile(t, filepath.Join(root, "cases.csv"), []byte(table))
	sweep := must(newJob(t, root).Tune(t.Context(), planOf("sigma=1,2"), nil))
	if gain := sweep.Tuning.Gain.Difference; sweep.census[Scored]+gain.N != 16 || gain.N != 2*gain.Groups {
		t.Error(sweep)
	}
}
