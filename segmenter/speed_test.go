package segmenter

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"sonolens/segmenter/peertest"
	"sonolens/viewer/frame"
)

// speedCases returns every nth recorded scan and seed, with the default settings and 200 iterations.
func speedCases(b *testing.B, every int) (cases []recordedCase, planes []*frame.Plane) {
	b.Helper()
	for chunk := range slices.Chunk(recordedCases(b), every) {
		c := chunk[0]
		c.params = DefaultParams()
		c.params.Iterations = 200
		cases, planes = append(cases, c), append(planes, c.plane(b))
	}
	return cases, planes
}

// timeFromScratch reports the seconds that one scan takes with nothing cached, on one core.
func timeFromScratch(b *testing.B, cases []recordedCase, planes []*frame.Plane) float64 {
	b.Helper()
	for b.Loop() {
		for i, c := range cases {
			c.segment(b, New(planes[i]))
		}
	}
	seconds := b.Elapsed().Seconds() / float64(b.N*len(cases))
	b.ReportMetric(1000*seconds, "ms/scan")
	return seconds
}

func BenchmarkSegment(b *testing.B) {
	cases, planes := speedCases(b, 1)
	timeFromScratch(b, cases, planes)
}

func BenchmarkAgainstScikitImage(b *testing.B) {
	if !peertest.Available() {
		b.Skip("set " + peertest.Variable + " to a Python that has scikit-image")
	}
	cases, planes := speedCases(b, 6)
	var peerCases []peertest.Case
	for i, c := range cases {
		peerCases = append(peerCases, peertest.Case{Picture: c.picture(b).Gray(frame.Luma), Seed: c.seed, Params: c.params, Want: c.segment(b, New(planes[i]))})
	}
	theirs, ours := peertest.Seconds(b, peerCases), timeFromScratch(b, cases, planes)
	b.ReportMetric(1000*theirs, "skimage-ms/scan")
	b.ReportMetric(theirs/ours, "times-faster")
}

// BenchmarkSlider drags one slider across its range on each scan and times every new contour.
func BenchmarkSlider(b *testing.B) {
	const stops = 10
	cases, planes := speedCases(b, 1)
	for _, slider := range []struct {
		name string
		move func(p *Params, position float64)
	}{
		{"alpha", func(p *Params, position float64) { p.Alpha = 10 + 990*position*position }},
		{"sigma", func(p *Params, position float64) { p.Sigma = 0.5 + 4.5*position }},
	} {
		for _, auto := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/auto=%v", slider.name, auto), func(b *testing.B) {
				var latencies []time.Duration
				for b.Loop() {
					for i, c := range cases {
						c.params = DefaultParams()
						c.params.AutoThreshold = auto
						segmenter := New(planes[i])
						c.segment(b, segmenter)
						for stop := range stops {
							slider.move(&c.params, float64(stop)/(stops-1))
							started := time.Now()
							c.segment(b, segmenter)
							latencies = append(latencies, time.Since(started))
						}
					}
				}
				slices.Sort(latencies)
				b.ReportMetric(1000*latencies[len(latencies)/2].Seconds(), "p50-ms")
				b.ReportMetric(1000*latencies[len(latencies)*95/100].Seconds(), "p95-ms")
			})
		}
	}
}
