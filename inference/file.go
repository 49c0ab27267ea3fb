package inference

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"sonolens/assets"
)

// largestNetwork is the most that one ONNX message can hold.
const largestNetwork = math.MaxInt32

var errTooLarge = errors.New("it is larger than 2 GB")

// read fills in the model's content and its checksum, which covers weights in files beside it too.
func (m *Model) read(name string) (*onnx.ModelProto, error) {
	var err error
	if m.content == nil {
		if m.content, err = ReadModel(name); err != nil {
			return nil, err
		}
	}
	network := &onnx.ModelProto{}
	if proto.Unmarshal(m.content, network) != nil || network.Graph == nil {
		return nil, errors.New("not a usable ONNX network: it is another kind of file, or is damaged")
	}
	sum := sha256.New()
	sum.Write(m.content)
	changed, room := castToFloat(network.Graph), largestNetwork-len(m.content)
	for _, weights := range storedTensors(network.Graph) {
		if weights.DataLocation == onnx.TensorProto_EXTERNAL {
			if err := bringInside(weights, filepath.Dir(name), room); err != nil {
				return nil, fmt.Errorf("its weights cannot be read: %w", err)
			}
			sum.Write(weights.RawData)
			changed, room = true, room-len(weights.RawData)
		}
	}
	m.SHA256 = hex.EncodeToString(sum.Sum(nil))
	if changed {
		m.content, err = proto.Marshal(network)
	}
	return network, err
}

// ReadModel looks among the built-in models and then for a file.
func ReadModel(name string) ([]byte, error) {
	if slices.Contains(assets.ModelNames(), name) {
		return assets.Model(name)
	}
	switch info, err := os.Stat(name); {
	case errors.Is(err, os.ErrNotExist):
		return nil, fmt.Errorf("no such file, and not a built-in model (%s)", strings.Join(assets.ModelNames(), ", "))
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a plain file")
	case info.Size() > largestNetwork:
		return nil, errTooLarge
	}
	return os.ReadFile(name)
}

// storedTensors lists a graph's weights and constants, with those of its branches and loops.
func storedTensors(graph *onnx.GraphProto) []*onnx.TensorProto {
	tensors := slices.Clone(graph.GetInitializer())
	for _, node := range graph.GetNode() {
		for _, attribute := range node.Attribute {
			if tensors = append(tensors, storedTensors(attribute.G)...); attribute.T != nil {
				tensors = append(tensors, attribute.T)
			}
		}
	}
	return tensors
}

// bringInside reads a tensor's values from the file in folder that it names, if they fit in room bytes.
func bringInside(weights *onnx.TensorProto, folder string, room int) error {
	where := map[string]string{}
	for _, entry := range weights.ExternalData {
		where[entry.Key] = entry.Value
	}
	if !filepath.IsLocal(where["location"]) {
		return fmt.Errorf("%q is outside the model's folder", where["location"])
	}
	file, err := os.Open(filepath.Join(folder, where["location"]))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	offset, _ := strconv.ParseInt(where["offset"], 10, 64) // both are optional
	length, err := strconv.ParseInt(where["length"], 10, 64)
	if err != nil {
		length = size - offset
	}
	if offset < 0 || length < 0 || length > size-offset {
		return fmt.Errorf("%s is cut short", file.Name())
	}
	if length > int64(room) {
		return errTooLarge
	}
	weights.RawData, weights.ExternalData, weights.DataLocation = make([]byte, length), nil, onnx.TensorProto_DEFAULT
	_, err = file.ReadAt(weights.RawData, offset)
	return err
}

// fedInputs leaves out the weights, which older exporters list among the inputs.
func fedInputs(graph *onnx.GraphProto) []*onnx.ValueInfoProto {
	return slices.DeleteFunc(slices.Clone(graph.Input), func(input *onnx.ValueInfoProto) bool {
		return slices.ContainsFunc(graph.Initializer, func(weights *onnx.TensorProto) bool { return weights.Name == input.Name })
	})
}

func elementType(value *onnx.ValueInfoProto) onnx.TensorProto_DataType {
	return onnx.TensorProto_DataType(value.GetType().GetTensorType().GetElemType())
}

// castTypes are those of inputs and outputs that castToFloat replaces.
var castTypes = []onnx.TensorProto_DataType{
	onnx.TensorProto_FLOAT16, onnx.TensorProto_DOUBLE, onnx.TensorProto_BOOL, onnx.TensorProto_UINT8, onnx.TensorProto_INT32, onnx.TensorProto_INT64,
}

// castSuffix ends the name of an input or output that was of another type.
const castSuffix = "/float32"

// takesBytes reports whether an input is cast to uint8 before all else.
func takesBytes(graph *onnx.GraphProto, input string) bool {
	return slices.ContainsFunc(graph.Node, func(node *onnx.NodeProto) bool {
		return node.OpType == "Cast" && slices.Contains(node.Input, input) &&
			slices.ContainsFunc(node.Attribute, func(a *onnx.AttributeProto) bool { return a.Name == "to" && a.I == int64(onnx.TensorProto_UINT8) })
	})
}

// castToFloat gives a network float32 inputs and outputs in place of other numbers, and reports whether it had any.
func castToFloat(graph *onnx.GraphProto) (changed bool) {
	cast := func(from, to string, kind onnx.TensorProto_DataType) *onnx.NodeProto {
		return &onnx.NodeProto{OpType: "Cast", Input: []string{from}, Output: []string{to},
			Attribute: []*onnx.AttributeProto{{Name: "to", Type: onnx.AttributeProto_INT, I: int64(kind)}}}
	}
	inputs := fedInputs(graph)
	for i, value := range slices.Concat(inputs, graph.Output) {
		kind := elementType(value)
		if !slices.Contains(castTypes, kind) {
			continue
		}
		inner := value.Name
		value.Name, changed = inner+castSuffix, true
		value.Type.GetTensorType().ElemType = int32(onnx.TensorProto_FLOAT)
		if i < len(inputs) {
			graph.Node = slices.Insert(graph.Node, 0, cast(value.Name, inner, kind))
		} else {
			graph.Node = append(graph.Node, cast(inner, value.Name, onnx.TensorProto_FLOAT))
		}
	}
	return changed
}
