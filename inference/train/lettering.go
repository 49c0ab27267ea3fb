package train

import (
	"errors"
	"fmt"
	"image"
	"io"
	"math/rand/v2"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"sonolens/inference"
	"sonolens/inference/synth/lettering"
	"sonolens/viewer/frame"
)

const (
	letteringNet = "lettering"
	// Text is local, so small squares teach as much as whole scans.
	letteringSide, letteringBatch = 96, 16
)

// letteringLogits keeps the picture's own resolution for one layer, since strokes are a pixel wide.
func letteringLogits[T any](l layers[T], planes T) T {
	x := batchUnit(l, letteringNet+"/strokes", l.fold(planes, 2), 16)
	x = l.relu(l.batchNormConv(letteringNet+"/letters", l.fold(x, 2), convSpec{channels: 32, kernel: 1, stride: 1}), 0)
	x = uNet(l, batchUnit[T], letteringNet, x, []level{{32, 0}, {48, 1}, {64, 1}})
	return l.affine(l.conv(letteringNet+"/head", x, pointwise(1)), 2, -2)
}

// NewLettering prepares a run that learns to find made-up words on scans that have none of their own.
func NewLettering(scans []*frame.Frame, fonts []lettering.Font, steps int, seed uint64, hardware Hardware) (*Trainer, error) {
	if len(scans) == 0 || len(fonts) == 0 || steps < 1 {
		return nil, errors.New("training needs scans, fonts and at least one step")
	}
	store, err := newStore(seed, hardware)
	if err != nil {
		return nil, err
	}
	examples := make([]Example, len(scans))
	for i, scan := range scans {
		examples[i] = Example{lesions: scan.Gray(frame.Luma)}
	}
	t := &Trainer{
		settings: Settings{Kind: UNet, Size: letteringSide, Batch: letteringBatch, LesionSteps: steps, Seed: seed},
		store:    store, data: fmt.Sprint(digest(examples), " in ", len(fonts), " fonts"),
	}
	learn := store.program(func(p *program, in []node) []node {
		c := clock{in[2], in[3]}
		p.step = c.step
		total, terms := t.settings.maskLoss(letteringLogits[node](graphLayers{p}, in[0]), in[1])
		p.minimize(total, muon(letteringNet), c, letteringNet)
		return terms
	})
	t.phases = []phase{{name: letteringNet, steps: steps, losses: t.settings.maskLosses(), step: func(step int, random *rand.Rand) ([]array, error) {
		planes, words := drawLettering(scans, fonts, random)
		return learn.run(planes, words, supervisedRate(step, steps), scalar(float64(step+1)))
	}}}
	return t, nil
}

// drawLettering makes a batch. A cell that is half in a word's box counts as wholly text: a miss is the worse error.
func drawLettering(scans []*frame.Frame, fonts []lettering.Font, random *rand.Rand) (planes, words array) {
	const cell, cells = inference.LetteringCell, letteringSide / inference.LetteringCell
	planes, words = newArray(letteringBatch, inference.LetteringChannels, letteringSide, letteringSide), newArray(letteringBatch, 1, cells, cells)
	for i := range letteringBatch {
		picture, boxes := lettering.Sample(scans, fonts, letteringSide, random)
		inference.LetteringPlanes(planes.item(i).Data, picture, image.Pt(letteringSide, letteringSide))
		shares := words.item(i).Data
		for run := range boxes.Runs() {
			for x := run.X0; x < run.X1; x++ {
				at := run.Y/cell*cells + x/cell
				shares[at] = min(shares[at]+2.0/(cell*cell), 1)
			}
		}
	}
	return planes, words
}

// ExportLettering writes the network of a run from NewLettering, as inference.FindLettering takes it.
func (t *Trainer) ExportLettering(w io.Writer) error {
	const irVersion, opset = 8, 17
	l := onnxLayers{store: t.store, graph: &onnx.GraphProto{Name: letteringNet}}
	input := value{"input", inference.LetteringChannels}
	letteringLogits(l, input)
	l.graph.Node[len(l.graph.Node)-1].Output[0] = "output"
	l.graph.Input = []*onnx.ValueInfoProto{describe(input, fixed(1), "")}
	l.graph.Output = []*onnx.ValueInfoProto{describe(value{"output", 1}, fixed(1), "logit_")}
	data, err := proto.Marshal(&onnx.ModelProto{
		IrVersion: irVersion, OpsetImport: []*onnx.OperatorSetIdProto{{Version: opset}}, ProducerName: "sonolens", Graph: l.graph,
	})
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}
