package train

import (
	onnx "github.com/gomlx/compute-onnx/support/protos"

	"sonolens/inference"
)

// addSigns gives a guided translator the outputs of inference.Signs.
func (t *Trainer) addSigns(l onnxLayers, seen look[value]) error {
	l.addNumberOutput(inference.DoubtOutput, l.doubt(t.settings, seen))
	usual, err := t.usual()
	if usual != nil && err == nil {
		features, _ := l.unpair(seen.features[t.settings.Encoder.Frozen-1])
		l.addNumberOutput(inference.NoveltyOutput, l.distance(*usual, features))
	}
	return err
}

func (l onnxLayers) addNumberOutput(name string, number value) {
	l.reshape(number.name, 1)
	l.addOutput(tensorInfo(name, fixed(1)))
}

// addOutput declares the last node's result.
func (l onnxLayers) addOutput(info *onnx.ValueInfoProto) {
	l.graph.Node[len(l.graph.Node)-1].Output[0] = info.Name
	l.graph.Output = append(l.graph.Output, info)
}

func (l onnxLayers) meanOverPicture(x value) value {
	return l.apply("ReduceMean", x, intsAttribute("axes", 2, 3))
}

// doubt is high where the network is near its limit for showing a lesion, or outlines the scan and its mirror image
// differently. With no lesion drawn it falls slowly, since the network misses some that it is sure are not there.
func (l onnxLayers) doubt(s Settings, seen look[value]) value {
	const slowly, lower, step = 0.25, -0.3, 100
	margin := presenceMargin(l, s, seen.logits)
	a, b := l.sigmoid(seen.plain), l.sigmoid(seen.mirrored)
	shared, mean := value{l.operator("Min", []string{a.name, b.name}), 1}, l.affine(l.add(a, b), 0.5, 1e-9)
	agreement := value{l.operator("Div", []string{l.meanOverPicture(shared).name, l.meanOverPicture(mean).name}), 1}
	ifNone, ifDrawn := l.sigmoid(l.affine(margin, slowly, lower)), l.affine(l.mul(l.sigmoid(margin), agreement), -1, 1)
	return mixed[value](l, ifNone, ifDrawn, l.sigmoid(l.affine(margin, step, 0)))
}

// distance is that of a picture's mean features.
func (l onnxLayers) distance(g gaussian, features value) value {
	constant := func(values []float64, dims ...int) string {
		a := newArray(dims...)
		for i, v := range values {
			a.Data[i] = float32(v)
		}
		return l.floats("", a)
	}
	width := len(g.mean)
	offset := l.operator("Sub", []string{l.reshape(l.meanOverPicture(features).name, 1, width), constant(g.mean, width)})
	return l.apply("ReduceL2", value{l.operator("MatMul", []string{offset, constant(g.whitening.RawMatrix().Data, width, width)}), 1})
}
