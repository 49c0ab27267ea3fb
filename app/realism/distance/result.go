package distance

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/report"
	"sonolens/app/report/plots"
	"sonolens/inference"
	"sonolens/inference/realism"
)

// Features says what pictures were compared by. Distances on different features cannot be compared.
type Features struct {
	Description string           `json:"description"`
	Count       int              `json:"count"`
	Network     *inference.Model `json:"network,omitempty"`
	// FrechetName and KernelName are FID and KID only for Inception-v3.
	FrechetName string `json:"frechet_name"`
	KernelName  string `json:"kernel_name,omitempty"`
}

const frechetName = "Fréchet distance"

func radiomicFeatures() Features {
	description := fmt.Sprintf("%d radiomic features, in standard deviations of the real set", realism.RadiomicFeatures)
	return Features{Description: description, Count: realism.RadiomicFeatures, FrechetName: frechetName}
}

// Side is one of the two sets.
type Side struct {
	Name   string `json:"name"`
	Images int    `json:"images"`
	// Groups counts patients or hearts, and files where those are not known.
	Groups int `json:"groups"`
	// Examples are a few of its pictures, as they were measured but small.
	Examples []image.Image `json:"-"`
}

// Result is one set's distance from the real one.
type Result struct {
	// Distance is the Fréchet distance between all of both sets.
	Distance float64             `json:"distance"`
	Features Features            `json:"features"`
	Real     Side                `json:"real"`
	Other    Side                `json:"other"`
	Frechet  realism.Comparison  `json:"frechet"`
	Kernel   *realism.Comparison `json:"kernel,omitempty"` // only on a network's features
	// Excluded counts the real scans of the generators' patients.
	Excluded int      `json:"excluded"`
	Notes    []string `json:"notes,omitempty"`
}

// Results are those of one job, and so share their features and their real set.
type Results []Result

// Tables has one for each kind of distance.
func (rs Results) Tables() []report.Table {
	features := rs[0].Features
	tables := []report.Table{rs.table(features.FrechetName, func(r Result) realism.Comparison { return r.Frechet })}
	if rs[0].Kernel != nil {
		tables = append(tables, rs.table(features.KernelName, func(r Result) realism.Comparison { return *r.Kernel }))
	}
	return tables
}

func (rs Results) table(name string, of func(Result) realism.Comparison) report.Table {
	table := report.Table{
		Title: fmt.Sprintf("%s from %d real images of %s", name, rs[0].Real.Images, rs[0].Real.Name),
		Lines: [][]string{{"Set", "Images", "Distance (95% interval)", "Equal n", "Distance at equal n", "Floor: real against real"}},
	}
	for _, r := range rs {
		c := of(r)
		table.Lines = append(table.Lines, []string{
			r.Other.Name, strconv.Itoa(r.Other.Images), Format(c.Whole), strconv.Itoa(c.MatchedSize), Format(c.Matched), Format(c.Floor),
		})
	}
	return table
}

// Figure has a panel for each kind of distance, with each set's at equal n beside its floor.
func (rs Results) Figure() plots.Figure {
	series := []plots.Series{{Name: "Distance at equal n, with its range", Color: plots.Orange}, {Name: "Floor: real against real", Color: plots.Grey, Shape: 2}}
	panel := func(name string, of func(Result) realism.Comparison) plots.Panel {
		panel := plots.Intervals{Title: name + " from " + rs[0].Real.Name, Zero: true, Apart: true, Tracks: []plots.Track{{Series: series[0]}, {Series: series[1]}}}
		for slot, r := range rs {
			panel.Slots = append(panel.Slots, fmt.Sprintf("%.24s\nn=%d", r.Other.Name, of(r).MatchedSize))
			for i, interval := range []realism.Interval{of(r).Matched, of(r).Floor} {
				panel.Tracks[i].Bars = append(panel.Tracks[i].Bars, plots.Bar{Slot: slot, Y: interval.Value, Low: interval.Low, High: interval.High})
			}
		}
		return panel
	}
	row := []plots.Panel{panel(rs[0].Features.FrechetName, func(r Result) realism.Comparison { return r.Frechet })}
	if rs[0].Kernel != nil {
		row = append(row, panel(rs[0].Features.KernelName, func(r Result) realism.Comparison { return *r.Kernel }))
	}
	return plots.Figure{Series: series, Panels: [][]plots.Panel{row}}
}

// Format writes an interval with three digits of its widest bound.
func Format(i realism.Interval) string {
	const rounding = 1e-9
	widest := max(math.Abs(i.Low), math.Abs(i.High))
	if widest < rounding {
		return "0 (0 to 0)"
	}
	decimals := max(2-int(math.Floor(math.Log10(widest))), 0)
	return fmt.Sprintf("%.*f (%.*f to %.*f)", decimals, i.Value, decimals, i.Low, decimals, i.High)
}

// Statement says how the tables were made.
func (rs Results) Statement() string {
	parts := []string{
		fmt.Sprintf("On %s.", rs[0].Features.Description),
		fmt.Sprintf("Few images make any set look far, so the last columns give the mean and range over %d halvings of the real patients, at equal sizes.", realism.Halvings),
	}
	if rs[0].Excluded > 0 {
		parts = append(parts, fmt.Sprintf("%d real scans of the generators' patients were left out.", rs[0].Excluded))
	}
	for _, r := range rs {
		for _, note := range r.Notes {
			if !slices.Contains(parts, note) {
				parts = append(parts, note)
			}
		}
	}
	return strings.Join(parts, " ")
}
