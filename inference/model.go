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

// Kind is what a network is for.
type Kind string

// The kinds.
const (
	Translates Kind = "translator"
	Assists    Kind = "assistant"
)

func (k Kind) described() string {
	if k == Assists {
		return "an assistant, which outlines lesions"
	}
	return "a translator, which draws pictures"
}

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

// The metadata that the optimiser records; the trainer records the range too.
const (
	RangeKey     = "sonolens.range"
	PrecisionKey = "sonolens.precision"
	GraphicsKey  = "sonolens.graphics"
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

	content []byte // ONNX, with all its weights inside, and float32 in and out

	inputs, outputs []string
	layout          layout
	size            image.Point // what the network is given; 0 along a free axis
	values          Range

	// Whether an assistant was trained with prompts, and on mirrored scans.
	prompted, mirrors bool
}

// Range is the network's values for black and white.
func (m Model) Range() Range { return m.values }

// Content is the network as one ONNX file. The caller does not change it.
func (m Model) Content() []byte { return m.content }

// layout is how an image lies in a tensor.
type layout struct {
	channels     int
	channelsLast bool
}

// loadModel learns how to feed a network. Without content, it reads the one that options name.
func loadModel(options Options, content []byte) (*Model, error) {
	m := &Model{Name: filepath.Base(options.Model), content: content, values: cmp.Or(options.Range, Range{-1, 1})}
	network, err := m.read(options.Model)
	if err != nil {
		return nil, err
	}
	if err := m.readSignature(network.Graph); err != nil {
		return nil, err
	}
	return m, m.readMetadata(network.MetadataProps)
}

// RangeOf is the range that a network would be run with: its own, if it records one.
func RangeOf(options Options) (Range, error) {
	m, err := loadModel(options, nil)
	if err != nil {
		return Range{}, err
	}
	return m.values, nil
}

// readSignature learns the names, layout and size of the network's image input and output.
func (m *Model) readSignature(graph *onnx.GraphProto) error {
	inputs, outputs := fedInputs(graph), graph.Output
	m.Kind = Translates
	if len(inputs) == 2 && inputs[1].Name == PromptsInput {
		m.Kind = Assists
	}
	if m.Kind == Translates && len(inputs) != 1 || len(outputs) == 0 {
		return fmt.Errorf("it has %d inputs and %d outputs; a translator takes one image and returns one", len(inputs), len(outputs))
	}
	in, out := inputs[0], outputs[0]
	for _, tensor := range []*onnx.ValueInfoProto{in, out} {
		if kind := elementType(tensor); kind != onnx.TensorProto_FLOAT {
			return fmt.Errorf("%q is %s; export the network with float32 or float16 input and output", tensor.Name, strings.ToLower(kind.String()))
		}
	}
	for _, input := range inputs {
		m.inputs = append(m.inputs, input.Name)
	}
	m.outputs = []string{out.Name}
	for _, output := range outputs[1:] {
		if IsSign(output) {
			m.outputs = append(m.outputs, output.Name)
		}
	}
	var shape ort.Shape
	for _, axis := range in.GetType().GetTensorType().GetShape().GetDim() {
		shape = append(shape, cmp.Or(axis.GetDimValue(), -1))
	}
	var err error
	if m.layout, m.size, err = imageShape(shape); err != nil {
		return fmt.Errorf("its input %w", err)
	}
	return nil
}

// imageShape reads a batch of one image, with channels first or last. Free axes are negative in shape and 0 in size.
func imageShape(shape ort.Shape) (layout, image.Point, error) {
	isChannels := func(n int64) bool { return n == 1 || n == 3 }
	size := func(h, w int64) image.Point { return image.Pt(int(max(w, 0)), int(max(h, 0))) }
	switch {
	case len(shape) != 4 || shape[0] > 1:
	case isChannels(shape[1]):
		return layout{channels: int(shape[1])}, size(shape[2], shape[3]), nil
	case isChannels(shape[3]):
		return layout{channels: int(shape[3]), channelsLast: true}, size(shape[1], shape[2]), nil
	case shape[1] < 0:
		return layout{channels: 3}, size(shape[2], shape[3]), nil
	}
	return layout{}, image.Point{}, fmt.Errorf("has shape %v, which is not one grey or colour image", shape)
}

// readMetadata applies what our trainer and optimiser record.
func (m *Model) readMetadata(entries []*onnx.StringStringEntryProto) (err error) {
	metadata := map[string]string{}
	for _, entry := range entries {
		metadata[entry.Key] = entry.Value
	}
	m.Title, m.Precision = cmp.Or(metadata["sonolens.title"], m.Name), Precision(metadata[PrecisionKey])
	if text, found := metadata[RangeKey]; found {
		if m.values, err = ParseRange(text); err != nil {
			return err
		}
	}
	if text, found := metadata["sonolens.size"]; found && m.size == (image.Point{}) {
		side, err := strconv.Atoi(text)
		if err != nil || side < 1 || side > 4*maxFreeSide {
			return fmt.Errorf("its recorded size %q is not usable", text)
		}
		m.size = image.Pt(side, side)
	}
	m.GraphicsHidden = metadata[GraphicsKey] == "hidden"
	m.prompted, m.mirrors = metadata["sonolens.prompts"] == "true", metadata["sonolens.mirrors"] == "true"
	if m.Kind == Assists && (m.size.X == 0 || m.size.X != m.size.Y) {
		return errors.New("it does not record the square size that it was trained at")
	}
	return nil
}

// brief keeps the end of one of ONNX Runtime's long messages, where the cause is.
func brief(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	message := strings.Join(strings.Fields(err.Error()), " ")
	// Source locations are followed by a C++ signature, and that by the cause.
	if strings.Contains(message, ".cc:") || strings.Contains(message, ".h:") {
		for _, separator := range []string{" was false. ", ")> ", ") const ", "&) ", "*) "} {
			if at := strings.LastIndex(message, separator); at >= 0 && at+len(separator) < len(message) {
				message = message[at+len(separator):]
			}
		}
	}
	return message
}

// Translators lists the built-in models that translate.
func Translators() []string {
	return slices.DeleteFunc(assets.ModelNames(), func(name string) bool { return name == DefaultAssistant })
}
