// Package metrics scores one mask against another, with the three measures of Barkat et al.,
// "Image translation of ultrasound to pseudo anatomical display", and the field's usual others.
package metrics

import (
	"encoding/json"
	"fmt"
	"math"

	"sonolens/segmenter/mask"
)

// Scores says how well a mask matches its reference. A score that is undefined is NaN, and null in JSON.
type Scores struct {
	// Dice is twice the overlap over the sum of the areas: 0 if one mask is empty, 1 if both are.
	Dice float64
	// CenterErrorPct is the distance between the centres of mass, in percent of the image's
	// diagonal. It is undefined if either mask is empty.
	CenterErrorPct float64
	// AreaIndexPct is the difference between the areas, in percent of the image's area.
	AreaIndexPct float64
	// IoU is the overlap over the union: 0 if one mask is empty, 1 if both are.
	IoU float64
	// Precision is the overlap over the mask's area, and Recall over the reference's.
	// Each is undefined if that area is 0.
	Precision, Recall float64
}

// Compare scores found against reference, which must have the same size.
func Compare(reference, found *mask.Mask) (Scores, error) {
	if reference.Size() != found.Size() {
		return Scores{}, fmt.Errorf("the mask is %d×%d but the reference is %d×%d", found.W, found.H, reference.W, reference.H)
	}
	referenceArea, referenceX, referenceY := moments(reference)
	foundArea, foundX, foundY := moments(found)
	width, height := float64(reference.W), float64(reference.H)
	scores := overlapScores(referenceArea, foundArea, float64(reference.Clone().Intersect(found).Area()), width*height)
	scores.CenterErrorPct = 100 * math.Hypot(referenceX-foundX, referenceY-foundY) / math.Hypot(width, height)
	return scores, nil
}

// overlapScores gives all but the centre error.
func overlapScores(referenceArea, foundArea, overlap, imageArea float64) Scores {
	scores := Scores{
		Dice:         1,
		IoU:          1,
		Precision:    overlap / foundArea,
		Recall:       overlap / referenceArea,
		AreaIndexPct: 100 * math.Abs(referenceArea-foundArea) / imageArea,
	}
	if total := referenceArea + foundArea; total > 0 {
		scores.Dice, scores.IoU = 2*overlap/total, overlap/(total-overlap)
	}
	return scores
}

// moments returns the area and the centre of mass, which is NaN for an empty mask.
func moments(m *mask.Mask) (area, x, y float64) {
	for run := range m.Runs() {
		length := float64(run.X1 - run.X0)
		area += length
		x += length * float64(run.X0+run.X1-1) / 2
		y += length * float64(run.Y)
	}
	return area, x / area, y / area
}

// MarshalJSON writes undefined scores as null, since JSON has no NaN.
func (s Scores) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Dice           *float64 `json:"dice"`
		CenterErrorPct *float64 `json:"center_error_pct"`
		AreaIndexPct   *float64 `json:"area_index_pct"`
		IoU            *float64 `json:"iou"`
		Precision      *float64 `json:"precision"`
		Recall         *float64 `json:"recall"`
	}{Defined(s.Dice), Defined(s.CenterErrorPct), Defined(s.AreaIndexPct), Defined(s.IoU), Defined(s.Precision), Defined(s.Recall)})
}

// Defined returns a pointer to score, or nil if it is undefined.
func Defined(score float64) *float64 {
	if math.IsNaN(score) {
		return nil
	}
	return &score
}
