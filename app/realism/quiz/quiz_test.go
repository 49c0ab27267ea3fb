package quiz

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/realism/imageset/settest"
	"sonolens/app/report"
	"sonolens/viewer/scan"
)

// papersMarks has the given right answers among 60 real pictures, 30 of CUT and 30 of CycleGAN.
func papersMarks(realOnes, cut, cycle float64) marks {
	return marks{"": {realOnes, 60}, "cut": {cut, 30}, "cyclegan": {cycle, 30}}
}

func TestThePapersTables(t *testing.T) {
	k, first, second := key{Sets: []string{"cut", "cyclegan"}}, papersMarks(55, 30, 29), papersMarks(60, 28, 7)
	for _, c := range []struct {
		members []marks
		want    string
	}{
		{[]marks{first}, "{55 5 1 59} 95.0 94.8"},
		{[]marks{second}, "{60 0 25 35} 79.2 82.8"},
		{[]marks{papersMarks(36, 27, 17), papersMarks(42, 28, 18)}, "{39 21 15 45} 70.0 68.4"},
	} {
		s := k.score("", c.members...)
		if got := fmt.Sprintf("%v %.1f %.1f", s.Confusion, s.Accuracy.Value, s.F1.Value); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	experts := k.score("", first, second)
	if got := fmt.Sprintf("%.1f %.1f", experts.Caught["cut"].Value, experts.Caught["cyclegan"].Value); got != "96.7 60.0" {
		t.Errorf("the experts caught %s", got)
	}
}

// The bounds are SciPy's: binomtest(114, 120).proportion_ci(method="wilson"), and t.interval of 60, 70 and 80%.
func TestIntervals(t *testing.T) {
	k := key{Sets: []string{"cut"}}
	if got := k.score("", papersMarks(55, 30, 29)).Accuracy.String(); got != "95.0 (89.5 to 97.7)" {
		t.Errorf("a participant has %s", got)
	}
	if got := k.score("", papersMarks(36, 18, 18), papersMarks(42, 21, 21), papersMarks(48, 24, 24)).Accuracy.String(); got != "70.0 (45.2 to 94.8)" {
		t.Errorf("a cohort has %s", got)
	}
	if s := k.score("", papersMarks(0, 30, 30), papersMarks(0, 30, 30)); s.F1.Value != 0 || s.F1.High <= 0 || s.Caught["cut"].Low >= 100 {
		t.Errorf("two who agree are taken for certain: %+v", s)
	}
}

func newJob(t *testing.T) Job {
	return Job{
		Real: settest.Set{Name: "clinic", Count: 16, Size: image.Pt(120, 90), Noise: 90}.Write(t),
		Synthetic: []string{
			settest.Set{Name: "smooth", Count: 8, Synthetic: "a generator"}.Write(t),
			settest.Set{Name: "grainy", Count: 8, Size: image.Pt(80, 80), Noise: 30}.Write(t),
		},
		Output: filepath.Join(t.TempDir(), "quiz"), RealCount: 6, Each: 3, Examples: 2, Seed: 1, Warn: func(message string) { t.Error(message) },
	}
}

func build(t *testing.T, job Job) (*Quiz, key) {
	t.Helper()
	q, err := job.Run(t.Context())
	apptest.Check(t, err)
	var k key
	apptest.Check(t, readJSON(filepath.Join(job.Output, keyFile), &k))
	return q, k
}

func TestTheHandoutGivesNothingAway(t *testing.T) {
	job := newJob(t)
	q, k := build(t, job)
	first, err := os.ReadFile(q.Example(0))
	apptest.Check(t, err)
	var synthetic []string
	for i, s := range k.Sources {
		content, err := os.ReadFile(q.Question(i))
		apptest.Check(t, err)
		file, err := scan.Open(q.Question(i))
		apptest.Check(t, err)
		apptest.Check(t, file.Close())
		if header := bytes.Index(first, []byte("IDAT")); len(content) != len(first) || !bytes.Equal(content[:header], first[:header]) || file.Size != image.Pt(64, 64) {
			t.Errorf("question %d, of %q, differs from a real example outside its pixels", i, s.Set)
		}
		if s.Set != "" {
			synthetic = append(synthetic, s.File)
		}
	}
	if slices.Sort(synthetic); len(slices.Compact(synthetic)) != 6 || len(k.Sources) != 12 {
		t.Errorf("the same slice is shown twice, or some are missing: %v", k.Sources)
	}
	manifest, err := os.ReadFile(filepath.Join(q.folder, manifestFile))
	if err != nil || bytes.Contains(manifest, []byte("seed")) || bytes.Contains(manifest, []byte("smooth")) {
		t.Errorf("%s: %v", manifest, err)
	}
	build(t, job)
	_, err = q.Sit("ann", "")
	apptest.Check(t, err)
	if _, err := job.Run(t.Context()); err == nil {
		t.Error("a quiz was built over one that has answers")
	}

	job.Output = t.TempDir()
	again, _ := build(t, job)
	job.Output, job.Seed = t.TempDir(), 2
	_, other := build(t, job)
	if again.ID != q.ID || slices.EqualFunc(other.Sources, k.Sources, func(a, b source) bool { return a.Set == b.Set }) {
		t.Errorf("the seed does not decide the quiz: %v, %v", k, other)
	}
}

func TestAnswersAreSavedAsGivenAndScoredOnceFinished(t *testing.T) {
	job := newJob(t)
	q, k := build(t, job)
	sit := func(name, cohort string) *Sitting {
		s, err := q.Sit(name, cohort)
		apptest.Check(t, err)
		return s
	}
	s := sit("Zoë", "Experts")
	if apptest.Check(t, s.Give(Real)); s.Title() != "Real example 1 of 2" {
		t.Errorf("an example took an answer: %s", s.Title())
	}
	s.Move(2)
	apptest.Check(t, s.Give(Synthetic))
	if s = sit(" zoe\u0308 ", ""); s.Title() != "Question 2 of 12" {
		t.Errorf("she goes on at %s", s.Title())
	}
	for _, source := range append(k.Sources[1:], k.Sources[0]) {
		if source == k.Sources[0] {
			s.Move(-11)
		}
		apptest.Check(t, s.Give(map[bool]Answer{true: Synthetic, false: Real}[source.Set == "smooth"]))
	}
	trusting := sit("../Al", "experts")
	for trusting.Move(2); trusting.Given() == Unanswered; {
		apptest.Check(t, trusting.Give(Real))
	}
	sit("Late", "")
	apptest.Check(t, os.WriteFile(filepath.Join(q.folder, answerFolder, "torn.json"), []byte("{"), 0o666))

	results, err := ReadResults(job.Output)
	apptest.Check(t, err)
	zoe := results.Participants[1]
	if zoe.Confusion != (Confusion{6, 0, 3, 3}) || zoe.Caught["smooth"].Value != 100 || zoe.Caught["grainy"].Value != 0 ||
		len(results.Cohorts) != 1 || results.Cohorts[0].Accuracy.Value != 62.5 || len(results.Unscored) != 2 {
		t.Error(report.Text(results))
	}
	copied := filepath.Join(t.TempDir(), "copy")
	apptest.Check(t, os.CopyFS(copied, os.DirFS(q.folder)))
	if _, err := ReadResults(copied); err == nil || !strings.Contains(err.Error(), "without its key") {
		t.Errorf("a handout alone gives %v", err)
	}
}

func TestAQuizThatCannotBeBuiltLeavesNothing(t *testing.T) {
	job := newJob(t)
	job.Each = 9
	_, err := job.Run(t.Context())
	if _, absent := os.Stat(job.Output); err == nil || !strings.Contains(err.Error(), "needs 9 images") || absent == nil {
		t.Error(err, absent)
	}
}
