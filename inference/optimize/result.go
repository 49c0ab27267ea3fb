package optimize

import (
	"fmt"

	"sonolens/inference"
)

// Result is a network, and how it compares with the original.
type Result struct {
	Content   []byte              `json:"-"`
	Precision inference.Precision `json:"precision,omitempty"` // empty if the network is unchanged, because nothing was faster
	Fidelity
	Calibrated int `json:"calibrated_on"`

	Provider   string  `json:"provider"`
	OriginalMS float64 `json:"original_ms"`
	MS         float64 `json:"ms"`
	Speedup    float64 `json:"speedup"`

	Convolutions int `json:"convolutions"`
	Int8         int `json:"int8_convolutions"`
}

// Faster reports whether the gain is more than timing's noise.
func (r Result) Faster() bool { return r.Speedup >= worthwhile }

func (t *trial) result(c candidate, fidelity Fidelity) (Result, error) {
	metadata := map[string]string{}
	if c.precision != "" {
		metadata[inference.PrecisionKey] = string(c.precision)
	}
	if t.Model.Range != (inference.Range{}) {
		metadata[inference.RangeKey] = t.original.Model().Range().String()
	}
	content, err := inference.WithMetadata(c.content, metadata)
	convolutions := 0
	for _, node := range t.source.model.Graph.Node {
		if is(node, "Conv", "ConvTranspose") {
			convolutions++
		}
	}
	return Result{
		Content: content, Precision: c.precision, Fidelity: fidelity, Calibrated: t.calibrated,
		Provider: c.provider, OriginalMS: 1000 * c.original.Seconds(), MS: 1000 * c.rewritten.Seconds(), Speedup: c.speedup(),
		Convolutions: convolutions, Int8: c.quantized,
	}, err
}

// String says in a few lines what was done.
func (r Result) String() string {
	if r.Precision == "" {
		return fmt.Sprintf("No faithful rewrite is faster on %s, so the network is unchanged.", r.Provider)
	}
	what := map[inference.Precision]string{
		inference.Float32: "Rewritten exactly, in float32.",
		inference.Float16: "Rewritten in float16, for a GPU.",
		inference.Int8:    fmt.Sprintf("%d of %d convolutions are int8.", r.Int8, r.Convolutions),
	}[r.Precision]
	speed := fmt.Sprintf("%.2f times as fast", r.Speedup)
	if !r.Faster() {
		speed = "it is NOT faster here"
	}
	text := fmt.Sprintf("%s\nPSNR on scans that it was not calibrated on (%d): %.1f dB on average, %.1f dB at worst.\nOne picture on %s takes %.0f ms in place of %.0f ms: %s.",
		what, r.Pictures, r.MeanPSNR, r.WorstPSNR, r.Provider, r.MS, r.OriginalMS, speed)
	if r.Precision == inference.Float16 && !(inference.Placement{Provider: r.Provider}).OnGPU() {
		text += "\nThe CPU rounds less than a GPU would; check it there with `sonolens model bench`."
	}
	return text
}
