package report

import (
	"fmt"
	"image/color"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/app/report/plots"
)

// AreaPlot draws each label's area over time, in mm² and seconds where those are known. A point's ID is its frame, and its
// name counts frames from base. The line breaks where frames have no mask. current, unless negative, is a frame to mark.
func AreaPlot(areas []pipeline.Area, base, current int) plots.Figure {
	curves := plots.Curves{XLabel: "Frame", YLabel: "Area [px]", Dots: true}
	calibrated := !slices.ContainsFunc(areas, func(a pipeline.Area) bool { return a.MM2 == nil })
	if calibrated {
		curves.YLabel = "Area [mm²]"
	}
	var figure plots.Figure
	keys := plots.Sample{Series: plots.Series{Name: "not carried", Color: color.NRGBA{R: 128, G: 128, B: 128, A: 255}, Shape: 3}}
	type line struct{ sample, place int }
	lines := map[int]line{} // each label's latest
	for _, area := range areas {
		point := plots.Point{ID: area.Frame, Name: fmt.Sprintf("Frame %d", area.Frame+base), X: float64(area.Frame + base), Y: float64(area.Pixels)}
		if calibrated {
			point.Y = *area.MM2
		}
		if area.Seconds != nil {
			point.X, curves.XLabel = *area.Seconds, "Time [s]"
		}
		series := plots.Series{Name: area.Name, Color: color.NRGBA(area.Label.RGBA())}
		l, begun := lines[area.Label.ID]
		if !begun {
			figure.Series = append(figure.Series, series)
		}
		if !begun || l.place+1 != area.Place {
			l.sample, curves.Samples = len(curves.Samples), append(curves.Samples, plots.Sample{Series: series})
		}
		lines[area.Label.ID] = line{l.sample, area.Place}
		curves.Samples[l.sample].Points = append(curves.Samples[l.sample].Points, point)
		if area.Origin != annotation.Carried {
			keys.Points = append(keys.Points, point)
		}
		if area.Frame == current {
			curves.Cursor = &point.X
		}
	}
	if len(keys.Points) > 0 {
		curves.Rings, figure.Series = keys, append(figure.Series, keys.Series)
	}
	figure.Panels = [][]plots.Panel{{curves}}
	return figure
}

// AreaRange says of each label in which frames, counted from base, it is largest and smallest.
func AreaRange(areas []pipeline.Area, base int) (lines []string) {
	var names []string
	byName := map[string][]pipeline.Area{}
	for _, area := range areas {
		if byName[area.Name] == nil {
			names = append(names, area.Name)
		}
		byName[area.Name] = append(byName[area.Name], area)
	}
	describe := func(a pipeline.Area) string {
		if a.MM2 == nil {
			return fmt.Sprintf("%d px in frame %d", a.Pixels, a.Frame+base)
		}
		return fmt.Sprintf("%.1f mm² in frame %d", *a.MM2, a.Frame+base)
	}
	bySize := func(a, b pipeline.Area) int { return a.Pixels - b.Pixels }
	for _, name := range names {
		most, least := slices.MaxFunc(byName[name], bySize), slices.MinFunc(byName[name], bySize)
		change := 100 * (1 - float64(least.Pixels)/float64(most.Pixels))
		lines = append(lines, fmt.Sprintf("%s: from %s to %s, a fractional area change of %.0f%%", name, describe(most), describe(least), change))
	}
	return lines
}
