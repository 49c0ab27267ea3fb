package training

import (
	"errors"
	"image/color"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sonolens/app/report/plots"
	"sonolens/inference/train"
)

// History is the losses of a run so far. Goroutines may share it.
type History struct {
	guard   sync.Mutex
	records []train.Record
}

// ReadHistory reads a run's log, without a last row that was cut short.
func (job Job) ReadHistory() (*History, error) {
	text, err := os.ReadFile(job.path(lossFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	h := &History{}
	for row := range strings.Lines(string(text)) {
		row, whole := strings.CutSuffix(row, "\n")
		cells := strings.Split(row, ",")
		if !whole || len(cells) != 4 {
			continue
		}
		step, stepErr := strconv.Atoi(cells[0])
		value, valueErr := strconv.ParseFloat(cells[3], 64)
		if stepErr != nil || valueErr != nil {
			continue
		}
		if len(h.records) == 0 || h.records[len(h.records)-1].Step != step {
			h.Add(train.Record{Step: step, Phase: cells[1]})
		}
		last := &h.records[len(h.records)-1]
		last.Losses = append(last.Losses, train.Loss{Name: cells[2], Value: value})
	}
	return h, nil
}

// Add appends a step, in place of any from there on that a killed run had taken.
func (h *History) Add(record train.Record) {
	h.guard.Lock()
	defer h.guard.Unlock()
	h.records = append(h.records[:h.place(record.Step)], record)
}

func (h *History) place(step int) int {
	i, _ := slices.BinarySearchFunc(h.records, step, func(r train.Record, step int) int { return r.Step - step })
	return i
}

// Figure plots the phase that a step is in, or the latest, as means over short stretches. It is empty before the first step.
func (h *History) Figure(step int) plots.Figure {
	const mostPoints = 150
	h.guard.Lock()
	defer h.guard.Unlock()
	if len(h.records) == 0 {
		return plots.Figure{}
	}
	phase := h.records[min(h.place(step), len(h.records)-1)].Phase
	records := slices.DeleteFunc(slices.Clone(h.records), func(r train.Record) bool { return r.Phase != phase })
	colours := []color.NRGBA{plots.Orange, plots.SkyBlue, plots.Green, plots.Purple, plots.Vermilion, plots.Blue, plots.Grey}
	var figure plots.Figure
	curves := plots.Curves{XLabel: "step, in the " + phase + " phase"}
	for i, loss := range records[0].Losses {
		sample := plots.Sample{Series: plots.Series{Name: strings.ReplaceAll(loss.Name, "_", " "), Color: colours[i%len(colours)]}}
		for stretch := range slices.Chunk(records, len(records)/mostPoints+1) {
			var sum, count float64
			for _, record := range stretch {
				if i < len(record.Losses) {
					sum, count = sum+record.Losses[i].Value, count+1
				}
			}
			if count > 0 {
				sample.Points = append(sample.Points, plots.Point{X: float64(stretch[len(stretch)-1].Step), Y: sum / count})
			}
		}
		figure.Series, curves.Samples = append(figure.Series, sample.Series), append(curves.Samples, sample)
	}
	figure.Panels = [][]plots.Panel{{curves}}
	return figure
}
