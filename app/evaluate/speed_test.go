package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/report/plots"
	"sonolens/app/study"
	"sonolens/assets/sharedtest"
	"sonolens/inference"
	"sonolens/segmenter/peertest"
	"sonolens/viewer/frame"
)

// busiJob is BUSI's test split with the built-in translator, or the split that SONOLENS_BENCH_SPLIT names.
func busiJob(b *testing.B, size int) Job {
	b.Helper()
	job := newJob(b, sharedtest.Path(b, "busi"))
	translator, err := inference.OpenTranslator(inference.Options{Device: inference.CPU})
	if err != nil {
		b.Skip(err)
	}
	b.Cleanup(func() { _ = translator.Close() })
	job.Translator = func(context.Context) (pipeline.Translator, error) { return translator, nil }
	job.Protocol.Size, job.Protocol.Split = size, cmp.Or(os.Getenv("SONOLENS_BENCH_SPLIT"), study.Test)
	return job
}

func atBothSizes(b *testing.B, measure func(*testing.B, Job)) {
	for _, size := range []int{PaperProtocol().Size, 0} {
		b.Run(fmt.Sprint("size=", size), func(b *testing.B) { measure(b, busiJob(b, size)) })
	}
}

// BenchmarkSliderMove times from a new alpha or sigma to the drawn violins of the translation and both controls.
func BenchmarkSliderMove(b *testing.B) {
	atBothSizes(b, func(b *testing.B, job Job) {
		job.Cache = &Cache{}
		cases := len(run(b, job).Cases)
		var seconds []float64
		for b.Loop() {
			for _, move := range [][2]float64{{30, 1.5}, {300, 1.5}, {100, 1}, {100, 3}, {100, 1.5}} {
				job.Protocol.Params.Alpha, job.Protocol.Params.Sigma = move[0], move[1]
				started := time.Now()
				result := run(b, job)
				result.Verdict(Traced, Dice)
				result.Violins(Traced, Dice).Image(image.Pt(620, 400), 1, plots.Dark)
				seconds = append(seconds, time.Since(started).Seconds())
			}
		}
		slices.Sort(seconds)
		b.ReportMetric(float64(cases), "scans")
		b.ReportMetric(seconds[len(seconds)/2], "median-s")
		b.ReportMetric(seconds[len(seconds)-1], "slowest-s")
	})
}

// BenchmarkSweep times ten alphas by ten sigmas from nothing, files and translations included.
// With a peer it also compares one evaluation, without those, to scikit-image's on three of the cases and cells.
func BenchmarkSweep(b *testing.B) {
	atBothSizes(b, func(b *testing.B, job Job) {
		plan := Plan{Axes: UsualAxes()}
		for b.Loop() {
			job.Cache = &Cache{}
			must(job.Sweep(b.Context(), plan, nil))
		}
		b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/sweep")

		started := time.Now()
		sweep := must(job.Sweep(b.Context(), plan, nil))
		ours := time.Since(started).Seconds() / float64(sweep.census[Scored]*plan.cells())
		b.ReportMetric(1000*ours, "ms/evaluation")
		if peertest.Available() {
			theirs := peertest.Seconds(b, peerCases(b, sweep))
			b.ReportMetric(1000*theirs, "skimage-ms/evaluation")
			b.ReportMetric(theirs/ours, "times-faster")
		}
	})
}

func peerCases(b *testing.B, sweep *Sweep) (cases []peertest.Case) {
	b.Helper()
	for _, c := range sweep.openJob.cases {
		s := sweep.openJob.Cache.kept[c.Path].sample
		if s == nil || len(s.clicks) != 1 || s.in.Area != s.in.Frame.Bounds() || len(cases) == 3 {
			continue
		}
		params := sweep.Params(11 + 33*len(cases))
		found := must(must(sweep.openJob.request(outline.Translation, s)).Outliner().FromSeeds(b.Context(), s.clicks, params))
		cases = append(cases, peertest.Case{Picture: s.translation.channel.Picture.Gray(frame.Luma), Seed: s.clicks[0], Params: params, Want: found})
	}
	return cases
}

// BenchmarkMemory reports the most that is alive at once while 700 and 7,000 cases are evaluated, and what each further case adds.
// The cases are one small scan under many names.
func BenchmarkMemory(b *testing.B) {
	root := b.TempDir()
	writeCase(b, root, "a", disk(40, 50, 20))
	peaks := map[int]float64{}
	for b.Loop() {
		for _, count := range []int{700, 7000} {
			job := newJob(b, root)
			job.Study.Cases = slices.Repeat(job.Study.Cases, count)
			for i := range job.Study.Cases {
				job.Study.Cases[i].Name = strconv.Itoa(i)
			}
			job.Progress = func(done, total int) {
				if done%(total/20) == 0 {
					var stats runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&stats)
					peaks[count] = max(peaks[count], float64(stats.HeapAlloc))
				}
			}
			run(b, job)
		}
	}
	b.ReportMetric(peaks[700]/1e6, "MB@700")
	b.ReportMetric(peaks[7000]/1e6, "MB@7000")
	b.ReportMetric((peaks[7000]-peaks[700])/6300, "B/case")
}
