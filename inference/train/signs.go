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

// doubt estimates the chance that the drawn lesions are wrong. Where none is drawn, that is the chance of a lesion.
// Else it is the chance that there is none, or that the outline, being soft, is another than the true one.
func (l onnxLayers) doubt(s Settings, seen look[value]) value {
	const temperature, step = 2, 100
	margin := presenceMargin(l, s, seen.logits)
	lesion, drawn := l.sigmoid(l.affine(margin, 1.0/temperature, 0)), l.sigmoid(l.affine(margin, step, 0))
	odds := l.sigmoid(seen.logits)
	sharpness := value{l.operator("Div", []string{l.meanOverPicture(l.mul(odds, odds)).name, l.affine(l.meanOverPicture(odds), 1, 1e-9).name}), 1}
	return mixed[value](l, lesion, l.affine(l.mul(lesion, sharpness), -1, 1), drawn)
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
