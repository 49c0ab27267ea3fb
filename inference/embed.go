package inference

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"sonolens/viewer/frame"
)

const (
	inceptionSide, inceptionFeatures = 299, 2048
	maxFeatures                      = 1 << 14
)

// Embedder turns pictures into a network's features. Goroutines may share it.
type Embedder struct {
	*runner
	// Features is how many each picture has.
	Features int
	// Inception reports the layers of Inception-v3 up to its pooled features. It says nothing of the weights.
	Inception bool
}

// OpenEmbedder loads any network that takes one picture, and tries it once. Without content, it reads the one that options name.
func OpenEmbedder(options Options, content []byte) (*Embedder, error) {
	r, err := open(options, content, func(m *Model) error {
		if len(m.inputs) > 1 {
			return fmt.Errorf("it is %s, and takes more than a picture", m.Kind.described())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	e := &Embedder{runner: r}
	trial, err := e.Embed(frame.New(image.NewGray(image.Rect(0, 0, 1, 1))))
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	e.Features = len(trial)
	e.Inception = e.Features == inceptionFeatures && hasRowConvolution(r.model.content)
	return e, nil
}

// hasRowConvolution looks for the 1×7 kernels that tell Inception-v3 from ResNet, whose features are as many.
func hasRowConvolution(content []byte) bool {
	var network onnx.ModelProto
	if proto.Unmarshal(content, &network) != nil {
		return false
	}
	return slices.ContainsFunc(network.GetGraph().GetInitializer(), func(weights *onnx.TensorProto) bool {
		return len(weights.Dims) == 4 && weights.Dims[2] == 1 && weights.Dims[3] == 7
	})
}

// Embed returns the network's first output for a picture. Maps of features are averaged over their places.
func (e *Embedder) Embed(picture *frame.Frame) (features []float64, err error) {
	m := e.model
	size := image.Pt(cmp.Or(m.size.X, inceptionSide), cmp.Or(m.size.Y, inceptionSide))
	input := tensor{m.layout.shape(size), toInterpolatedTensor(picture, m.layout, size, m.Range())}
	err = e.anywhere(func() error {
		outputs, err := e.runOne(input)
		if err == nil {
			features, err = pooled(outputs[0], m.layout.channelsLast)
		}
		return err
	})
	return features, err
}

// toInterpolatedTensor resizes as pytorch-fid does: bilinear between pixel centres, without antialiasing or rounding.
func toInterpolatedTensor(f *frame.Frame, l layout, size image.Point, values Range) []float32 {
	from := f.Size()
	source, data := toTensor(f, l, from, values), make([]float32, l.channels*size.X*size.Y)
	neighbours := func(i, length, sourceLength int) (before, after int, share float32) {
		whole, part := math.Modf(max((float64(i)+0.5)*float64(sourceLength)/float64(length)-0.5, 0))
		return int(whole), min(int(whole)+1, sourceLength-1), float32(part)
	}
	sourceChannel, sourcePixel := l.strides(from)
	channelStep, pixelStep := l.strides(size)
	for y := range size.Y {
		top, bottom, down := neighbours(y, size.Y, from.Y)
		for x := range size.X {
			left, right, across := neighbours(x, size.X, from.X)
			for c := range l.channels {
				along := func(row int) float32 {
					line := source[c*sourceChannel+row*from.X*sourcePixel:]
					return (1-across)*line[left*sourcePixel] + across*line[right*sourcePixel]
				}
				data[c*channelStep+(y*size.X+x)*pixelStep] = (1-down)*along(top) + down*along(bottom)
			}
		}
	}
	return data
}

func pooled(output tensor, channelsLast bool) ([]float64, error) {
	count := len(output.data)
	if len(output.shape) == 4 {
		if count = int(output.shape[1]); channelsLast {
			count = int(output.shape[3])
		}
	}
	if len(output.data) == 0 || count > maxFeatures {
		return nil, fmt.Errorf("its output has shape %v, which is not from 1 to %d features", output.shape, maxFeatures)
	}
	features, places := make([]float64, count), len(output.data)/count
	for i, value := range output.data {
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			return nil, errors.New("its output holds values that are not numbers")
		}
		feature := i / places
		if channelsLast {
			feature = i % count
		}
		features[feature] += float64(value) / float64(places)
	}
	return features, nil
}
