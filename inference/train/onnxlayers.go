package train

import (
	"fmt"
	"math"
	"slices"

	onnx "github.com/gomlx/compute-onnx/support/protos"
)

// value is a picture in an ONNX graph, of any height and width.
type value struct {
	name     string
	channels int
}

// onnxLayers builds layers from ONNX's own operators, with the store's current weights.
// GoMLX's export would fix the size and take normalisation apart.
type onnxLayers struct {
	store *store
	graph *onnx.GraphProto
}

func int64s(values []int) []int64 {
	wide := make([]int64, len(values))
	for i, v := range values {
		wide[i] = int64(v)
	}
	return wide
}

func intsAttribute(name string, values ...int) *onnx.AttributeProto {
	return &onnx.AttributeProto{Name: name, Type: onnx.AttributeProto_INTS, Ints: int64s(values)}
}

func intAttribute(name string, v int) *onnx.AttributeProto {
	return &onnx.AttributeProto{Name: name, Type: onnx.AttributeProto_INT, I: int64(v)}
}

func floatAttribute(name string, v float64) *onnx.AttributeProto {
	return &onnx.AttributeProto{Name: name, Type: onnx.AttributeProto_FLOAT, F: float32(v)}
}

func textAttribute(name, text string) *onnx.AttributeProto {
	return &onnx.AttributeProto{Name: name, Type: onnx.AttributeProto_STRING, S: []byte(text)}
}

// operator adds a node and returns the name of its output.
func (l onnxLayers) operator(kind string, inputs []string, attributes ...*onnx.AttributeProto) string {
	name := fmt.Sprint(kind, "_", len(l.graph.Node))
	l.graph.Node = append(l.graph.Node, &onnx.NodeProto{
		Name: name, OpType: kind, Input: inputs, Output: []string{name}, Attribute: attributes,
	})
	return name
}

func (l onnxLayers) initializer(tensor *onnx.TensorProto) string {
	if tensor.Name == "" {
		tensor.Name = fmt.Sprint("constant_", len(l.graph.Initializer))
	}
	if !slices.ContainsFunc(l.graph.Initializer, func(t *onnx.TensorProto) bool { return t.Name == tensor.Name }) {
		l.graph.Initializer = append(l.graph.Initializer, tensor)
	}
	return tensor.Name
}

func (l onnxLayers) floats(name string, a array) string {
	return l.initializer(&onnx.TensorProto{Name: name, DataType: int32(onnx.TensorProto_FLOAT), Dims: int64s(a.Dims), FloatData: a.Data})
}

func (l onnxLayers) ints(values ...int) string {
	return l.initializer(&onnx.TensorProto{DataType: int32(onnx.TensorProto_INT64), Dims: []int64{int64(len(values))}, Int64Data: int64s(values)})
}

func (l onnxLayers) weight(name string, start initial, dims ...int) string {
	return l.floats(name, arrayOf(l.store.variable(name, start, dims...)))
}

func (l onnxLayers) conv(name string, x value, spec convSpec) value {
	inputs := []string{x.name, l.weight(name+"/kernel", kernelStart(x.channels, spec.kernel), spec.channels, x.channels, spec.kernel, spec.kernel)}
	if spec.bias {
		inputs = append(inputs, l.weight(name+"/bias", initial{}, spec.channels))
	}
	return value{l.operator("Conv", inputs,
		intsAttribute("kernel_shape", spec.kernel, spec.kernel),
		intsAttribute("strides", spec.stride, spec.stride),
		intsAttribute("pads", spec.padding, spec.padding, spec.padding, spec.padding),
	), spec.channels}
}

// batchNormConv leaves the folding to the runtime, so that the file holds the weights as they were trained.
func (l onnxLayers) batchNormConv(name string, x value, spec convSpec) value {
	perChannel := func(part string, start initial) string { return l.weight(name+part, start, spec.channels) }
	return value{l.operator("BatchNormalization", []string{
		l.conv(name, x, spec).name,
		perChannel("/scale", initial{mean: 1}), perChannel("/shift", initial{}), perChannel("/mean", initial{}), perChannel("/variance", initial{mean: 1}),
	}, floatAttribute("epsilon", normEpsilon)), spec.channels}
}

func (l onnxLayers) upConv(name string, x value, channels int) value {
	kernel := l.weight(name+"/kernel", kernelStart(x.channels, 3), x.channels, channels, 3, 3)
	return value{l.operator("ConvTranspose", []string{x.name, kernel},
		intsAttribute("strides", 2, 2), intsAttribute("pads", 1, 1, 1, 1), intsAttribute("output_padding", 1, 1),
	), channels}
}

func (l onnxLayers) norm(name string, x value) value {
	inputs := []string{x.name, l.weight(name+"/scale", initial{mean: 1}, x.channels), l.weight(name+"/shift", initial{}, x.channels)}
	return value{l.operator("InstanceNormalization", inputs, floatAttribute("epsilon", normEpsilon)), x.channels}
}

// apply adds an operator that keeps the number of channels.
func (l onnxLayers) apply(kind string, x value, attributes ...*onnx.AttributeProto) value {
	return value{l.operator(kind, []string{x.name}, attributes...), x.channels}
}

func (l onnxLayers) relu(x value, slope float64) value {
	if slope != 0 {
		return l.apply("LeakyRelu", x, floatAttribute("alpha", slope))
	}
	return l.apply("Relu", x)
}

func (l onnxLayers) tanh(x value) value    { return l.apply("Tanh", x) }
func (l onnxLayers) sigmoid(x value) value { return l.apply("Sigmoid", x) }

func (l onnxLayers) add(a, b value) value {
	return value{l.operator("Add", []string{a.name, b.name}), max(a.channels, b.channels)}
}

func (l onnxLayers) mul(a, b value) value {
	return value{l.operator("Mul", []string{a.name, b.name}), max(a.channels, b.channels)}
}

func (l onnxLayers) number(v float64) value { return value{l.floats("", scalar(v)), 1} }

func (l onnxLayers) affine(x value, scale, shift float64) value {
	return l.add(l.mul(x, l.number(scale)), l.number(shift))
}

func (l onnxLayers) logSumExp(x value) value {
	return l.apply("ReduceLogSumExp", x, intsAttribute("axes", 2, 3))
}

func (l onnxLayers) slice(name string, axis, from, to int) string {
	return l.operator("Slice", []string{name, l.ints(from), l.ints(to), l.ints(axis)})
}

func (l onnxLayers) channels(x value, from, to int) value {
	return value{l.slice(x.name, 1, from, to), to - from}
}

func (l onnxLayers) pair(a, b value) value {
	return value{l.operator("Concat", []string{a.name, b.name}, intAttribute("axis", 0)), a.channels}
}

func (l onnxLayers) unpair(x value) (a, b value) {
	return value{l.slice(x.name, 0, 0, 1), x.channels}, value{l.slice(x.name, 0, 1, 2), x.channels}
}

func (l onnxLayers) stack(a, b value) value {
	return value{l.operator("Concat", []string{a.name, b.name}, intAttribute("axis", 1)), a.channels + b.channels}
}

func (l onnxLayers) mirror(x value) value {
	const last, beforeFirst, columns, backwards = -1, math.MinInt32, 3, -1
	return value{l.operator("Slice", []string{x.name, l.ints(last), l.ints(beforeFirst), l.ints(columns), l.ints(backwards)}), x.channels}
}

func (l onnxLayers) reflect(x value, pixels int) value {
	pads := l.ints(0, 0, pixels, pixels, 0, 0, pixels, pixels)
	return value{l.operator("Pad", []string{x.name, pads}, textAttribute("mode", "reflect")), x.channels}
}

func (l onnxLayers) halve(x value) value {
	return l.apply("AveragePool", x, intsAttribute("kernel_shape", 2, 2), intsAttribute("strides", 2, 2))
}

func (l onnxLayers) thin(x value) value {
	return l.halve(l.apply("AveragePool", l.reflect(x, 1), intsAttribute("kernel_shape", 2, 2)))
}

func (onnxLayers) tap(x value) value { return x }

func (l onnxLayers) double(x value) value {
	return l.zoom(x, 2, textAttribute("mode", "nearest"),
		textAttribute("coordinate_transformation_mode", "asymmetric"), textAttribute("nearest_mode", "floor"))
}

func (l onnxLayers) enlarge(x value, factor int) value {
	return l.zoom(x, float32(factor), textAttribute("mode", "linear"))
}

func (l onnxLayers) resize(x value, side int) value { return l.resizeTo(x, l.ints(side, side)) }

func (l onnxLayers) resizeLike(x, other value) value { return l.resizeTo(x, l.sizeOf(other)) }

// sizeOf names a picture's height and width.
func (l onnxLayers) sizeOf(x value) string {
	return l.operator("Shape", []string{x.name}, intAttribute("start", 2))
}

func (l onnxLayers) resizeTo(x value, size string) value {
	leading := l.operator("Shape", []string{x.name}, intAttribute("end", 2))
	shape := l.operator("Concat", []string{leading, size}, intAttribute("axis", 0))
	return value{l.operator("Resize", []string{x.name, "", "", shape}, textAttribute("mode", "linear")), x.channels}
}

func (l onnxLayers) zoom(x value, factor float32, attributes ...*onnx.AttributeProto) value {
	scales := l.floats("", array{Dims: []int{4}, Data: []float32{1, 1, factor, factor}})
	return value{l.operator("Resize", []string{x.name, "", scales}, attributes...), x.channels}
}

func (l onnxLayers) fold(x value, factor int) value {
	return value{l.apply("SpaceToDepth", x, intAttribute("blocksize", factor)).name, x.channels * factor * factor}
}

func (l onnxLayers) unfold(x value, factor int) value {
	return value{l.apply("DepthToSpace", x, intAttribute("blocksize", factor)).name, x.channels / (factor * factor)}
}
