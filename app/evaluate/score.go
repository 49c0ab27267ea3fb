package evaluate

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"strings"

	"sonolens/app"
	"sonolens/app/study"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

const normalClass = "normal"

// Case is the outcome for one of the study's cases.
type Case struct {
	study.Case
	Index  int // in the study
	Status Status
	Note   string        // why it failed
	Clicks []image.Point // in the pixels of the resized scan area

	scores [referenceCount][methodCount]*metrics.Scores
}

// Score returns one of the case's scores, or NaN if it has none.
func (c *Case) Score(reference Reference, method Method, metric Metric) float64 {
	if scores := c.scores[reference][method]; scores != nil {
		return metric.Of(*scores)
	}
	return math.NaN()
}

// scorer applies the protocol to one case at a time. Goroutines may share it.
type scorer struct {
	protocol   Protocol
	translator Translator // nil for the controls alone
	root       string
}

func (s scorer) score(ctx context.Context, c *Case) {
	var err error
	if c.Status, err = s.measure(ctx, c); err != nil {
		// Results are passed on, and the folders above a study may name a person.
		c.Note = strings.ReplaceAll(err.Error(), s.root+string(filepath.Separator), "")
	}
}

func (s scorer) measure(ctx context.Context, c *Case) (Status, error) {
	input, err := app.LoadInput(c.Case, 0)
	if errors.Is(err, scan.ErrNoImage) && len(c.MaskPaths) == 0 { // a DICOM report among the scans
		return NoMask, nil
	}
	if err != nil {
		return Failed, err
	}
	tracings, err := c.References(input.Frame.Size())
	if err != nil {
		return Failed, err
	}
	if len(tracings) == 0 && c.Class != normalClass {
		return NoMask, nil
	}
	size := s.protocol.workingSize(input.Area.Size())
	traced, clicks, err := click(tracings, input.Area, size)
	if err != nil {
		return Failed, fmt.Errorf("%s: %w", c.Name, err)
	}
	if len(clicks) == 0 {
		return Normal, nil
	}
	c.Clicks = clicks
	found, err := s.outline(ctx, input.Prepared.Resize(size), clicks)
	if err != nil {
		return Failed, fmt.Errorf("%s: %w", c.Name, err)
	}
	for reference, truth := range [referenceCount]*mask.Mask{Traced: traced, Resegmented: found[Scan]} {
		// A contour that vanished on the raw scan is no reference: another that vanished would score 1.
		if truth.Empty() {
			continue
		}
		for method, contour := range found {
			if !Reference(reference).applies(method) {
				continue
			}
			scores, err := metrics.Compare(truth, contour)
			if err != nil {
				return Failed, err
			}
			c.scores[reference][method] = &scores
		}
	}
	return Scored, nil
}

// click brings tracings to the working size, and returns their union and the deepest point of each.
func click(tracings []*mask.Mask, area image.Rectangle, size image.Point) (*mask.Mask, []image.Point, error) {
	union := mask.New(size.X, size.Y)
	var clicks []image.Point
	lesions := 0
	for _, tracing := range tracings {
		lesions += tracing.Area()
		resized := tracing.Crop(area).Resize(size)
		if deepest, ok := metrics.DeepestPoint(resized); ok {
			clicks = append(clicks, deepest)
			union.Union(resized)
		}
	}
	if lesions > 0 && len(clicks) == 0 {
		return nil, nil, fmt.Errorf("nothing is left of its mask in the scan area at %d×%d", size.X, size.Y)
	}
	return union, clicks, nil
}

// outline runs MorphGAC from the same clicks on the picture of each method.
func (s scorer) outline(ctx context.Context, raw *frame.Frame, clicks []image.Point) (map[Method]*mask.Mask, error) {
	type picture struct {
		*frame.Frame
		channel frame.Channel
	}
	pictures := map[Method]picture{
		Scan:  {raw, s.protocol.ScanChannel},
		Blank: {frame.New(image.NewGray(raw.Bounds())), frame.Luma},
	}
	if s.translator != nil && ctx.Err() == nil {
		translation, err := s.translator.Translate(raw)
		if err != nil {
			return nil, err
		}
		pictures[Translation] = picture{translation, s.protocol.TranslationChannel}
	}
	found := map[Method]*mask.Mask{}
	for method, p := range pictures {
		contour, err := segmenter.New(p.Plane(p.channel)).Segment(ctx, clicks, s.protocol.Params)
		if err != nil {
			return nil, err
		}
		found[method] = contour
	}
	return found, nil
}
