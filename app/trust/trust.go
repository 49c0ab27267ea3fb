// Package trust estimates where and when a translation should not be believed.
package trust

import (
	"cmp"
	"context"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/frame"
)

// Chosen on BUSI's validation split.
const (
	doubtLimit    = 0.3
	contrastLimit = 0.95
)

// Assessment is the verdict on one translation.
type Assessment struct {
	// Instability is the share of lesion-coloured pixels that come and go when the scan is flipped or shifted.
	Instability float64 `json:"instability"`
	// Disagreement is 1 − Dice between the translation's pale masses and what the assistant finds by itself.
	Disagreement float64 `json:"disagreement"`
	// Contrast is the scan's brightness under the pale masses over that around them. Lesions are dark, so it should be low.
	Contrast float64 `json:"contrast"`
	// Doubt, from 0 to 1, ranks cases by how likely their translation is wrong.
	Doubt   float64  `json:"doubt"`
	Reasons []string `json:"reasons"`
	// Unreliable is where the picture depends on how the scan lies, or does not translate back to it.
	Unreliable *mask.Mask `json:"-"`
}

// Flagged reports whether the reader should be warned.
func (a *Assessment) Flagged() bool { return len(a.Reasons) > 0 }

// Judge holds the networks. Reverse and Assistant may be nil.
type Judge struct {
	Translator, Reverse *inference.Translator
	Assistant           *inference.Assistant
}

// ReverseOf names the generator that translates a model's pictures back, or is "" if there is none.
func ReverseOf(model string) string {
	if name := cmp.Or(model, inference.DefaultModel) + "-reverse"; slices.Contains(inference.Translators(), name) {
		return name
	}
	// As `model keep` names it, and as the trainer does.
	reverse := strings.TrimSuffix(model, ".onnx") + "-reverse.onnx"
	if filepath.Base(model) == "to-tissue.onnx" {
		reverse = filepath.Join(filepath.Dir(model), "to-scan.onnx")
	}
	if _, err := os.Stat(reverse); err != nil {
		return ""
	}
	return reverse
}

// paintsBreastLesions reports whether a model is one of ours, whose training data and colours are known.
func paintsBreastLesions(model inference.Model) bool {
	return slices.Contains(inference.Translators(), model.Name) && !strings.HasSuffix(model.Name, "-reverse")
}

// Assess probes the network that made a translation. Other people's models get only the overlay.
func (j Judge) Assess(ctx context.Context, in *pipeline.Input, translation *pipeline.Translation) (*Assessment, error) {
	picture := translation.Picture.Crop(in.Area)
	versions, err := j.versions(ctx, in.Prepared, picture)
	if err != nil {
		return nil, err
	}
	unreliable := versions.spread()
	if j.Reverse != nil {
		back, err := j.Reverse.Translate(picture)
		if err != nil {
			return nil, err
		}
		unreliable.Union(cycleError(in.Prepared, back))
	}
	a := &Assessment{Reasons: []string{}, Unreliable: in.MaskInFrame(unreliable.Smooth(1).Resize(in.Area.Size()))}
	if !paintsBreastLesions(translation.Model) {
		return a, nil
	}

	masses := pipeline.PaleMasses(in, translation)
	a.Instability, a.Contrast = versions.instability(), contrast(in.Prepared, masses.Crop(in.Area))
	if a.Disagreement = a.Instability; j.Assistant != nil {
		found, err := pipeline.Predict(j.Assistant, in, inference.Prompt{})
		if err != nil {
			return nil, err
		}
		scores, _ := metrics.Compare(masses, found) // both have the frame's size
		a.Disagreement = 1 - scores.Dice
	}
	a.conclude(unfamiliar(in.Prepared))
	return a, nil
}

func (a *Assessment) conclude(unfamiliar string) {
	a.Doubt = (a.Instability + a.Disagreement) / 2
	switch {
	case unfamiliar != "":
		a.Doubt, a.Reasons = 1, []string{"this looks like " + unfamiliar + ", and the model knows grey breast scans"}
		return
	case a.Doubt <= doubtLimit:
	case a.Disagreement > a.Instability:
		a.Reasons = append(a.Reasons, "the assistant finds other lesions than the translation shows")
	default:
		a.Reasons = append(a.Reasons, "the pale masses change when the scan is flipped or shifted")
	}
	if a.Contrast > contrastLimit {
		a.Doubt = max(a.Doubt, 0.5)
		a.Reasons = append(a.Reasons, "the scan is not dark under the pale masses")
	}
}

// contrast is 0 if there are no masses.
func contrast(scan *frame.Frame, masses *mask.Mask) float64 {
	gray, inside := scan.Resize(probeSize).Gray(frame.Luma), masses.Resize(probeSize)
	if inside.Empty() {
		return 0
	}
	return meanUnder(gray, inside) / max(meanUnder(gray, inside.Grow(8).Subtract(inside)), 1)
}

func meanUnder(gray *image.Gray, m *mask.Mask) float64 {
	sum := 0
	for run := range m.Runs() {
		for _, value := range gray.Pix[run.Y*gray.Stride:][run.X0:run.X1] {
			sum += int(value)
		}
	}
	return float64(sum) / float64(max(m.Area(), 1))
}
