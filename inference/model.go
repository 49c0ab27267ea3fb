package inference

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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

// Model describes a network.
type Model struct {
	Name   string `json:"name"`
	Title  string `json:"title"`
	SHA256 string `json:"sha256"`
	Kind   Kind   `json:"-"`

	// A built-in model is in data. Another is loaded by path, because its weights may lie in a file beside it.
	data []byte
	path string

	inputs []string
	output string
	layout layout
	size   image.Point // what the network is given; 0 along a free axis
	values Range

	// Whether an assistant was trained with prompts, and on mirrored scans.
	prompted, mirrors bool
}

// layout is how an image lies in a tensor.
type layout struct {
	channels     int
	channelsLast bool
}

// findModel looks among the built-in models and then for a file.
func findModel(name string) (*Model, error) {
	if slices.Contains(assets.ModelNames(), name) {
		data, err := assets.Model(name)
		sum := sha256.Sum256(data)
		return &Model{Name: name, SHA256: hex.EncodeToString(sum[:]), data: data}, err
	}
	file, err := os.Open(name)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("no such file, and not a built-in model (%s)", strings.Join(assets.ModelNames(), ", "))
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return &Model{Name: filepath.Base(name), SHA256: hex.EncodeToString(sum.Sum(nil)), path: name}, err
}

// readSignature learns the names, layout and size of the network's image input and output.
func (m *Model) readSignature() error {
	var inputs, outputs []ort.InputOutputInfo
	var err error
	if m.data != nil {
		inputs, outputs, err = ort.GetInputOutputInfoWithONNXData(m.data)
	} else {
		inputs, outputs, err = ort.GetInputOutputInfo(m.path)
	}
	if err != nil {
		return fmt.Errorf("not a usable ONNX network: %s", brief(err))
	}
	m.Kind = Translates
	if len(inputs) == 2 && inputs[1].Name == PromptsInput {
		m.Kind = Assists
	}
	if m.Kind == Translates && len(inputs) != 1 || len(outputs) == 0 {
		return fmt.Errorf("it has %d inputs and %d outputs; a translator takes one image and returns one", len(inputs), len(outputs))
	}
	in, out := inputs[0], outputs[0]
	for _, tensor := range []ort.InputOutputInfo{in, out} {
		if tensor.DataType != ort.TensorElementDataTypeFloat {
			return fmt.Errorf("%q is %s; export the network with float32 input and output", tensor.Name, tensor.DataType)
		}
	}
	for _, input := range inputs {
		m.inputs = append(m.inputs, input.Name)
	}
	m.output = out.Name
	if m.layout, m.size, err = imageShape(in.Dimensions); err != nil {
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

// readMetadata applies what our trainer records in its exports.
func (m *Model) readMetadata(session *ort.DynamicAdvancedSession) error {
	metadata, err := session.GetModelMetadata()
	if err != nil {
		return err
	}
	defer func() { _ = metadata.Destroy() }()
	m.Title = m.Name
	if title, found, _ := metadata.LookupCustomMetadataMap("sonolens.title"); found {
		m.Title = title
	}
	if text, found, _ := metadata.LookupCustomMetadataMap("sonolens.range"); found {
		if m.values, err = ParseRange(text); err != nil {
			return err
		}
	}
	if text, found, _ := metadata.LookupCustomMetadataMap("sonolens.size"); found && m.size == (image.Point{}) {
		side, err := strconv.Atoi(text)
		if err != nil || side < 1 || side > 4*maxFreeSide {
			return fmt.Errorf("its recorded size %q is not usable", text)
		}
		m.size = image.Pt(side, side)
	}
	isSet := func(key string) bool {
		text, _, _ := metadata.LookupCustomMetadataMap(key)
		return text == "true"
	}
	m.prompted, m.mirrors = isSet("sonolens.prompts"), isSet("sonolens.mirrors")
	if m.Kind == Assists && (m.size.X == 0 || m.size.X != m.size.Y) {
		return errors.New("it does not record the square size that it was trained at")
	}
	return nil
}

func (m *Model) newSession(p provider) (*ort.DynamicAdvancedSession, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	if err := p.enable(options); err != nil {
		return nil, err
	}
	if m.data != nil {
		return ort.NewDynamicAdvancedSessionWithONNXData(m.data, m.inputs, []string{m.output}, options)
	}
	return ort.NewDynamicAdvancedSession(m.path, m.inputs, []string{m.output}, options)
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
