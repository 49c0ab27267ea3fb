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

	// The frame that was scored, and what made its reference unless that came with the study.
	Frame  int               `json:"frame,omitempty"`
	Origin annotation.Origin `json:"reference_origin,omitempty"`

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
	Scores    Scores             `json:"scores"`
	// The two masks' areas, in percent of the image's.
	AreaPct          float64 `json:"area_pct"`
	ReferenceAreaPct float64 `json:"reference_area_pct"`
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

func (b *openJob) score(ctx context.Context, c entry) Case {
	described := Case{Name: c.Alias, Class: c.Class, Split: c.Split, Group: c.GroupAlias}
	outcome := described
	err := b.withSample(c, func(s *sample) error {
		outcome.Frame, outcome.Origin = s.frame, s.origin
		if outcome.Status = s.status; s.status == NoMask {
			return nil
		}
		found, err := b.masks(ctx, c, s)
		if err != nil {
			return err
		}
		outcome.Findings = b.findings(s, found)
		if assessment := s.translation.trust; assessment.Flagged != nil && b.Protocol.scoresTranslation() {
			outcome.Trust = &assessment
		}
		if s.status == Scored {
			outcome.Clicks, outcome.Comparisons = s.ownClicks(), b.comparisons(s, found)
			outcome.ImageMM2 = s.scale.pixelArea(s.traced) * float64(s.traced.W*s.traced.H)
		}
		return nil
	})
	if err != nil {
		described.Status, described.Note = Failed, b.note(c, err)
		return described
	}
	return outcome
}

// masks runs every method that the case allows, and MorphGAC on the raw scan, which is a reference too.
func (b *openJob) masks(ctx context.Context, c entry, s *sample) (map[outline.MethodName]*mask.Mask, error) {
	if b.Protocol.scoresTranslation() && ctx.Err() == nil {
		if err := b.translateOnce(s); err != nil {
			return nil, err
		}
	}
	found := map[outline.MethodName]*mask.Mask{}
	for _, method := range append([]outline.MethodName{outline.Scan}, b.Protocol.Methods...) {
		if found[method] != nil || method.Uses(outline.UsesClicks) && s.status != Scored {
			continue
		}
		err := ctx.Err()
		if err == nil {
			found[method], err = b.maskBy(ctx, method, c, s)
		}
		if err != nil {
			return nil, err
		}
		found[method] = s.judged(found[method])
	}
	return found, nil
}

func (b *openJob) findings(s *sample, found map[outline.MethodName]*mask.Mask) (findings []Finding) {
	for _, method := range b.Protocol.Methods {
		if method == outline.Translation {
			findings = append(findings, s.translation.finding)
		} else if !method.Uses(outline.UsesClicks) && found[method] != nil {
			findings = append(findings, s.finding(method, found[method]))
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

func (b *openJob) comparisons(s *sample, found map[outline.MethodName]*mask.Mask) []Comparison {
	boundaries := map[*mask.Mask]metrics.Boundary{s.traced: metrics.BoundaryOf(s.traced)}
	for _, m := range found {
		if m != nil {
			boundaries[m] = metrics.BoundaryOf(m)
		}
	}
	percent := func(m *mask.Mask) float64 { return 100 * float64(m.Area()) / float64(m.W*m.H) }
	comparisons := make([]Comparison, 0, 2*len(b.Protocol.Methods))
	for i, truth := range []*mask.Mask{s.traced, found[outline.Scan]} {
		for _, method := range b.Protocol.Methods {
			// A contour that vanished on the raw scan is no reference: another that vanished would score 1.
			if reference, m := References()[i], found[method]; m != nil && reference.applies(method) && !truth.Empty() {
				scores := overlap(truth, m)
				scores.addDistances(boundaries[truth], boundaries[m], s.scale)
				comparisons = append(comparisons, Comparison{method, reference, scores, percent(m), percent(truth)})
			}
		}
	}
	return comparisons
}
