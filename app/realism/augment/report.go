package augment

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/output"
	"sonolens/app/realism/distance"
	"sonolens/app/report"
	"sonolens/app/report/plots"
	"sonolens/segmenter/metrics"
)

const (
	missing  = "–"
	realOnly = "Real alone"
)

func formatEstimate(format string, e metrics.Estimate) string {
	if math.IsNaN(e.Low) { // with one test patient
		return fmt.Sprintf(format, e.Mean)
	}
	return fmt.Sprintf(format+" ("+format+" to "+format+")", e.Mean, e.Low, e.High)
}

func formatDelta(e metrics.Estimate) string { return formatEstimate("%+.1f", e) }

// rows are the sets' names, after "" for real pictures alone.
func (r *Result) rows() []string {
	names := []string{""}
	for _, origin := range r.Synthetic {
		names = append(names, origin.Name)
	}
	return names
}

// entriesOf returns a row's entry for each share, or nil where it has none.
func (r *Result) entriesOf(synthetic string) []*Entry {
	row := make([]*Entry, len(r.Design.Shares))
	for i, e := range r.Entries {
		if e.Synthetic == synthetic {
			row[slices.Index(r.Design.Shares, e.Share)] = &r.Entries[i]
		}
	}
	return row
}

// Tables are the paper's Table 4, and the ranking.
func (r *Result) Tables() []report.Table {
	headings := []string{"Real images"}
	for i, share := range r.Design.Shares {
		headings = append(headings, fmt.Sprintf("%d%% (%d)", share, r.Columns[i].Images))
	}
	table := report.Table{Title: "Dice × 100 on the test patients, and the gain Δ from each synthetic set", Lines: [][]string{headings}}
	for _, name := range r.rows() {
		dice, deltas := []string{"With " + name}, []string{"Δ " + name}
		for _, e := range r.entriesOf(name) {
			dice, deltas = append(dice, missing), append(deltas, missing)
			if e != nil {
				dice[len(dice)-1] = formatEstimate("%.1f", e.Dice)
			}
			if e != nil && e.Delta != nil {
				deltas[len(deltas)-1] = formatDelta(*e.Delta)
			}
		}
		if table.Lines = append(table.Lines, dice); name == "" {
			dice[0] = realOnly
		} else {
			table.Lines = append(table.Lines, deltas)
		}
	}
	return []report.Table{table, r.rankingTable()}
}

// Statement says how the tables were made.
func (r *Result) Statement() string {
	d, nearest := r.Design, r.Ranking[0].Distance
	var sets []string
	for _, o := range r.Synthetic {
		sets = append(sets, fmt.Sprintf("%s (%d images, label %d)", o.Name, o.Images, o.Label))
	}
	parts := []string{
		r.agreement(byDistance), r.agreement(byQuiz),
		fmt.Sprintf("The labelled patients' mean mask, which looks at no image, has Dice %s.", formatEstimate("%.1f", r.FixedMask)),
		fmt.Sprintf("Tested on label %d in %d images of %d patients of %s; %d scans of the generators' patients were left out.",
			r.Real.Label, r.Test.Images, r.Test.Patients, r.Real.Name, r.Excluded),
		fmt.Sprintf("Each entry is the mean of %d folds, which each leave out a third of the column's patients, with a 95%% interval over test patients and folds.", folds),
		fmt.Sprintf("Each U-Net took %d steps of %d images at %d×%d, with seed %d; the mix with %s was %s.",
			d.Steps, d.Batch, d.Size, d.Size, d.Seed, strings.Join(sets, ", "), d.Mix),
		fmt.Sprintf("Distances are on %d radiomic features; at n = %d, the real-against-real floor is %s.",
			nearest.Features.Count, nearest.Frechet.MatchedSize, distance.Format(nearest.Frechet.Floor)),
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// Figure shows Dice and its gain against the amount of real data.
func (r *Result) Figure() plots.Figure {
	dice := plots.Intervals{Title: "Dice on the test patients", XLabel: "Real labelled images", YLabel: "Dice × 100"}
	for _, column := range r.Columns {
		dice.Slots = append(dice.Slots, strconv.Itoa(column.Images))
	}
	gain := plots.Intervals{Title: "Gain from synthetic images", XLabel: dice.XLabel, YLabel: "Dice points", Slots: dice.Slots, Zero: true}
	var legend []plots.Series
	colors := []color.NRGBA{plots.Grey, plots.Orange, plots.SkyBlue, plots.Green, plots.Purple, plots.Blue, plots.Vermilion}
	for i, name := range r.rows() {
		series := plots.Series{Name: cmp.Or(name, realOnly), Color: colors[i%len(colors)], Shape: i}
		own, gained := plots.Track{Series: series}, plots.Track{Series: series}
		for slot, e := range r.entriesOf(name) {
			if e != nil {
				own.Bars = append(own.Bars, plots.Bar{Slot: slot, Y: e.Dice.Mean, Low: e.Dice.Low, High: e.Dice.High})
			}
			if e != nil && e.Delta != nil {
				gained.Bars = append(gained.Bars, plots.Bar{Slot: slot, Y: e.Delta.Mean, Low: e.Delta.Low, High: e.Delta.High})
			}
		}
		legend, dice.Tracks, gain.Tracks = append(legend, series), append(dice.Tracks, own), append(gain.Tracks, gained)
	}
	return plots.Figure{Series: legend, Panels: [][]plots.Panel{{dice, gain}}}
}

func (p *plan) files(r *Result, done map[cell]scores) report.Bundle {
	files := report.Bundle{}
	files.AddJSON(resultFile, r)
	files.AddText("table4.txt", report.Text(r))
	files.AddText("table4.md", report.Markdown(r))
	files.AddCSV("splits.csv", slices.Values(p.splitRecords()))
	files.AddCSV("scores.csv", slices.Values(p.scoreRecords(done)))
	files.AddPlot("dice", r.Figure(), r.Statement(), p.AllPlots)
	return files
}

func (s *sample) cells() []string {
	return []string{output.Cell(s.Alias), strconv.Itoa(s.Frame), output.Cell(s.patient)}
}

// splitRecords gives each real picture's fold, and the least share that has it.
func (p *plan) splitRecords() [][]string {
	records := [][]string{{"scan", "frame", "patient", "fold", "from_share"}}
	for n, patient := range p.pool {
		least := ""
		if i := slices.IndexFunc(p.Shares, func(share int) bool { return n < len(p.share(share)) }); i >= 0 {
			least = strconv.Itoa(p.Shares[i])
		}
		for _, s := range patient {
			records = append(records, append(s.cells(), strconv.Itoa(n%folds+1), least))
		}
	}
	for _, s := range p.test {
		records = append(records, append(s.cells(), "test", ""))
	}
	return records
}

func (p *plan) scoreRecords(done map[cell]scores) [][]string {
	records := [][]string{{"unet", "part", "scan", "frame", "patient", "dice"}}
	for _, c := range p.cells() {
		add := func(part string, samples []*sample, dice []float64) {
			for i, s := range samples {
				records = append(records, slices.Concat([]string{c.name(), part}, s.cells(), report.NumberCells(dice[i])))
			}
		}
		add("validation", p.validation(c.fold), done[c].Validation)
		add("test", p.test, done[c].Test)
	}
	return records
}
