package train

import (
	"math"
	"slices"
	"strings"

	onnx "github.com/gomlx/compute-onnx/support/protos"

	"sonolens/inference"
)

func (l onnxLayers) constant(name string, dims ...int) value {
	return value{l.weight(name, initial{}, dims...), dims[len(dims)-1]}
}

// reshape keeps the length of each axis that is given as 0.
func (l onnxLayers) reshape(name string, dims ...int) string {
	return l.operator("Reshape", []string{name, l.ints(dims...)})
}

func (l onnxLayers) transpose(name string, order ...int) string {
	return l.operator("Transpose", []string{name}, intsAttribute("perm", order...))
}

func (l onnxLayers) tokens(picture value) value {
	patches := l.transpose(l.reshape(picture.name, 0, 0, -1), 0, 2, 1)
	return value{l.operator("Pad", []string{patches, l.ints(0, 1, 0, 0, 0, 0)}), picture.channels}
}

func (l onnxLayers) grid(tokens value, side int) value {
	patches := l.slice(tokens.name, 1, 1, 1+side*side)
	return value{l.reshape(l.transpose(patches, 0, 2, 1), 0, 0, side, side), tokens.channels}
}

// dense stores each weight as a byte, in steps of its output's own, which makes the file a quarter as large.
// A GPU widens them once, as it loads the model; a CPU multiplies by the bytes.
func (l onnxLayers) dense(name string, x value, channels int) value {
	weights := arrayOf(l.store.variable(name+".weight", initial{}, channels, x.channels))
	steps, levels := newArray(channels), make([]byte, len(weights.Data))
	for output := range channels {
		row := weights.item(output).Data
		steps.Data[output] = max(slices.Max(row), -slices.Min(row), 1e-12) / math.MaxInt8
		for input, weight := range row {
			levels[input*channels+output] = byte(int8(math.Round(float64(weight / steps.Data[output]))))
		}
	}
	stored := l.initializer(&onnx.TensorProto{
		Name: name + inference.LevelsSuffix, DataType: int32(onnx.TensorProto_INT8), Dims: int64s([]int{x.channels, channels}), RawData: levels,
	})
	widened := l.operator("Cast", []string{stored}, intAttribute("to", int(onnx.TensorProto_FLOAT)))
	matrix := l.operator("Mul", []string{widened, l.floats(name+".steps", steps)})
	return l.add(value{l.operator("MatMul", []string{x.name, matrix}), channels}, l.constant(name+".bias", channels))
}

func (l onnxLayers) layerNorm(x value) value {
	ones := l.floats("", array{Dims: []int{x.channels}, Data: slices.Repeat([]float32{1}, x.channels)})
	return value{l.operator("LayerNormalization", []string{x.name, ones}, floatAttribute("epsilon", tokenEpsilon)), x.channels}
}

// gelu is spelled as PyTorch exports it, which ONNX Runtime fuses.
func (l onnxLayers) gelu(x value) value {
	scaled := value{l.operator("Div", []string{x.name, l.number(math.Sqrt2).name}), x.channels}
	return l.mul(l.mul(x, l.add(l.apply("Erf", scaled), l.number(1))), l.number(0.5))
}

func (l onnxLayers) attention(x value) value {
	width := x.channels / 3
	third := func(i int, order ...int) string {
		return l.transpose(l.reshape(l.slice(x.name, 2, i*width, (i+1)*width), 0, 0, width/headWidth, headWidth), order...)
	}
	scores := l.operator("MatMul", []string{third(0, 0, 2, 1, 3), third(1, 0, 2, 3, 1)})
	weights := l.apply("Softmax", l.mul(value{name: scores}, l.number(1/math.Sqrt(headWidth))))
	mixed := l.operator("MatMul", []string{weights.name, third(2, 0, 2, 1, 3)})
	return value{l.reshape(l.transpose(mixed, 0, 2, 1, 3), 0, 0, width), width}
}

// storedWeights returns a graph's weights under the names, and in the shapes, that they were trained with.
func storedWeights(graph *onnx.GraphProto) map[string]array {
	weights := map[string]array{}
	for _, tensor := range graph.GetInitializer() {
		values := array{Data: tensor.FloatData}
		for _, size := range tensor.Dims {
			values.Dims = append(values.Dims, int(size))
		}
		for _, level := range tensor.RawData {
			values.Data = append(values.Data, float32(int8(level)))
		}
		if strings.Contains(tensor.Name, "/") {
			weights[tensor.Name] = values
		}
	}
	for name, levels := range weights {
		layer, isDense := strings.CutSuffix(name, inference.LevelsSuffix)
		if !isDense {
			continue
		}
		steps, inputs, outputs := weights[layer+".steps"], levels.Dims[0], levels.Dims[1]
		matrix := newArray(outputs, inputs)
		for i, level := range levels.Data {
			matrix.Data[i%outputs*inputs+i/outputs] = level * steps.Data[i%outputs]
		}
		weights[layer+".weight"] = matrix
		delete(weights, name)
		delete(weights, layer+".steps")
	}
	return weights
}
