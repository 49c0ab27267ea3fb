package train

import (
	"bytes"
	"slices"
	"testing"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	ort "github.com/yalue/onnxruntime_go"
	"google.golang.org/protobuf/proto"

	"sonolens/inference"
)

func runONNX(model []byte, inputs ...array) array {
	names := []string{"input", inference.PromptsInput}[:len(inputs)]
	session := must(ort.NewDynamicAdvancedSessionWithONNXData(model, names, []string{"output"}, nil))
	var values []ort.Value
	for _, input := range inputs {
		value := must(ort.NewTensor(int64s(input.Dims), input.Data))
		defer func() { _ = value.Destroy() }()
		values = append(values, value)
	}
	outputs := []ort.Value{nil}
	must(0, session.Run(values, outputs))
	defer func() { _, _ = outputs[0].Destroy(), session.Destroy() }()
	result := array{Data: slices.Clone(outputs[0].(*ort.Tensor[float32]).GetData())}
	for _, size := range outputs[0].GetShape() {
		result.Dims = append(result.Dims, int(size))
	}
	return result
}

func exported(trainer *Trainer, direction Direction) []byte {
	var model bytes.Buffer
	must(0, trainer.Export(&model, direction, "A title"))
	return model.Bytes()
}

func translated(l layers[node], s Settings, scan node) node {
	picture, _ := toTissue(l, s, scan)
	return picture
}

func TestExportEqualsTheTrainedGraph(t *testing.T) {
	compact := tinySettings()
	compact.CycleSteps = 0
	trained := testTrainer(t, compact)
	finish(trained)
	compact.FullResolution = false
	released := testTrainer(t, compact)
	finish(released)
	paper := tinySettings()
	paper.Architecture, paper.Guided = ResNet, false
	antialiased := paper
	antialiased.Kind = CUT
	correcting := testTrainer(t, antialiased)
	correcting.settings.Architecture, correcting.settings.Grey = Residual, true

	for name, c := range map[string]struct {
		trainer   *Trainer
		direction Direction
		network   func(layers[node], Settings, node) node
		input     array
	}{
		"guided":           {trained, ToTissue, translated, noise(3, 1, 1, 48, 136)},
		"guided, of 0.1.0": {released, ToTissue, translated, noise(3, 1, 1, 64, 128)},
		"reverse":          {trained, ToScan, toScan[node], noise(4, 1, 3, 96, 64)},
		"CUT's resnet":     {testTrainer(t, antialiased), ToTissue, translated, noise(6, 1, 1, 32, 64)},
		"residual":         {correcting, ToTissue, translated, noise(7, 1, 1, 32, 64)},
		"resnet":           {testTrainer(t, paper), ToTissue, translated, noise(5, 1, 1, 32, 32)},
	} {
		want := must(c.trainer.store.program(func(p *program, in []node) []node {
			return []node{c.network(graphLayers{p}, c.trainer.settings, in[0])}
		}).run(c.input))[0]
		got := runONNX(exported(c.trainer, c.direction), c.input)
		if difference := largestDifference(got.Data, want.Data); !slices.Equal(got.Dims, want.Dims) || !(difference < 1e-3) {
			t.Errorf("%s: shapes %v and %v differ by %v", name, got.Dims, want.Dims, difference)
		}
	}
}

func TestExportTakesAnySizeAndDescribesItself(t *testing.T) {
	model := exported(testTrainer(t, tinySettings()), ToTissue)
	if got := runONNX(model, noise(1, 1, 1, 75, 33)).Dims; !slices.Equal(got, []int{1, 3, 75, 33}) {
		t.Errorf("output has shape %v", got)
	}
	var parsed onnx.ModelProto
	must(0, proto.Unmarshal(model, &parsed))
	var metadata []string
	for _, entry := range parsed.MetadataProps {
		metadata = append(metadata, entry.Key+"="+entry.Value)
	}
	if !slices.Equal(metadata, []string{"sonolens.range=-1,1", "sonolens.title=A title",
		`sonolens.networks={"architecture":"compact","guided":true,"full_resolution":true}`}) {
		t.Errorf("metadata is %v", metadata)
	}
	must(0, proto.Unmarshal(exported(testTrainer(t, tinySettings()), ToScan), &parsed))
	if !slices.ContainsFunc(parsed.Graph.Node, func(n *onnx.NodeProto) bool { return n.OpType == "InstanceNormalization" }) {
		t.Error("normalisation is not native")
	}
}
