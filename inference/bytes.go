package inference

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"golang.org/x/sys/cpu"
	"google.golang.org/protobuf/proto"
)

// A CPU multiplies bytes up to four times as fast as float32. Files hold nothing that suits only some devices,
// so the CPU's version of a network is made as it is loaded.

// LevelsSuffix ends the name of a transformer's matrix that the trainer stored as signed bytes, with a step for each column.
const LevelsSuffix = ".levels"

// unevenLayer stays in float32. In DINOv2 one channel of its input is so large that bytes would lose the others.
const unevenLayer = "/blocks.0.mlp.fc1"

// UnsignedZero stands for 0 in weights that are stored as unsigned bytes.
const UnsignedZero = 128

// byteProducts finds the products in a graph whose weights are bytes.
type byteProducts struct {
	constants map[string]*onnx.TensorProto
	makers    map[string]*onnx.NodeProto
	uses      map[string]int
}

func byteProductsIn(graph *onnx.GraphProto) byteProducts {
	b := byteProducts{map[string]*onnx.TensorProto{}, map[string]*onnx.NodeProto{}, map[string]int{}}
	for _, tensor := range graph.Initializer {
		b.constants[tensor.Name] = tensor
	}
	for _, node := range graph.Node {
		for _, name := range node.Input {
			b.uses[name]++
		}
		for _, name := range node.Output {
			b.makers[name] = node
		}
	}
	return b
}

// inputOf is "" if the node is of another kind, or has no such input.
func inputOf(node *onnx.NodeProto, kind string, index int) string {
	if node.GetOpType() != kind || index >= len(node.Input) {
		return ""
	}
	return node.Input[index]
}

// own returns a constant of bytes that one node alone reads, or nil.
func (b byteProducts) own(name string, kind onnx.TensorProto_DataType) *onnx.TensorProto {
	if tensor := b.constants[name]; tensor.GetDataType() == int32(kind) && len(tensor.RawData) > 0 && b.uses[name] == 1 {
		return tensor
	}
	return nil
}

// widened returns the bytes and the name of their steps, if a node multiplies by a matrix that is made of the two.
func (b byteProducts) widened(node *onnx.NodeProto) (levels *onnx.TensorProto, steps string) {
	matrix := inputOf(node, "MatMul", 1)
	floats := inputOf(b.makers[matrix], "Mul", 0)
	name := inputOf(b.makers[floats], "Cast", 0)
	if !strings.HasSuffix(name, LevelsSuffix) || strings.HasSuffix(name, unevenLayer+LevelsSuffix) || b.uses[matrix] != 1 || b.uses[floats] != 1 {
		return nil, ""
	}
	return b.own(name, onnx.TensorProto_INT8), inputOf(b.makers[matrix], "Mul", 1)
}

// unsigned returns the weights of a product of unsigned bytes, as `model optimize` writes it.
func (b byteProducts) unsigned(node *onnx.NodeProto) *onnx.TensorProto {
	if !slices.Equal(b.constants[inputOf(node, "MatMulInteger", 3)].GetRawData(), []byte{UnsignedZero}) {
		return nil
	}
	return b.own(node.Input[1], onnx.TensorProto_UINT8)
}

// suitsBytes reports whether inBytes would change a network. One that was optimised for a floating-point precision keeps it.
func (m *Model) suitsBytes(graph *onnx.GraphProto) bool {
	b := byteProductsIn(graph)
	return (m.Precision == "" || m.Precision == Int8) && slices.ContainsFunc(graph.Node, func(node *onnx.NodeProto) bool {
		levels, _ := b.widened(node)
		return len(levels.GetDims()) == 2 || b.unsigned(node) != nil
	})
}

// inBytes returns a network that multiplies by its stored bytes. Signed weights give the same sums as unsigned ones,
// and sooner, unless the processor clips them.
func inBytes(content []byte, signed bool) ([]byte, error) {
	network := &onnx.ModelProto{}
	if err := proto.Unmarshal(content, network); err != nil {
		return nil, err
	}
	graph, unused := network.Graph, map[*onnx.NodeProto]bool{}
	b := byteProductsIn(graph)
	var nodes []*onnx.NodeProto
	for _, node := range graph.Node {
		if weights := b.unsigned(node); weights != nil && signed {
			shiftBytes(weights, onnx.TensorProto_INT8)
			node.Input = node.Input[:3]
		}
		levels, steps := b.widened(node)
		if len(levels.GetDims()) != 2 {
			nodes = append(nodes, node)
			continue
		}
		scaling := b.makers[node.Input[1]]
		unused[scaling], unused[b.makers[scaling.Input[0]]] = true, true
		weights := []string{levels.Name, steps}
		if !signed {
			shiftBytes(levels, onnx.TensorProto_UINT8)
			zeros := &onnx.TensorProto{Name: levels.Name + "/zero", DataType: levels.DataType, Dims: levels.Dims[1:]}
			zeros.RawData = slices.Repeat([]byte{UnsignedZero}, int(levels.Dims[1]))
			graph.Initializer, weights = append(graph.Initializer, zeros), append(weights, zeros.Name)
		}
		nodes = append(nodes, tokenProduct(node.Input[0], weights, node.Output[0])...)
	}
	graph.Node = slices.DeleteFunc(nodes, func(node *onnx.NodeProto) bool { return unused[node] })
	if !slices.ContainsFunc(network.OpsetImport, func(set *onnx.OperatorSetIdProto) bool { return set.Domain == microsoftDomain }) {
		network.OpsetImport = append(network.OpsetImport, &onnx.OperatorSetIdProto{Domain: microsoftDomain, Version: 1})
	}
	return proto.Marshal(network)
}

const microsoftDomain = "com.microsoft"

// tokenProduct rounds tokens to bytes and multiplies them by weights. Each token is first brought to the same range:
// a few are many times as large as the rest, which with one range for all raised a scan's novelty by a tenth.
func tokenProduct(tokens string, weights []string, output string) (nodes []*onnx.NodeProto) {
	add := func(domain, kind string, inputs ...string) string {
		name := fmt.Sprint(output, "/bytes", len(nodes))
		nodes = append(nodes, &onnx.NodeProto{Domain: domain, OpType: kind, Input: inputs, Output: []string{name}})
		return name
	}
	least := add("", "Constant")
	nodes[0].Attribute = []*onnx.AttributeProto{{Name: "value_float", Type: onnx.AttributeProto_FLOAT, F: 1e-20}}
	largest := add("", "Add", add("", "GlobalMaxPool", add("", "Abs", tokens)), least)
	scaled := add("", "Mul", tokens, add("", "Reciprocal", largest))
	add("", "Mul", add(microsoftDomain, "DynamicQuantizeMatMul", append([]string{scaled}, weights...)...), largest)
	nodes[len(nodes)-1].Output[0] = output
	return nodes
}

// shiftBytes takes signed bytes to unsigned ones around UnsignedZero, or back.
func shiftBytes(weights *onnx.TensorProto, to onnx.TensorProto_DataType) {
	weights.DataType = int32(to)
	for i := range weights.RawData {
		weights.RawData[i] ^= UnsignedZero
	}
}

// signedSumsAreExact is false where ONNX Runtime may add pairs of products within 16 bits, and clip: on x86 without VNNI.
func signedSumsAreExact() bool {
	return runtime.GOARCH == "arm64" || cpu.X86.HasAVX512VNNI || cpu.X86.HasAVXVNNI
}

// onCPU returns the network as the CPU runs it.
func (m *Model) onCPU() (*Model, error) {
	if !m.inBytes {
		return m, nil
	}
	own := *m
	var err error
	own.content, err = inBytes(m.content, signedSumsAreExact())
	return &own, err
}
