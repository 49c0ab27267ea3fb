package train

import (
	"errors"
	"fmt"
	"strings"

	onnx "github.com/gomlx/compute-onnx/support/protos"
)

const (
	inceptionSide  = 299
	inceptionFirst = "Conv2d_1a_3x3"
)

// inception writes the network of Szegedy et al., "Rethinking the Inception Architecture for Computer Vision" (2016),
// from weights under torchvision's and timm's names. Each convolution takes its shape from its weights.
type inception struct {
	l onnxLayers
	p *pretrained
}

// add ends the graph with the pooled features, and returns their number.
func (n inception) add(x value) int {
	const classesOf2015 = 1008
	if head, _ := n.p.file.Tensor("fc.bias"); len(head.Shape()) == 1 && head.Shape()[0] == classesOf2015 {
		n.p.err = errors.New("it is pytorch-fid's network, which pools differently and must be exported as ONNX")
	}
	x = n.unpadded(inceptionFirst, x, 2)
	x = n.unpadded("Conv2d_2a_3x3", x, 1)
	x = n.maxPool(n.chain("", x, "Conv2d_2b_3x3"))
	x = n.maxPool(n.unpadded("Conv2d_4a_3x3", n.chain("", x, "Conv2d_3b_1x1"), 1))
	for _, block := range strings.Fields("5b 5c 5d") {
		b := "Mixed_" + block + ".branch"
		x = n.join(n.chain(b, x, "1x1"), n.chain(b, x, "5x5_1 5x5_2"), n.chain(b, x, "3x3dbl_1 3x3dbl_2 3x3dbl_3"), n.pooled(b, x))
	}
	b := "Mixed_6a.branch"
	x = n.join(n.unpadded(b+"3x3", x, 2), n.unpadded(b+"3x3dbl_3", n.chain(b, x, "3x3dbl_1 3x3dbl_2"), 2), n.maxPool(x))
	for _, block := range strings.Fields("6b 6c 6d 6e") {
		b := "Mixed_" + block + ".branch"
		x = n.join(n.chain(b, x, "1x1"), n.chain(b, x, "7x7_1 7x7_2 7x7_3"), n.chain(b, x, "7x7dbl_1 7x7dbl_2 7x7dbl_3 7x7dbl_4 7x7dbl_5"), n.pooled(b, x))
	}
	b = "Mixed_7a.branch"
	x = n.join(n.unpadded(b+"3x3_2", n.chain(b, x, "3x3_1"), 2), n.unpadded(b+"7x7x3_4", n.chain(b, x, "7x7x3_1 7x7x3_2 7x7x3_3"), 2), n.maxPool(x))
	for _, block := range strings.Fields("7b 7c") {
		b := "Mixed_" + block + ".branch"
		single, double := n.chain(b, x, "3x3_1"), n.chain(b, x, "3x3dbl_1 3x3dbl_2")
		x = n.join(n.chain(b, x, "1x1"), n.chain(b, single, "3x3_2a"), n.chain(b, single, "3x3_2b"),
			n.chain(b, double, "3x3dbl_3a"), n.chain(b, double, "3x3dbl_3b"), n.pooled(b, x))
	}
	n.l.apply("Flatten", n.l.apply("GlobalAveragePool", x))
	return x.channels
}

// unit is a convolution, batch normalisation and a rectifier. Padding keeps the size.
func (n inception) unit(name string, x value, stride int, padded bool) value {
	const epsilon = 1e-3
	tensor, _ := n.p.file.Tensor(name + ".conv.weight")
	shape := shapeOf(tensor)
	if n.p.err == nil && len(shape) != 4 {
		n.p.err = fmt.Errorf("it has no convolution %s", name)
	}
	if n.p.err != nil {
		return x
	}
	channels, height, width := shape[0], shape[2], shape[3]
	weights := func(part string, dims ...int) string { return n.l.floats(name+part, n.p.read(name+part, dims...)) }
	attributes := []*onnx.AttributeProto{intsAttribute("strides", stride, stride)}
	if padded {
		attributes = append(attributes, intsAttribute("pads", height/2, width/2, height/2, width/2))
	}
	inputs := []string{n.l.operator("Conv", []string{x.name, weights(".conv.weight", channels, x.channels, height, width)}, attributes...)}
	for _, part := range []string{"weight", "bias", "running_mean", "running_var"} {
		inputs = append(inputs, weights(".bn."+part, channels))
	}
	return n.l.relu(value{n.l.operator("BatchNormalization", inputs, floatAttribute("epsilon", epsilon)), channels}, 0)
}

func (n inception) unpadded(name string, x value, stride int) value {
	return n.unit(name, x, stride, false)
}

// chain applies the padded units whose names, after the prefix, have spaces between them.
func (n inception) chain(prefix string, x value, names string) value {
	for name := range strings.FieldsSeq(names) {
		x = n.unit(prefix+name, x, 1, true)
	}
	return x
}

func (n inception) pooled(prefix string, x value) value {
	mean := n.l.apply("AveragePool", x, intsAttribute("kernel_shape", 3, 3), intsAttribute("pads", 1, 1, 1, 1), intAttribute("count_include_pad", 1))
	return n.chain(prefix, mean, "_pool")
}

func (n inception) maxPool(x value) value {
	return n.l.apply("MaxPool", x, intsAttribute("kernel_shape", 3, 3), intsAttribute("strides", 2, 2))
}

func (n inception) join(branches ...value) (joined value) {
	var names []string
	for _, branch := range branches {
		names, joined.channels = append(names, branch.name), joined.channels+branch.channels
	}
	joined.name = n.l.operator("Concat", names, intAttribute("axis", 1))
	return joined
}
