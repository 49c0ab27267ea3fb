package evaluate

import (
	"context"
	"image"
	"math"

	"sonolens/app/annotation"
	"sonolens/app/outline"
	"sonolens/app/trust"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
)

// Case is the outcome for one of the study's cases.
type Case struct {
	Index  int    `json:"-"` // in the study
	Name   string `json:"case"`
	Class  string `json:"class,omitempty"`
	Split  string `json:"split,omitempty"`
	Group  string `json:"group,omitempty"`
	Status Status `json:"status"`
	Note   string `json:"note,omitempty"` // why it failed

	// The frame that was scored, or that has the largest reference of those that were, and what made its reference unless that came with the study.
	Frame  int               `json:"frame,omitempty"`
	Origin annotation.Origin `json:"reference_origin,omitempty"`
	// Frames is how many were scored, if more than one. Slices is how many of them make a volume, and 0 in a cine.
	Frames   int     `json:"frames,omitempty"`
	Slices   int     `json:"slices,omitempty"`
	ImageMM3 float64 `json:"image_mm3,omitempty"` // of a volume; 0 without a calibration

	Clicks      []image.Point     `json:"clicks,omitempty"`    // in the file's pixels
	ImageMM2    float64           `json:"image_mm2,omitempty"` // 0 without a calibration
	Comparisons []Comparison      `json:"comparisons,omitempty"`
	Findings    []Finding         `json:"findings,omitempty"`
	Trust       *trust.Assessment `json:"trust,omitempty"` // nil unless the translation was assessed
}

// Comparison is one method's mask against one reference.
type Comparison struct {
	Method    outline.MethodName `json:"method"`
	Reference Reference          `json:"reference"`
	// Of several labels, the scores are the mean of theirs, and the areas are of all together.
	Measures
	Labels []LabelMeasures `json:"labels,omitempty"` // those that either mask has
}

// Finding is what a method shows without a click. For a translation that is its lesion-coloured pixels.
type Finding struct {
	Method     outline.MethodName `json:"method"`
	FalseAlarm bool               `json:"false_alarm,omitempty"` // it shows a lesion in a normal scan
	Lesions    int                `json:"lesions,omitempty"`
	Missed     int                `json:"missed,omitempty"`
}

func (c Case) status() Status { return c.Status }

// Comparison returns one of the case's comparisons, or nil.
func (c *Case) Comparison(reference Reference, method outline.MethodName) *Comparison {
	for i := range c.Comparisons {
		if found := &c.Comparisons[i]; found.Reference == reference && found.Method == method {
			return found
		}
	}
	return nil
}

// Score returns one of the case's scores, or NaN if it has none.
func (c *Case) Score(reference Reference, method outline.MethodName, metric Metric) float64 {
	if comparison := c.Comparison(reference, method); comparison != nil {
		return comparison.Scores[metric]
	}
	return math.NaN()
}

// Run scores every case of the job's split. A case that cannot be scored is recorded as such, and is no error.
func (j Job) Run(ctx context.Context) (*Result, error) {
	b, err := j.open(ctx, "evaluate")
	if err != nil {
		return nil, err
	}
	r := &Result{Recipe: b.recipe, Cases: make([]Case, len(b.cases)), openJob: b}
	err = eachCase(ctx, b, func(c entry) Case { return b.score(ctx, c) }, func(i int, outcome Case, _ bool) {
		r.Cases[i] = outcome
		r.Cases[i].Index = b.cases[i].index
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// caseScorer gathers a case's outcome from its frames.
type caseScorer struct {
	*openJob
	outcome Case
	scorers map[pairing]*scorer
}

type pairing struct {
	reference Reference
	method    outline.MethodName
}

func (b *openJob) score(ctx context.Context, c entry) Case {
	described := Case{Name: c.Alias, Class: c.Class, Split: c.Split, Group: c.GroupAlias}
	scoring := caseScorer{b, described, map[pairing]*scorer{}}
	c.stored = map[outline.MethodName]map[int]annotation.Layers{}
	if err := b.eachSample(c, func(s *sample) error { return scoring.add(ctx, c, s) }); err != nil {
		described.Status, described.Note = Failed, b.note(c, err)
		return described
	}
	return scoring.finish()
}

func (cs *caseScorer) add(ctx context.Context, c entry, s *sample) error {
	if s.status == NoMask {
		cs.outcome.Status = NoMask
		return nil
	}
	found, err := cs.masks(ctx, c, s)
	if err != nil {
		return err
	}
	if s.isKey() {
		cs.describe(s)
	}
	cs.addFindings(cs.findings(s, found), len(s.frames) > 1)
	for i, truth := range []parts{s.truth, found[outline.Scan]} {
		for _, method := range cs.Protocol.Methods {
			pair := pairing{References()[i], method}
			if truth == nil || found[method] == nil || !pair.reference.applies(method) {
				continue
			}
			if cs.scorers[pair] == nil {
				// A contour that vanished on the raw scan is no reference.
				cs.scorers[pair] = &scorer{structures: cs.recipe.structures(), distances: true, needsReference: pair.reference == Resegmented}
			}
			cs.scorers[pair].add(truth, found[method], s.scale)
		}
	}
	return nil
}

// describe takes what the key frame says of the case.
func (cs *caseScorer) describe(s *sample) {
	outcome := &cs.outcome
	outcome.Status, outcome.Frame, outcome.Origin, outcome.Slices = s.status, s.frame, s.origin, s.scale.slices
	if len(s.frames) > 1 {
		outcome.Frames = len(s.frames)
	}
	if assessment := s.translation.trust; assessment.Flagged != nil && cs.Protocol.scoresTranslation() {
		outcome.Trust = &assessment
	}
	if s.status != Scored {
		return
	}
	outcome.Clicks = s.ownClicks()
	if s.scale.slices == 0 || s.scale.sliceMM > 0 {
		outcome.ImageMM2 = s.scale.pixelArea(s.traced) * float64(s.traced.W*s.traced.H)
		outcome.ImageMM3 = outcome.ImageMM2 * s.scale.sliceMM * float64(s.scale.slices)
	}
}

// addFindings counts the reference of many frames as one lesion, which is missed if it is in all of them.
func (cs *caseScorer) addFindings(findings []Finding, manyFrames bool) {
	if !manyFrames {
		cs.outcome.Findings = findings
		return
	}
	for i, frame := range findings {
		if i == len(cs.outcome.Findings) {
			cs.outcome.Findings = append(cs.outcome.Findings, Finding{Method: frame.Method})
		}
		whole := &cs.outcome.Findings[i]
		if whole.FalseAlarm = whole.FalseAlarm || frame.FalseAlarm; frame.Lesions > 0 && whole.Lesions == 0 {
			whole.Lesions, whole.Missed = 1, 1
		}
		if frame.Missed < frame.Lesions {
			whole.Missed = 0
		}
	}
}

func (cs *caseScorer) finish() Case {
	if cs.outcome.Status != Scored {
		return cs.outcome
	}
	for i := range cs.outcome.Findings {
		cs.outcome.Findings[i].FalseAlarm = false // an empty slice is no normal scan
	}
	for _, reference := range References() {
		for _, method := range cs.Protocol.Methods {
			if scoring := cs.scorers[pairing{reference, method}]; scoring != nil {
				if all, labels, scored := scoring.result(); scored {
					cs.outcome.Comparisons = append(cs.outcome.Comparisons, Comparison{method, reference, all, labels})
				}
			}
		}
	}
	return cs.outcome
}

// masks runs every method on a frame, and MorphGAC on the raw scan, which is a reference too.
func (b *openJob) masks(ctx context.Context, c entry, s *sample) (map[outline.MethodName]parts, error) {
	if b.Protocol.scoresTranslation() && ctx.Err() == nil {
		if err := b.translateOnce(s); err != nil {
			return nil, err
		}
	}
	found := map[outline.MethodName]parts{}
	for _, method := range append([]outline.MethodName{outline.Scan}, b.Protocol.Methods...) {
		if found[method] != nil {
			continue
		}
		err := ctx.Err()
		if err == nil {
			found[method], err = b.maskBy(ctx, method, c, s)
		}
		if err != nil {
			return nil, err
		}
		found[method] = found[method].each(s.judged)
	}
	return found, nil
}

func (b *openJob) findings(s *sample, found map[outline.MethodName]parts) (findings []Finding) {
	for _, method := range b.Protocol.Methods {
		if method == outline.Translation {
			findings = append(findings, s.translation.finding)
		} else if !method.Uses(outline.UsesClicks) && found[method] != nil {
			findings = append(findings, s.finding(method, found[method].union()))
		}
	}
	return findings
}

func (s *sample) finding(method outline.MethodName, shown *mask.Mask) Finding {
	finding := Finding{Method: method, FalseAlarm: s.status == Normal && !shown.Empty(), Lesions: len(s.lesions)}
	for _, lesion := range s.lesions {
		if metrics.Missed(lesion, shown) {
			finding.Missed++
		}
	}
	return finding
}
