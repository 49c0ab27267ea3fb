package pipeline_test

import (
	"cmp"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/report"
	"sonolens/app/study"
	"sonolens/assets/sharedtest"
	"sonolens/inference"
	"sonolens/segmenter/metrics"
)

// BenchmarkOneClick scores one click in the deepest pixel of label 1, on a fixed sample of test scans: an encoder takes
// seconds for each. SONOLENS_MODEL names the network, and SONOLENS_SAMPLE the number from each set. A larger sample holds a smaller.
func BenchmarkOneClick(b *testing.B) {
	b.Setenv(app.HomeVariable, b.TempDir())
	count, err := strconv.Atoi(cmp.Or(os.Getenv("SONOLENS_SAMPLE"), "20"))
	apptest.Check(b, err)
	assistant, err := inference.OpenAssistant(inference.Options{Model: os.Getenv("SONOLENS_MODEL"), Device: inference.CPU})
	apptest.Check(b, err)
	defer func() { _ = assistant.Close() }()
	names := []string{"busi", "ovary", "camus"}
	cases, dice := map[string][]study.Case{}, map[string][]float64{}
	for _, name := range names {
		s, err := study.Open(sharedtest.Path(b, name))
		apptest.Check(b, err)
		divided := slices.Contains(s.Splits(), "test")
		all := s.Filter(func(c study.Case) bool {
			return (c.In("test") || !divided) && c.Class != "normal" && len(c.MaskPaths) > 0
		}).Cases
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		cases[name], count = all, min(count, len(all))
	}
	var clicks []float64
	for i := range count {
		for _, name := range names {
			score, took := clickOnce(b, assistant, cases[name][i])
			dice[name], clicks = append(dice[name], score), append(clicks, took.Seconds()*1000)
			fmt.Printf("%s\t%s\t%.4f\t%v\n", name, cases[name][i].Name, score, took)
		}
	}
	lines := [][]string{{"Scans", "Median Dice", "Mean (95% interval)"}}
	for _, name := range names {
		var groups []string
		for _, c := range cases[name][:count] {
			groups = append(groups, cmp.Or(c.Group, c.Name))
		}
		lines = append(lines, []string{name, report.Rounded(metrics.Summarize(dice[name]).Median), report.Interval(metrics.Bootstrap(dice[name], groups), "%.2f")})
	}
	fmt.Println(report.Table{Title: "One click", Lines: lines}.Markdown())
	b.ReportMetric(metrics.Summarize(clicks).Median, "ms/click")
}

// clickOnce times the click alone, as in the window, where the scan has been prepared by then.
func clickOnce(b *testing.B, assistant *inference.Assistant, c study.Case) (dice float64, took time.Duration) {
	b.Helper()
	in, err := pipeline.LoadInput(c, 0)
	apptest.Check(b, err)
	layers, err := edit.Supplied(c, in.Frame.Size(), 0)
	apptest.Check(b, err)
	truth := layers.Of(1, in.Frame.Size()).Largest()
	click, _ := metrics.DeepestPoint(truth)
	apptest.Check(b, pipeline.Prepare(assistant, in))
	began := time.Now()
	found, err := pipeline.Predict(assistant, in, inference.Prompt{Positive: []image.Point{click}})
	apptest.Check(b, err)
	took = time.Since(began)
	scores, err := metrics.Compare(truth, found)
	apptest.Check(b, err)
	return scores.Dice, took
}
