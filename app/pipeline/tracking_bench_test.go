//go:build unix

package pipeline_test

import (
	"encoding/csv"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/disintegration/imaging"
	"gonum.org/v1/gonum/stat"

	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/track/tracktest"
	"sonolens/viewer/frame"
)

// realSet is scans with one outlined object each.
type realSet struct {
	name, table, images string
	maskOf              func(file string) string
	level               uint8 // the object's in a mask
}

const realData = "../../../shared/data"

// spread returns some scans of a split, evenly through the table, leaving out those with no object.
func (s realSet) spread(b *testing.B, split string, count int) (scans []*frame.Frame, objects []*mask.Mask) {
	file, err := os.Open(filepath.Join(realData, s.name, s.table))
	if err != nil {
		b.Skip(err)
	}
	defer func() { _ = file.Close() }()
	rows, err := csv.NewReader(file).ReadAll()
	apptest.Check(b, err)
	rows = slices.DeleteFunc(rows, func(row []string) bool { return !slices.Contains(row, split) || slices.Contains(row, "normal") })
	read := func(name string) *image.Gray {
		picture, err := imaging.Open(filepath.Join(realData, s.name, name))
		apptest.Check(b, err)
		return frame.New(picture).Gray(frame.Luma)
	}
	for i := range count {
		name := rows[(2*i+1)*len(rows)/(2*count)][0]
		levels := read(s.maskOf(name))
		scans = append(scans, frame.New(read(s.images+name)))
		objects = append(objects, mask.FromFunc(levels.Rect.Dx(), levels.Rect.Dy(), func(x, y int) bool { return levels.GrayAt(x, y).Y == s.level }))
	}
	return scans, objects
}

// BenchmarkTracking carries the first mask through 30 frames of real scans under known motion. A frame that is not reached
// scores 0. It also cuts each cine to the next scan's, where the object must be lost.
func BenchmarkTracking(b *testing.B) {
	const frames, count = 30, 20
	assistant, err := inference.OpenAssistant(inference.Options{Device: inference.CPU})
	apptest.Check(b, err)
	defer func() { _ = assistant.Close() }()
	refiners := map[string]pipeline.Refiner{
		"none": nil, "assistant": pipeline.AssistantRefiner{Assistant: assistant}, "contour": &pipeline.ContourRefiner{Params: segmenter.DefaultParams()},
	}
	for _, set := range []realSet{
		{"busi", "split.csv", "", func(file string) string { return strings.TrimSuffix(file, ".png") + "_mask.png" }, 255},
		{"camus", "index.csv", "images/", func(file string) string { return "labels/" + file }, 1},
	} {
		b.Run(set.name, func(b *testing.B) {
			scans, objects := set.spread(b, "test", count)
			dice, spent, lost, missedCuts := map[string][]float64{}, map[string]time.Duration{}, 0, 0
			for i, picture := range scans {
				pictures, truths := tracktest.Cine(picture, objects[i], frames, uint64(i))
				for name, refiner := range refiners {
					c := openCine(b, pictures)
					c.draw(0, annotation.Layers{1: truths[0]})
					start := cpuTime(b)
					if losses := c.run(pipeline.Carry{To: frames - 1, Refiner: refiner}).Lost; len(losses) > 0 && refiner == nil {
						lost++
						b.Logf("scan %d: %v", i, losses)
					}
					spent[name] += cpuTime(b) - start
					dice[name] = append(dice[name], c.dice(truths))
				}
				for _, truth := range truths[1:] {
					dice["copied"] = append(dice["copied"], apptest.Dice(b, truth, truths[0]))
				}
				other, _ := tracktest.Cine(scans[(i+1)%count].Resize(picture.Size()), objects[i], 1, 99)
				c := openCine(b, append(pictures[:4], other[0]))
				if c.draw(0, annotation.Layers{1: truths[0]}); len(c.run(pipeline.Carry{To: 4}).Lost) == 0 {
					missedCuts++
				}
			}
			for name, scores := range dice {
				b.ReportMetric(stat.Mean(scores, nil), name+"-dice")
			}
			for name, duration := range spent {
				b.ReportMetric(float64(count*(frames-1))/duration.Seconds(), name+"-frames/cpu-s")
			}
			b.ReportMetric(slices.Min(dice["assistant"]), "worst-dice")
			b.ReportMetric(float64(lost), "lost")
			b.ReportMetric(float64(missedCuts), "missed-cuts")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	apptest.Check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
