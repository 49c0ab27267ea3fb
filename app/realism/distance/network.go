package distance

import (
	"crypto/sha256"
	"fmt"
	"image"
	"path/filepath"
	"strings"

	"sonolens/inference"
	"sonolens/inference/train"
	"sonolens/viewer/frame"
)

// network gives images their features.
type network struct {
	*inference.Embedder
	// title and weights, a SHA-256, are set if it was built from a safetensors file.
	title, weights string
}

// openNetwork takes an ONNX file, or the safetensors of DINOv2 or Inception-v3.
func openNetwork(options inference.Options) (n network, err error) {
	if !strings.EqualFold(filepath.Ext(options.Model), ".safetensors") {
		n.Embedder, err = inference.OpenEmbedder(options, nil)
		return n, err
	}
	if options.Range != (inference.Range{}) {
		return n, fmt.Errorf("a range has no effect on %s: images are scaled as its network was trained", options.Model)
	}
	weights, err := inference.ReadModel(options.Model)
	var content []byte
	if err == nil {
		content, n.title, err = train.FeatureNetwork(weights)
	}
	if err != nil {
		return n, fmt.Errorf("model %s: %w", options.Model, err)
	}
	n.weights = fmt.Sprintf("%x", sha256.Sum256(weights))
	n.Embedder, err = inference.OpenEmbedder(options, content)
	return n, err
}

func (n network) describe(picture *frame.Frame) ([]float64, error) {
	if n.title == train.DINOv2 { // FID's resizing lets speckle alias, which is not the custom here
		picture = picture.Resize(image.Pt(train.DINOv2Side, train.DINOv2Side))
	}
	return n.Embed(picture)
}

func (n network) features() Features {
	model := n.Model()
	name := model.Name
	if n.weights != "" {
		model.Title, model.SHA256 = n.title, n.weights
	}
	if n.title == train.DINOv2 {
		name = n.title + ", from " + name
	}
	f := Features{
		Description: fmt.Sprintf("%d features of %s (SHA-256 %.12s)", n.Features, name, model.SHA256),
		Count:       n.Features, Network: &model, FrechetName: frechetName, KernelName: "Kernel distance",
	}
	if n.Inception {
		f.Description += ", an Inception-v3, which match published figures only with the weights of 2015-12-05"
		f.FrechetName, f.KernelName = "FID", "KID"
	}
	return f
}
