package evaluate

import (
	"cmp"
	"encoding/json"
	"image"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
)

// Metric is one way to score a mask.
type Metric int

// The metrics. The first three are the paper's.
const (
	Dice Metric = iota
	CenterError
	AreaIndex
	IoU
	Precision
	Recall
	HD95Millimetres
	SurfaceMillimetres
	HD95Pixels
	SurfacePixels
	metricCount
)

var metricNames = [metricCount]struct{ name, title string }{
	{"dice", "Dice"}, {"center_error_pct", "Centre error [%]"}, {"area_index_pct", "Area index [%]"},
	{"iou", "IoU"}, {"precision", "Precision"}, {"recall", "Recall"},
	{"hd95_mm", "HD95 [mm]"}, {"msd_mm", "Surface distance [mm]"}, {"hd95_px", "HD95 [px]"}, {"msd_px", "Surface distance [px]"},
}

// Metrics lists every metric.
func Metrics() []Metric {
	all := make([]Metric, metricCount)
	for i := range all {
		all[i] = Metric(i)
	}
	return all
}

func paperMetrics() []Metric { return []Metric{Dice, CenterError, AreaIndex} }

// String names the metric in flags and files.
func (m Metric) String() string { return metricNames[m].name }

// Title names the metric for people.
func (m Metric) Title() string { return metricNames[m].title }

// MarshalText implements encoding.TextMarshaler.
func (m Metric) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Metric) UnmarshalText(text []byte) (err error) {
	*m, err = annotation.Parse(string(text), Metrics())
	return err
}

// isOverlap is true for the metrics that rise to 1. The others are errors, which fall to 0.
func (m Metric) isOverlap() bool { return m == Dice || m == IoU || m == Precision || m == Recall }

func (m Metric) isDistance() bool { return m >= HD95Millimetres }

// InMillimetres is true for the metrics that only a calibrated case has.
func (m Metric) InMillimetres() bool { return m == HD95Millimetres || m == SurfaceMillimetres }

// Badness orders scores from the best to the worst. An undefined score, as of a vanished contour, is the worst.
func (m Metric) Badness(score float64) float64 {
	switch {
	case math.IsNaN(score):
		return math.Inf(1)
	case m.isOverlap():
		return -score
	}
	return score
}

// top is how far a plot's axis reaches at least.
func (m Metric) top() float64 {
	if m.isOverlap() {
		return 1
	}
	return 0
}

// Score is NaN where it is undefined, and then null in JSON.
type Score float64

// MarshalJSON implements json.Marshaler.
func (s Score) MarshalJSON() ([]byte, error) { return json.Marshal(metrics.Defined(float64(s))) }

// UnmarshalJSON implements json.Unmarshaler.
func (s *Score) UnmarshalJSON(text []byte) error {
	*s = Score(math.NaN())
	return json.Unmarshal(text, (*float64)(s))
}

// Scores has a score for each metric.
type Scores [metricCount]float64

// MarshalJSON writes the defined scores under their metrics' names.
func (s Scores) MarshalJSON() ([]byte, error) {
	named := map[string]float64{}
	for metric, score := range s {
		if !math.IsNaN(score) {
			named[Metric(metric).String()] = score
		}
	}
	return json.Marshal(named)
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Scores) UnmarshalJSON(text []byte) error {
	var named map[string]float64
	err := json.Unmarshal(text, &named)
	for metric := range s {
		var defined bool
		if s[metric], defined = named[Metric(metric).String()]; !defined {
			s[metric] = math.NaN()
		}
	}
	return err
}

// scale is the size of a pixel of the masks that are scored.
type scale struct {
	pixels      r2.Vec // of the scan as its file has it
	millimetres r2.Vec // 0 without a calibration
	// panes, if set, gives the millimetres at a pixel of a picture whose panes differ in scale.
	panes func(image.Point) r2.Vec

	slices  int     // of a volume; 0 for frames that are scored each by itself
	sliceMM float64 // from one to the next; 0 if unknown
}

// overlap gives all the scores but the distances, for masks of one size.
func overlap(reference, found *mask.Mask) Scores {
	s, _ := metrics.Compare(reference, found)
	return scoresOf(s)
}

func scoresOf(s metrics.Scores) Scores {
	undefined := math.NaN()
	return Scores{s.Dice, s.CenterErrorPct, s.AreaIndexPct, s.IoU, s.Precision, s.Recall, undefined, undefined, undefined, undefined}
}

func (s scale) millimetresAt(p image.Point) r2.Vec {
	if s.panes == nil {
		return s.millimetres
	}
	return cmp.Or(s.panes(p), s.millimetres)
}

// pixelArea is the mean over a mask, in square millimetres.
func (s scale) pixelArea(m *mask.Mask) float64 {
	if s.panes == nil {
		return s.millimetres.X * s.millimetres.Y
	}
	var sum float64
	for run := range m.Runs() {
		size := s.millimetresAt(image.Pt(run.X0, run.Y))
		sum += size.X * size.Y * float64(run.X1-run.X0)
	}
	return sum / float64(m.Area())
}

func (s *Scores) addDistances(reference, found metrics.Boundary, size scale) {
	distances := reference.Distances(found, size.pixels)
	s[HD95Pixels], s[SurfacePixels] = distances.HD95, distances.Mean
	if size.millimetres != (r2.Vec{}) {
		distances = reference.DistancesAt(found, size.millimetresAt)
		s[HD95Millimetres], s[SurfaceMillimetres] = distances.HD95, distances.Mean
	}
}
