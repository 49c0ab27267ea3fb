package training

import (
	"slices"
	"strconv"

	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/inference/synth/tee"
	"sonolens/inference/train"
)

// drawing is the metadata by which `synth tee` gives a generator images like those it learned from. It is empty for other scans.
func (job Job) drawing() map[string]string {
	var renderers []string
	var cones []float64
	for _, folder := range job.Studies() {
		renderers = append(renderers, study.IndexColumn(folder, "renderer")...)
		for _, cell := range study.IndexColumn(folder, tee.ConeAngle.String()) {
			if degrees, err := strconv.ParseFloat(cell, 64); err == nil {
				cones = append(cones, degrees)
			}
		}
	}
	if len(renderers) == 0 || len(cones) == 0 || job.Settings.Kind == train.UNet {
		return nil
	}
	return map[string]string{inference.RendererKey: renderers[0], inference.ConeKey: tee.Range{Low: slices.Min(cones), High: slices.Max(cones)}.String()}
}
