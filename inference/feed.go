package inference

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"sonolens/viewer/frame"
)

// standard is the mean and deviation by which a network's input is standardised. The zero value changes nothing.
type standard struct {
	mean, deviation []float32 // for each channel
	own             bool      // each picture's own
}

func (s standard) apply(data []float32, l layout, size image.Point) {
	if !s.own && s.mean == nil {
		return
	}
	channelStep, pixelStep := l.strides(size)
	pixels := size.X * size.Y
	for c := range l.channels {
		channel := data[c*channelStep:]
		var mean, deviation float32
		if s.own {
			var sum, squares float64
			for i := range pixels {
				value := float64(channel[i*pixelStep])
				sum, squares = sum+value, squares+value*value
			}
			average := sum / float64(pixels)
			mean, deviation = float32(average), float32(math.Sqrt(max(squares/float64(pixels)-average*average, 1e-12)))
		} else {
			mean, deviation = s.mean[c], s.deviation[c]
		}
		for i := range pixels {
			channel[i*pixelStep] = (channel[i*pixelStep] - mean) / deviation
		}
	}
}

// runOne runs the network on one picture, which fills a batch of fixed size. It is called within anywhere.
func (r *runner) runOne(input tensor) ([]tensor, error) {
	batch := r.model.batch
	if batch <= 1 {
		return r.session.run([]tensor{input})
	}
	input.shape[0], input.data = int64(batch), slices.Repeat(input.data, batch)
	outputs, err := r.session.run([]tensor{input})
	for i, output := range outputs {
		if len(output.shape) > 0 && output.shape[0] == int64(batch) {
			outputs[i].shape[0], outputs[i].data = 1, output.data[:len(output.data)/batch]
		}
	}
	return outputs, err
}

// runPadded mirrors a picture out along its free axes to each multiple in turn, until the network runs and its first output fits.
func (r *runner) runPadded(working *frame.Frame, multiples []int, fits func(output tensor, padded image.Point) error) (outputs []tensor, padded image.Point, err error) {
	m, size := r.model, working.Size()
	for _, multiple := range multiples {
		roundUp := func(n int) int { return (n + multiple - 1) / multiple * multiple }
		next := image.Pt(cmp.Or(m.size.X, roundUp(size.X)), cmp.Or(m.size.Y, roundUp(size.Y)))
		if next == padded {
			continue
		}
		padded = next
		data := toTensor(working, m.layout, padded, m.Range())
		m.standard.apply(data, m.layout, padded)
		if outputs, err = r.runOne(tensor{m.layout.shape(padded), data}); err == nil {
			err = fits(outputs[0], padded)
		}
		if err == nil {
			break
		}
	}
	return outputs, padded, err
}

func errOutOfRegister(in, out image.Point) error {
	return fmt.Errorf("it turns %d×%d pixels into %d×%d, so its output cannot be laid over the scan", in.X, in.Y, out.X, out.Y)
}

// trialPicture is a ramp from black to white, of a size that the network takes.
func trialPicture(m *Model) *frame.Frame {
	ramp := image.NewGray(image.Rectangle{Max: m.WorkingSize(image.Pt(128, 96))})
	for i := range ramp.Pix {
		ramp.Pix[i] = uint8(i % ramp.Stride * 255 / max(ramp.Stride-1, 1))
	}
	return frame.New(ramp)
}
