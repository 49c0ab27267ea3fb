package evaluate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
)

// Measures is one mask against one reference.
type Measures struct {
	Scores Scores `json:"scores"`
	// The two masks' areas, in percent of the image's. Over many frames they are means.
	AreaPct          float64 `json:"area_pct"`
	ReferenceAreaPct float64 `json:"reference_area_pct"`
}

// LabelMeasures are those of one structure.
type LabelMeasures struct {
	Label string `json:"label"`
	Measures
}

// scorer compares a mask with its reference, a frame at a time: a volume's slices together, and other frames each by itself.
type scorer struct {
	structures structures
	distances  bool
	// needsReference passes over what the reference lacks, instead of scoring it 0.
	needsReference bool

	frames int
	whole  Measures // the areas of all structures together, summed over the frames
	labels []labelScorer
}

type labelScorer struct {
	sums   Measures // the areas only
	scores []Scores // of each frame or volume that has the structure
	volume volume
}

// volume is the slices so far.
type volume struct {
	metrics.Volumes
	reference, found    metrics.Surface
	hasTruth, hasOthers bool
}

func percent(m *mask.Mask) float64 { return 100 * float64(m.Area()) / float64(m.W*m.H) }

func (m *Measures) addAreas(reference, found *mask.Mask) {
	m.AreaPct, m.ReferenceAreaPct = m.AreaPct+percent(found), m.ReferenceAreaPct+percent(reference)
}

// add takes the next frame.
func (s *scorer) add(reference, found parts, size scale) {
	if s.labels == nil {
		s.labels = make([]labelScorer, len(reference))
	}
	s.frames++
	s.whole.addAreas(reference.union(), found.union())
	for i := range s.labels {
		label := &s.labels[i]
		if label.sums.addAreas(reference[i], found[i]); size.slices > 0 {
			s.addSlice(label, reference[i], found[i], size)
		} else if s.counts(!reference[i].Empty(), !found[i].Empty()) {
			scores := overlap(reference[i], found[i])
			if s.distances {
				scores.addDistances(metrics.BoundaryOf(reference[i]), metrics.BoundaryOf(found[i]), size)
			}
			label.scores = append(label.scores, scores)
		}
	}
}

// counts is false where neither mask has a structure: scoring that 1 would reward a method for every label that a scan lacks.
func (s *scorer) counts(inReference, inFound bool) bool {
	return inReference || inFound && !s.needsReference
}

func (s *scorer) addSlice(label *labelScorer, reference, found *mask.Mask, size scale) {
	v := &label.volume
	v.Add(reference, found)
	if v.hasTruth, v.hasOthers = v.hasTruth || !reference.Empty(), v.hasOthers || !found.Empty(); s.distances {
		v.reference.Add(reference)
		v.found.Add(found)
	}
	if s.frames%size.slices != 0 {
		return
	}
	if s.counts(v.hasTruth, v.hasOthers) {
		label.scores = append(label.scores, v.scores(size))
	}
	*v = volume{}
}

func (v *volume) scores(size scale) Scores {
	voxels, millimetres := r3.Vec{X: size.pixels.X, Y: size.pixels.Y, Z: 1}, size.voxel()
	scores := scoresOf(v.Scores(cmp.Or(millimetres, voxels)))
	distances := v.reference.Distances(&v.found, voxels)
	if scores[HD95Pixels], scores[SurfacePixels] = distances.HD95, distances.Mean; millimetres != (r3.Vec{}) {
		distances = v.reference.Distances(&v.found, millimetres)
		scores[HD95Millimetres], scores[SurfaceMillimetres] = distances.HD95, distances.Mean
	}
	return scores
}

// voxel is in millimetres, or zero unless all three sides are known.
func (s scale) voxel() r3.Vec {
	if s.millimetres == (r2.Vec{}) || s.sliceMM == 0 {
		return r3.Vec{}
	}
	return r3.Vec{X: s.millimetres.X, Y: s.millimetres.Y, Z: s.sliceMM}
}

// result gives the mean over the structures, and each one's own measures if there are several. It is false if none has a score.
func (s *scorer) result() (all Measures, labels []LabelMeasures, scored bool) {
	measures := func(sums Measures, scores []Scores) Measures {
		return Measures{meanScores(scores), sums.AreaPct / float64(s.frames), sums.ReferenceAreaPct / float64(s.frames)}
	}
	var means []Scores
	for i, label := range s.labels {
		if len(label.scores) == 0 {
			continue
		}
		own := measures(label.sums, label.scores)
		if means = append(means, own.Scores); len(s.labels) > 1 {
			labels = append(labels, LabelMeasures{s.structures[i].Name, own})
		}
	}
	return measures(s.whole, means), labels, len(means) > 0
}

// meanScores leaves a distance undefined if any of them is, since the mean of the rest would reward missing the hardest.
func meanScores(all []Scores) (mean Scores) {
	for _, metric := range Metrics() {
		sum, count := 0.0, 0.0
		for _, scores := range all {
			if !metric.isOverlap() || !math.IsNaN(scores[metric]) {
				sum, count = sum+scores[metric], count+1
			}
		}
		mean[metric] = sum / count
	}
	return mean
}

// measuresOf finds one structure's among some, or gives nil.
func measuresOf(labels []LabelMeasures, name string) *Measures {
	if i := slices.IndexFunc(labels, func(l LabelMeasures) bool { return l.Label == name }); i >= 0 {
		return &labels[i].Measures
	}
	return nil
}
