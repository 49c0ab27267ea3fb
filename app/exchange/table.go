package exchange

import (
	"image"
	"math"
	"strconv"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
)

const tableName = study.ExportTable

var originNames = map[annotation.Origin]string{
	annotation.Supplied: "supplied", annotation.ByHand: "hand", annotation.Imported: "imported",
	annotation.Carried: "carried", annotation.ModelLabelled: "model-labelled", annotation.Consensus: "consensus",
}

// outcome is what is kept of a subject once it is written.
type outcome struct {
	study.Case
	index    int
	review   annotation.Review
	labels   annotation.Labels
	frames   []frameOutcome
	mmX, mmY float64
}

type frameOutcome struct {
	index, area int
	mm2         float64 // each piece by its own pane's scale; NaN if one has none
	origin      annotation.Origin
	labels      []string
}

func (s *subject) outcome() *outcome {
	o := &outcome{Case: s.Case, index: s.index, review: s.review, labels: s.labels, mmX: s.mmX, mmY: s.mmY}
	for _, index := range s.masked() {
		f := frameOutcome{index: index, origin: s.frames[index].Origin}
		for _, id := range s.frames[index].Layers.IDs() {
			f.area += s.frames[index].Layers[id].Area()
			f.mm2 += s.squareMillimetres(s.frames[index].Layers[id])
			f.labels = append(f.labels, s.labels.ByID(id).Name)
		}
		o.frames = append(o.frames, f)
	}
	return o
}

// writeTable has a row for each exported frame, and one for each case that has none.
func (e *export) writeTable(outcomes []*outcome) error {
	headings := []string{"name", "class", "state", "verdict", "note", "origin", "frame", "labels", "area_px", "area_mm2", "mm_per_pixel_x", "mm_per_pixel_y", "case"}
	rows := [][]string{headings}
	for i, o := range outcomes {
		c := e.lib.Study.Cases[i]
		add := func(cells ...string) {
			row := append([]string{output.Cell(c.Alias), output.Cell(c.Class)}, cells...)
			row = append(row, make([]string, len(headings)-len(row))...)
			row[len(row)-1] = row[0] // under the heading that the scores have for it
			rows = append(rows, row)
		}
		if o == nil {
			add("", "", "", "not exported")
			continue
		}
		state, verdict, note := o.review.State.String(), output.Cell(string(o.review.Verdict)), output.Cell(e.lib.Study.Redact(c, o.review.Note))
		if len(o.frames) == 0 {
			add(state, verdict, note, "no mask")
		}
		for _, f := range o.frames {
			add(state, verdict, note, originNames[f.origin], strconv.Itoa(f.index), output.Cell(strings.Join(f.labels, " | ")),
				strconv.Itoa(f.area), o.areaCell(f), o.ifCalibrated(o.mmX), o.ifCalibrated(o.mmY))
		}
	}
	return e.out.file(tableName, output.CSV(rows))
}

func (s *subject) squareMillimetres(m *mask.Mask) (area float64) {
	if s.mmX > 0 {
		return float64(m.Area()) * s.mmX * s.mmY
	}
	for _, piece := range m.Pieces() {
		box := piece.Bounds()
		mmX, mmY, ok := s.Scale(s.setup)(box.Min, box.Max.Sub(image.Pt(1, 1)))
		if !ok {
			return math.NaN()
		}
		area += float64(piece.Area()) * mmX * mmY
	}
	return area
}

func (o *outcome) areaCell(f frameOutcome) string {
	if f.mm2 > 0 {
		return strconv.FormatFloat(f.mm2, 'g', 10, 64)
	}
	return o.ifCalibrated(0)
}

func (o *outcome) ifCalibrated(value float64) string {
	if o.mmX == 0 {
		return ""
	}
	return strconv.FormatFloat(value, 'g', 10, 64)
}
