package evaluate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/report"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/scan"
)

// FileComparison is the mask in one file against the reference in another.
type FileComparison struct {
	Scores Scores          // the mean over the labels
	Labels []LabelMeasures // if there are several
	Frames int             // that were scored
	Note   string          // how they were

	scale scale
}

// CompareFiles takes labels as Protocol does. mmPerPixel may be 0 for the reference's own calibration.
func CompareFiles(referencePath, maskPath string, mmPerPixel float64, labels []string) (*FileComparison, error) {
	if !(mmPerPixel >= 0 && mmPerPixel <= 1000) {
		return nil, fmt.Errorf("a pixel's size must be from 0 to 1000 mm, not %v", mmPerPixel)
	}
	first, second, err := scan.ReadMaskPair(referencePath, maskPath)
	if err != nil {
		return nil, err
	}
	c := &FileComparison{scale: scaleOf(first, mmPerPixel)}
	chosen, err := c.chooseStructures(first, second, labels)
	if err != nil {
		return nil, err
	}
	scoring, size := scorer{structures: chosen, distances: true}, first.Space.Size
	for _, i := range c.chooseFrames(first) {
		judged := func(m *mask.Mask) *mask.Mask {
			for _, ignored := range []*mask.Mask{first.Ignored[i], second.Ignored[i]} {
				if ignored != nil {
					m.Subtract(ignored)
				}
			}
			return m
		}
		scoring.add(chosen.inReference(first.Frames[i], size).each(judged), chosen.inFound(second.Frames[i], size).each(judged), c.scale)
	}
	all, each, scored := scoring.result()
	if c.Scores, c.Labels = all.Scores, each; !scored {
		c.Scores = overlap(mask.New(size.X, size.Y), mask.New(size.X, size.Y))
	}
	return c, nil
}

func scaleOf(reference *scan.Masks, mmPerPixel float64) scale {
	s := scale{pixels: r2.Vec{X: 1, Y: 1}}
	s.millimetres = cmp.Or(r2.Vec{X: mmPerPixel, Y: mmPerPixel}, r2.Vec{X: reference.MMPerPixelX, Y: reference.MMPerPixelY})
	if reference.Space.Slices > 1 {
		s.slices, s.sliceMM = reference.Space.Slices, sliceSpacing(reference.Space.Grid, reference.MMPerPixelX > 0)
	}
	return s
}

func (c *FileComparison) chooseStructures(first, second *scan.Masks, asked []string) (structures, error) {
	var names annotation.Labels
	var ids [2][]int
	for i, file := range []*scan.Masks{first, second} {
		present := map[int]bool{}
		for _, layers := range file.Frames {
			addLabels(present, layers)
		}
		ids[i] = slices.Sorted(maps.Keys(present))
		for _, label := range file.Labels {
			names = names.Merge(annotation.Labels{annotation.Label(label)})
		}
	}
	// 1 is also the number of any mask that has no labels.
	if len(asked) == 0 && len(ids[0]) == 1 && slices.Equal(ids[1], []int{1}) && ids[0][0] != 1 {
		c.Note = fmt.Sprintf("The mask's only label, 1, is taken for the reference's, %d. ", ids[0][0])
		return merged, nil
	}
	return chooseStructures(asked, slices.Compact(slices.Sorted(slices.Values(slices.Concat(ids[:]...)))), names)
}

// chooseFrames takes those that the reference has a mask on, or all if it has none.
func (c *FileComparison) chooseFrames(reference *scan.Masks) []int {
	var all, frames []int
	for i, layers := range reference.Frames {
		if all = append(all, i); len(layers) > 0 {
			frames = append(frames, i)
		}
	}
	if frames == nil {
		frames = all
	}
	if c.scale.slices > 0 {
		frames = wholeVolumes(frames, c.scale.slices)
		c.Note += fmt.Sprintf("Scored in 3-D, over %d slices.", c.scale.slices)
		if volumes := len(frames) / c.scale.slices; volumes > 1 {
			c.Note += fmt.Sprintf(" The mean over %d volumes.", volumes)
		}
	} else if len(all) > 1 {
		c.Note += fmt.Sprintf("The mean over %d of %d frames: one that is blank in the reference counts as not annotated.", len(frames), len(all))
	}
	c.Frames = len(frames)
	return frames
}

func (c *FileComparison) metrics() []Metric {
	calibrated := c.scale.millimetres.X > 0 && (c.scale.slices == 0 || c.scale.sliceMM > 0)
	return slices.DeleteFunc(Metrics(), func(m Metric) bool { return m.InMillimetres() && !calibrated })
}

func (c *FileComparison) String() string {
	var lines [][]string
	columns := []Scores{c.Scores}
	if len(c.Labels) > 0 {
		lines = [][]string{{"", meanOverLabels}}
	}
	for _, label := range c.Labels {
		lines[0], columns = append(lines[0], label.Label), append(columns, label.Scores)
	}
	for _, metric := range c.metrics() {
		cells := []string{metric.Title()}
		for _, scores := range columns {
			if cells = append(cells, fmt.Sprintf("%.4f", scores[metric])); math.IsNaN(scores[metric]) {
				cells[len(cells)-1] = "undefined (a mask is empty)"
			}
		}
		lines = append(lines, cells)
	}
	if c.Note != "" {
		return report.Columns(lines) + "\n" + c.Note
	}
	return report.Columns(lines)
}

// MarshalJSON writes the mean's scores by name, and each label's under "labels".
func (c *FileComparison) MarshalJSON() ([]byte, error) {
	named := func(scores Scores) map[string]any {
		object := map[string]any{}
		for _, metric := range c.metrics() {
			object[metric.String()] = metrics.Defined(scores[metric])
		}
		return object
	}
	object, labels := named(c.Scores), map[string]any{}
	for _, label := range c.Labels {
		labels[label.Label], object["labels"] = named(label.Scores), labels
	}
	if c.Frames > 1 {
		object["frames"] = c.Frames
	}
	if c.Note != "" {
		object["note"] = c.Note
	}
	return json.Marshal(object)
}
