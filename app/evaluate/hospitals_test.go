package evaluate

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sonolens/app"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/report"
	"sonolens/app/study"
	"sonolens/app/trust"
	"sonolens/assets/sharedtest"
	"sonolens/inference"
	"sonolens/segmenter/metrics"
)

// These benchmarks print the tables of the built-in models' cards. They score the validation splits unless SONOLENS_SPLIT is test.
// SONOLENS_MODEL names a candidate in place of the built-in model.

// subset is a row of a table.
type subset struct {
	name  string
	cases []Case
}

func scoresTests() bool { return os.Getenv("SONOLENS_SPLIT") == "test" }

func thirdHospital() string {
	if scoresTests() {
		return "breast-tcia"
	}
	return "breast-tcia-train"
}

func candidate() inference.Options {
	return inference.Options{Model: os.Getenv("SONOLENS_MODEL"), Device: inference.CPU, Lanes: inference.LanesFor(math.MaxInt)}
}

// scoreSet runs a job on a data set's split, or on all of a set that is for testing only.
func scoreSet(b testing.TB, job Job, name string) []Case {
	b.Helper()
	b.Setenv(app.HomeVariable, b.TempDir())
	job.Study = must(study.Open(sharedtest.Path(b, name)))
	if job.Protocol.Split = cmp.Or(os.Getenv("SONOLENS_SPLIT"), "val"); !slices.Contains(job.Study.Splits(), job.Protocol.Split) {
		job.Protocol.Split = study.AllSplits
	}
	result := run(b, job)
	if failures := result.Failures(); len(failures) > 0 {
		b.Fatal(failures)
	}
	for i := range result.Cases {
		c := &result.Cases[i]
		c.Group = name + "/" + cmp.Or(c.Group, c.Name)
		c.Name = filepath.Base(job.Study.Cases[c.Index].Path)
	}
	return result.Cases
}

func only(cases []Case, keep func(Case) bool) []Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return !keep(c) })
}

func scoreHospitals(b testing.TB, job Job) []subset {
	b.Helper()
	busi, uclm, tcia := scoreSet(b, job, "busi"), scoreSet(b, job, "bus-uclm"), scoreSet(b, job, thirdHospital())
	calipers := map[string]bool{}
	table := must(os.Open(sharedtest.Path(b, "bus-uclm/cases.csv")))
	defer func() { _ = table.Close() }()
	rows := must(csv.NewReader(table).ReadAll())
	for _, row := range rows {
		calipers[row[0]] = row[slices.Index(rows[0], "calipers")] == "yes"
	}
	return []subset{
		{"All three", slices.Concat(busi, uclm, tcia)}, {"BUSI", busi},
		{"BUSI, benign", only(busi, func(c Case) bool { return c.Class == "benign" })},
		{"BUSI, malignant", only(busi, func(c Case) bool { return c.Class == "malignant" })},
		{"The other two", slices.Concat(uclm, tcia)}, {"BrEaST", tcia}, {"BUS-UCLM", uclm},
		{"BUS-UCLM, with calipers", only(uclm, func(c Case) bool { return calipers[c.Name] })},
		{"BUS-UCLM, without", only(uclm, func(c Case) bool { return !calipers[c.Name] })},
	}
}

// dice gives the number of scans with a lesion, the median, and the mean with its interval over patients.
func (s subset) dice(method outline.MethodName) (count, median, mean string) {
	var scores []float64
	var groups []string
	for _, c := range only(s.cases, func(c Case) bool { return c.Status == Scored }) {
		scores, groups = append(scores, c.Score(Traced, method, Dice)), append(groups, c.Group)
	}
	if len(scores) == 0 {
		return "0", "", ""
	}
	return fmt.Sprint(len(scores)), report.Rounded(metrics.Summarize(scores).Median), report.Interval(metrics.Bootstrap(scores, groups), "%.2f")
}

func (s subset) scoredBy(method outline.MethodName) *Result {
	return &Result{Recipe: Recipe{Protocol: Protocol{Methods: []outline.MethodName{method}}}, Cases: s.cases}
}

func (s subset) detections(method outline.MethodName) Detection {
	return s.scoredBy(method).Detections()[0]
}

func (s subset) summary() *trust.Summary { return s.scoredBy(outline.Translation).Trust() }

func (s subset) detection(method outline.MethodName) (missed, marked string) {
	d := s.detections(method)
	return share(d.Missed, d.Lesions), share(d.FalseAlarms, d.Normals)
}

func (s subset) trust() []string {
	summary := s.summary()
	m, auroc := summary.Merit, ""
	if m.AUROC != nil {
		auroc = report.Rounded(*m.AUROC)
	}
	return []string{s.name, share(*summary.Unfamiliar, summary.Cases), auroc, share(m.BadFlagged, m.Bad), share(m.GoodFlagged, m.Good)}
}

func printTable(lines [][]string) {
	fmt.Println(report.Table{Title: "Scores", Lines: lines}.Markdown())
}

func translationJob(tb testing.TB) Job {
	translator := must(inference.OpenTranslator(candidate()))
	tb.Cleanup(func() { _ = translator.Close() })
	return Job{Protocol: PaperProtocol(), Translator: func(context.Context) (pipeline.Translator, error) { return translator, nil }}
}

// A run that has failed to draw lesions still has healthy losses, so the shipped weights are checked on real scans.
func TestBuiltInTranslatorHoldsAtThreeHospitalsAndKnowsAHeart(t *testing.T) {
	if testing.Short() {
		t.Skip("it translates 260 scans")
	}
	job := translationJob(t)
	all := scoreHospitals(t, job)[0]
	if d := all.detections(outline.Translation); d.Lesions < 90 || 12*d.Missed > d.Lesions || 7*d.FalseAlarms > d.Normals {
		t.Error(d)
	}
	breasts, hearts := all.summary(), subset{cases: scoreSet(t, job, "camus")}.summary()
	if 20**breasts.Unfamiliar > breasts.Cases || 10**hearts.Unfamiliar < 9*hearts.Cases {
		t.Errorf("breasts: %s Hearts: %s", breasts, hearts)
	}
}

func BenchmarkHospitalsTranslation(b *testing.B) {
	job := translationJob(b)
	subsets := scoreHospitals(b, job)
	scores := [][]string{{"Scans", "With a lesion", "Median Dice", "Mean (95% interval)", "Raw scan, mean", "Lesions missed", "Normal scans with a drawn lesion"}}
	warnings := [][]string{{"Scans", "Called unlike the training scans", "AUROC of the doubt", "Bad translations flagged", "Good ones flagged"}}
	missedOnly := subset{"Scans whose lesions were all missed", only(subsets[0].cases, func(c Case) bool {
		return c.Status == Scored && c.Findings[0].Missed == c.Findings[0].Lesions
	})}
	for _, s := range append(subsets, missedOnly) {
		count, median, mean := s.dice(outline.Translation)
		_, _, raw := s.dice(outline.Scan)
		missed, marked := s.detection(outline.Translation)
		scores, warnings = append(scores, []string{s.name, count, median, mean, raw, missed, marked}), append(warnings, s.trust())
	}
	others := []string{"camus", "fetal-head"}
	if scoresTests() {
		others = append(others, "ovary")
	}
	for _, name := range others {
		warnings = append(warnings, append(subset{name, scoreSet(b, job, name)}.trust()[:2], "", "", ""))
	}
	printTable(scores)
	printTable(warnings)
}

func BenchmarkHospitalsAssistant(b *testing.B) {
	assistant := must(inference.OpenAssistant(candidate()))
	defer func() { _ = assistant.Close() }()
	with := func(method outline.MethodName, corrections int) Job {
		job := Job{Protocol: PaperProtocol(), Assistant: func(context.Context) (pipeline.Predictor, error) { return assistant, nil }}
		job.Protocol.Methods, job.Protocol.Size, job.Protocol.Corrections = []outline.MethodName{method}, 0, corrections
		return job
	}
	b.Run("clicks", func(b *testing.B) {
		score := func(job Job) []subset {
			subsets := append(scoreHospitals(b, job), subset{"Fetal heads", scoreSet(b, job, "fetal-head")})
			if scoresTests() {
				subsets = append(subsets, subset{"Ovaries", scoreSet(b, job, "ovary")})
			}
			return subsets
		}
		lines, corrected := [][]string{{"Scans", "With a mask", "One click, median Dice", "Mean (95% interval)", "Three clicks, mean"}}, score(with(outline.Assistant, 2))
		for i, s := range score(with(outline.Assistant, 0)) {
			count, median, mean := s.dice(outline.Assistant)
			_, _, three := corrected[i].dice(outline.Assistant)
			lines = append(lines, []string{s.name, count, median, mean, three})
		}
		printTable(lines)
	})
	b.Run("unprompted", func(b *testing.B) {
		lines := [][]string{{"Scans", "Median Dice", "Mean (95% interval)", "Lesions missed", "Normal scans with a find"}}
		for _, s := range scoreHospitals(b, with(outline.Automatic, 0)) {
			_, median, mean := s.dice(outline.Automatic)
			missed, marked := s.detection(outline.Automatic)
			lines = append(lines, []string{s.name, median, mean, missed, marked})
		}
		printTable(lines)
	})
}

func TestTheUnpairedTranslatorFindsMostLesionsAndSparesMostNormalScans(t *testing.T) {
	if testing.Short() {
		t.Skip("it translates 54 scans")
	}
	t.Setenv("SONOLENS_MODEL", "cyclegan")
	busi := subset{cases: scoreSet(t, translationJob(t), "busi")}
	if d := busi.detections(outline.Translation); d.Lesions < 40 || 5*d.Missed > d.Lesions || 5*d.FalseAlarms > 2*d.Normals {
		t.Error(d)
	}
}
