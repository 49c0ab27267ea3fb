package inference

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	ort "github.com/yalue/onnxruntime_go"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// A Segment Anything model is two networks. The encoder makes an embedding of a scan, which is slow, and the decoder
// a mask from that and a prompt. Decoders come with the inputs of Meta's export script, or those of transformers.js.

const samSide, samMaskSide = 1024, 256

// DecoderSuffix stands for .onnx in the name of the decoder that is kept beside an encoder.
const DecoderSuffix = ".decoder.onnx"

var imageNet = standard{mean: []float32{0.485, 0.456, 0.406}, deviation: []float32{0.229, 0.224, 0.225}}

// exported is the name that an input or output had in its file.
func exported(name string) string { return strings.TrimSuffix(name, castSuffix) }

func indexOf(names []string, wanted ...string) int {
	for _, name := range wanted {
		if i := slices.IndexFunc(names, func(other string) bool { return exported(other) == name }); i >= 0 {
			return i
		}
	}
	return -1
}

func isSAMDecoder(inputs []string) bool { return indexOf(inputs, "point_coords", "input_points") >= 0 }

func isSAMEmbedding(output *onnx.ValueInfoProto) bool {
	shape := shapeOf(output)
	return len(shape) == 4 && (exported(output.Name) == "image_embeddings" || slices.Equal(shape[1:], ort.Shape{256, 64, 64}))
}

// decoderBeside finds the file whose name goes with an encoder's.
func decoderBeside(encoder string) (string, error) {
	folder, name := filepath.Split(encoder)
	for _, other := range []string{
		strings.TrimSuffix(name, filepath.Ext(name)) + DecoderSuffix,
		strings.Replace(name, "vision_encoder", "prompt_encoder_mask_decoder", 1),
		strings.Replace(name, "encoder", "decoder", 1),
	} {
		if _, err := os.Stat(folder + other); err == nil && other != name {
			return folder + other, nil
		}
	}
	return "", fmt.Errorf("model %s: it is a SAM's encoder, and no decoder of a like name is beside it: name one with sonolens model add --decoder", encoder)
}

func (a *Assistant) openDecoder(options Options) (err error) {
	encoder, path := a.model, options.Decoder
	if path == "" {
		if path, err = decoderBeside(options.Model); err != nil {
			return err
		}
	}
	decoder := &Model{Name: filepath.Base(path), layout: layout{channels: 1}}
	network, err := decoder.read(path)
	if err == nil {
		err = decoder.readDecoder(network.Graph, encoder)
	}
	if err != nil {
		return fmt.Errorf("model %s: %w", path, err)
	}
	if !encoder.scalingStated && encoder.layout.channels == 3 {
		encoder.standard = imageNet
	}
	encoder.values = cmp.Or(encoder.values, Range{0, 1})
	encoder.size = image.Pt(cmp.Or(encoder.size.X, samSide), cmp.Or(encoder.size.Y, samSide))
	encoder.SHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte(encoder.SHA256+decoder.SHA256)))
	a.decoder, err = place(decoder, path, providersFor(options))
	return err
}

// readDecoder picks the masks and their scores as the outputs, and checks that every input can be given.
func (m *Model) readDecoder(graph *onnx.GraphProto, encoder *Model) error {
	m.inputs = namesOf(fedInputs(graph))
	outputs := namesOf(graph.Output)
	// Meta's full-size masks come second, since tracing can fix their crop at that of the export's example.
	masks, ratings := indexOf(outputs, "pred_masks", "low_res_masks", "masks"), indexOf(outputs, "iou_scores", "iou_predictions")
	if !isSAMDecoder(m.inputs) || masks < 0 || ratings < 0 {
		return errors.New("it is not a SAM's decoder, as Meta's script or transformers.js exports one")
	}
	m.outputs = []string{outputs[masks], outputs[ratings]}
	_, err := m.decoderInputs(encoder, make([]tensor, len(encoder.outputs)), Prompt{Positive: []image.Point{{}}}, image.Pt(1, 1))
	return err
}

// fitted is a scan's size in the encoder's input: as large as fits, in its own proportions.
func fitted(scan, input image.Point) image.Point {
	scale := min(float64(input.X)/float64(scan.X), float64(input.Y)/float64(scan.Y))
	return image.Pt(max(int(float64(scan.X)*scale+0.5), 1), max(int(float64(scan.Y)*scale+0.5), 1))
}

// embed runs the encoder. SAM pads with zeros after standardising.
func (a *Assistant) embed(scan *frame.Frame) (embedding []tensor, err error) {
	m := a.model
	size := fitted(scan.Size(), m.size)
	picture := toTensor(scan.Resize(size), m.layout, size, m.values)
	m.standard.apply(picture, m.layout, size)
	padded := make([]float32, m.layout.channels*m.size.X*m.size.Y)
	channelStep, pixelStep := m.layout.strides(m.size)
	for i, row := range slices.Collect(slices.Chunk(picture, size.X*pixelStep)) {
		copy(padded[i/size.Y*channelStep+i%size.Y*m.size.X*pixelStep:], row)
	}
	err = a.anywhere(func() (err error) {
		embedding, err = a.runOne(tensor{m.layout.shape(m.size), padded})
		return err
	})
	return embedding, err
}

// The labels of a prompt's points.
const (
	samPadding = iota - 1
	samNegative
	samPositive
	samTopLeft
	samBottomRight
)

// decoderInputs lays a prompt out for the decoder, beside the encoder's outputs.
func (m *Model) decoderInputs(encoder *Model, embedding []tensor, prompt Prompt, scan image.Point) ([]tensor, error) {
	var places, labels []float32
	size := fitted(scan, encoder.size)
	add := func(label float32, points ...image.Point) {
		for _, p := range points {
			places = append(places, float32(p.X)*float32(size.X)/float32(scan.X), float32(p.Y)*float32(size.Y)/float32(scan.Y))
			labels = append(labels, label)
		}
	}
	add(samPositive, prompt.Positive...)
	add(samNegative, prompt.Negative...)
	switch isMetas := indexOf(m.inputs, "point_coords") >= 0; {
	case isMetas && prompt.Box.Empty():
		add(samPadding, image.Point{})
	case isMetas:
		add(samTopLeft, prompt.Box.Min)
		add(samBottomRight, prompt.Box.Max)
	case len(prompt.Positive) == 0: // the other kind takes no box
		add(samPositive, prompt.Box.Min.Add(prompt.Box.Max).Div(2))
	}
	count := int64(len(labels))
	known := map[string]tensor{
		"input_points": {ort.NewShape(1, 1, count, 2), places}, "input_labels": {ort.NewShape(1, 1, count), labels},
		"point_coords": {ort.NewShape(1, count, 2), places}, "point_labels": {ort.NewShape(1, count), labels},
		"mask_input":     {ort.NewShape(1, 1, samMaskSide, samMaskSide), make([]float32, samMaskSide*samMaskSide)},
		"has_mask_input": {ort.NewShape(1), []float32{0}},
		// With a square for the picture's size, every output covers the encoder's whole input.
		"orig_im_size":     {ort.NewShape(2), []float32{samMaskSide, samMaskSide}},
		"image_embeddings": embedding[0], // Meta's script exports no encoder, so its output has no set name
	}
	for i, name := range encoder.outputs {
		known[exported(name)] = embedding[i]
	}
	inputs := make([]tensor, len(m.inputs))
	for i, name := range m.inputs {
		var found bool
		if inputs[i], found = known[exported(name)]; !found {
			return nil, fmt.Errorf("its input %q is neither a prompt that Sonolens can give nor an output of %s", exported(name), encoder.Name)
		}
	}
	return inputs, nil
}

// CheckUnprompted fails for a network that must be pointed at something.
func (a *Assistant) CheckUnprompted() error {
	if a.decoder != nil {
		return fmt.Errorf("model %s is a SAM, which finds nothing without a click or a box", a.model.Name)
	}
	return nil
}

// decode outlines what a prompt points at.
func (a *Assistant) decode(scan *frame.Frame, prompt Prompt) (*mask.Mask, error) {
	if prompt.unprompted() {
		return nil, a.CheckUnprompted()
	}
	embedding, err := a.embeddings.of(scan)
	if err != nil {
		return nil, err
	}
	inputs, err := a.decoder.model.decoderInputs(a.model, embedding, prompt, scan.Size())
	if err != nil {
		return nil, err
	}
	var logits scores
	err = a.decoder.anywhere(func() error {
		outputs, err := a.decoder.session.run(inputs)
		if err != nil {
			return err
		}
		best, err := bestMask(outputs[0], outputs[1].data, prompt)
		if err == nil {
			logits, err = scoresOf(best, layout{}, fitted(scan.Size(), a.model.size), a.model.size)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	size := scan.Size()
	return prompt.obey(cmp.Or(logits.against(0, 0).winners(size)[1], mask.New(size.X, size.Y))), nil
}

// bestMask is the one that the decoder rates highest. Of four, the first is for a prompt that leaves no doubt, and the rest for a single click.
func bestMask(masks tensor, ratings []float32, prompt Prompt) (tensor, error) {
	axes := len(masks.shape)
	if axes < 2 || len(ratings) == 0 || int64(len(masks.data)) != int64(len(ratings))*masks.shape[axes-2]*masks.shape[axes-1] {
		return tensor{}, fmt.Errorf("its masks have shape %v, and it rates %d", masks.shape, len(ratings))
	}
	first, last := 0, len(ratings)
	if oneClick := len(prompt.Positive)+len(prompt.Negative) == 1 && prompt.Box.Empty(); last == 4 && oneClick {
		first = 1
	} else if last == 4 {
		last = 1
	}
	best := first + max(slices.Index(ratings[first:last], slices.Max(ratings[first:last])), 0)
	area := len(masks.data) / len(ratings)
	return tensor{ort.NewShape(1, 1, masks.shape[axes-2], masks.shape[axes-1]), masks.data[best*area:][:area]}, nil
}
