package inference

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	ort "github.com/yalue/onnxruntime_go"

	"sonolens/assets"
)

// DefaultModel is the built-in translator.
const DefaultModel = "tissue"

// Range is the pair of values that a network uses for black and white.
type Range struct{ Low, High float32 }

// ParseRange reads "LO,HI".
func ParseRange(text string) (Range, error) {
	lowText, highText, _ := strings.Cut(text, ",")
	low, lowErr := strconv.ParseFloat(strings.TrimSpace(lowText), 32)
	high, highErr := strconv.ParseFloat(strings.TrimSpace(highText), 32)
	if lowErr != nil || highErr != nil || !(low < high) || math.IsInf(high-low, 0) {
		return Range{}, fmt.Errorf("range %q is not LO,HI with LO below HI, such as -1,1", text)
	}
	return Range{float32(low), float32(high)}, nil
}

func (r Range) String() string { return fmt.Sprintf("%g,%g", r.Low, r.High) }

// PromptsInput names the second input, which makes a network an assistant.
const PromptsInput = "prompts"

// Precision is the kind of number that a network's convolutions use.
type Precision string

// The precisions.
const (
	Float32 Precision = "float32"
	Float16 Precision = "float16"
	Int8    Precision = "int8"
)

// Model describes a network.
type Model struct {
	Name      string    `json:"name"`
	Title     string    `json:"title"`
	SHA256    string    `json:"sha256"`
	Precision Precision `json:"precision,omitempty"` // empty unless it has been optimised
	Kind      Kind      `json:"-"`
	// GraphicsHidden is whether it learned from scans whose calipers and other graphics were filled in.
	GraphicsHidden bool `json:"-"`

	// GivenRange is the one that a segmenter was opened with, if its file states none.
	GivenRange Range `json:"range,omitzero"`
	// Labels are the classes in the order of the network's output. It is empty if the file names none.
	Labels []Label `json:"labels,omitempty"`

	content  []byte // ONNX, with all its weights inside, and float32 in and out
	metadata map[string]string
	inBytes  bool // whether the CPU multiplies by weights that are bytes without widening them

	inputs, outputs  []string
	layout           layout
	batch            int         // how many pictures it must be given at once; 0 or 1 for one
	size, statedSize image.Point // what the network is given, 0 along a free axis; and what its metadata says
	values, drawn    Range       // of its input and a translator's output; zero unless stated
	standard         standard
	ending           string // the operator that gives the output its values

	scalingStated, kindAssumed bool

	// Whether an assistant was trained with prompts, and on mirrored scans; and whether it is a SAM's encoder.
	prompted, mirrors, isSAM bool
	// A segmenter's output has so many channels, of which the first may be the background's.
	channels      int
	hasBackground bool
}

// Range is the network's values for black and white.
func (m Model) Range() Range { return cmp.Or(m.values, Range{-1, 1}) }

// OutputRange is Range for a translator's pictures.
func (m Model) OutputRange() Range { return cmp.Or(m.drawn, m.Range()) }

// Content is the network as one ONNX file. The caller does not change it.
func (m Model) Content() []byte { return m.content }

// layout is how an image lies in a tensor.
type layout struct {
	channels     int
	channelsLast bool
}

// loadModel learns how to feed a network. Without content, it reads the one that options name.
func loadModel(options Options, content []byte) (*Model, error) {
	m := &Model{Name: filepath.Base(options.Model), content: content, values: options.Range, drawn: options.OutputRange}
	network, err := m.read(options.Model)
	if err != nil {
		return nil, err
	}
	if err := m.readSignature(network.Graph); err != nil {
		return nil, err
	}
	err = m.readMetadata(network.MetadataProps)
	m.inBytes = !options.Unrounded && m.suitsBytes(network.Graph)
	return m, err
}

// Read describes a network as options would have it run, without loading it on a device.
func Read(options Options) (Model, error) {
	m, err := loadModel(options, nil)
	if err != nil {
		return Model{}, err
	}
	return *m, nil
}

// readSignature learns the names, layout and size of the network's image input and output, and what those say of its kind.
func (m *Model) readSignature(graph *onnx.GraphProto) (err error) {
	inputs, outputs := fedInputs(graph), graph.Output
	m.inputs = namesOf(inputs)
	takesPrompts := len(inputs) == 2 && inputs[1].Name == PromptsInput
	switch {
	case isSAMDecoder(m.inputs):
		return errors.New("it is a SAM's decoder: name the encoder that goes with it")
	case !takesPrompts && len(inputs) != 1 || len(outputs) == 0:
		return fmt.Errorf("it has %d inputs and %d outputs, and Sonolens has one image to give it", len(inputs), len(outputs))
	}
	in, out := inputs[0], outputs[0]
	for _, tensor := range []*onnx.ValueInfoProto{in, out} {
		if kind := elementType(tensor); kind != onnx.TensorProto_FLOAT {
			return fmt.Errorf("%q is %s; export the network with float32 input and output", tensor.Name, strings.ToLower(kind.String()))
		}
	}
	m.outputs, m.ending = []string{out.Name}, ending(graph, out.Name)
	for _, output := range outputs[1:] {
		if IsSign(output) {
			m.outputs = append(m.outputs, output.Name)
		}
	}
	shape := shapeOf(in)
	if m.layout, m.size, err = imageShape(shape); err != nil {
		return fmt.Errorf("its input %w", err)
	}
	if m.batch = int(max(shape[0], 1)); m.batch > largestBatch {
		return fmt.Errorf("it takes %d pictures at once; export it for at most %d, or with a free batch", m.batch, largestBatch)
	}
	if takesBytes(graph, in.Name) {
		m.values = cmp.Or(m.values, Range{0, 255})
	}
	if m.isSAM = slices.ContainsFunc(outputs, isSAMEmbedding); m.isSAM {
		m.outputs = namesOf(outputs)
	}
	if m.Kind = m.kindByOutput(shapeOf(out)); takesPrompts || m.isSAM {
		m.Kind = Assists
	}
	return nil
}

const largestBatch = 128

func namesOf(values []*onnx.ValueInfoProto) (names []string) {
	for _, value := range values {
		names = append(names, value.Name)
	}
	return names
}

// shapeOf has -1 for a free axis, and is empty if the file declares none.
func shapeOf(value *onnx.ValueInfoProto) (shape ort.Shape) {
	for _, axis := range value.GetType().GetTensorType().GetShape().GetDim() {
		shape = append(shape, cmp.Or(axis.GetDimValue(), -1))
	}
	return shape
}

// imageShape reads a batch of images, with channels first or last. Free axes are negative in shape and 0 in size.
func imageShape(shape ort.Shape) (layout, image.Point, error) {
	isChannels := func(n int64) bool { return n == 1 || n == 3 }
	size := func(h, w int64) image.Point { return image.Pt(int(max(w, 0)), int(max(h, 0))) }
	switch {
	case len(shape) != 4:
	case isChannels(shape[1]):
		return layout{channels: int(shape[1])}, size(shape[2], shape[3]), nil
	case isChannels(shape[3]):
		return layout{channels: int(shape[3]), channelsLast: true}, size(shape[1], shape[2]), nil
	case shape[1] < 0:
		return layout{channels: 3}, size(shape[2], shape[3]), nil
	}
	return layout{}, image.Point{}, fmt.Errorf("has shape %v, which is not one grey or colour image", shape)
}

// Translators lists the built-in models that translate.
func Translators() []string {
	return slices.DeleteFunc(assets.ModelNames(), func(name string) bool { return name == DefaultAssistant })
}
