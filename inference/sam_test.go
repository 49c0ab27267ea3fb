package inference

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"sonolens/inference/onnxtest"
)

// rewrite saves a test network at path, with its input and output renamed and further ones, which it ignores or gives as constants.
func rewrite(t *testing.T, n *onnxtest.Network, path, input, output string, unused []string, constants map[string]string) {
	t.Helper()
	network := &onnx.ModelProto{}
	content, err := os.ReadFile(n.Then("Identity", nil).Save(t))
	if err != nil || proto.Unmarshal(content, network) != nil {
		t.Fatal(err)
	}
	graph := network.Graph
	anyShape := func(name string) *onnx.ValueInfoProto {
		return &onnx.ValueInfoProto{Name: name, Type: proto.CloneOf(graph.Output[0].Type)}
	}
	for _, name := range unused {
		graph.Input = append(graph.Input, anyShape(name))
	}
	graph.Input[0].Name, graph.Node[0].Input[0] = input, input
	graph.Output[0].Name, graph.Node[len(graph.Node)-1].Output[0] = output, output
	for name, constant := range constants {
		graph.Node = append(graph.Node, &onnx.NodeProto{OpType: "Identity", Input: []string{constant}, Output: []string{name}})
		graph.Output = append(graph.Output, anyShape(name))
	}
	graph.Output[0].Type.GetTensorType().Shape = &onnx.TensorShapeProto{Dim: slices.Repeat([]*onnx.TensorShapeProto_Dimension{{}}, 4)}
	if content, err = proto.Marshal(network); err == nil {
		err = os.WriteFile(path, content, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// countingSession counts the runs of another.
type countingSession struct {
	session
	runs int
}

func (c *countingSession) run(inputs []tensor) ([]tensor, error) {
	c.runs++
	return c.session.run(inputs)
}

// The stand-in's embedding is the picture itself, and its masks are what is dark and, rated higher, what is bright.
func TestASAMOfEitherExportIsInRegisterAndEmbedsOnce(t *testing.T) {
	for _, export := range []struct {
		encoder, decoder, masks, ratings string
		prompts                          []string
	}{
		{"vision_encoder_q.onnx", "prompt_encoder_mask_decoder_q.onnx", "pred_masks", "iou_scores", []string{"input_points", "input_labels"}},
		{"b.encoder.onnx", "b.decoder.onnx", "low_res_masks", "iou_predictions", []string{"point_coords", "point_labels", "mask_input", "has_mask_input", "orig_im_size"}},
	} {
		folder := t.TempDir()
		encoder, decoder := filepath.Join(folder, export.encoder), filepath.Join(folder, export.decoder)
		rewrite(t, onnxtest.New(1, 3, 512, 512).Then("AveragePool", map[string][]int64{"kernel_shape": {2, 2}, "strides": {2, 2}}), encoder, "pixels", "image_embeddings", nil, nil)
		if _, err := OpenAssistant(Options{Model: encoder, Device: CPU}); err == nil || !strings.Contains(err.Error(), "no decoder") {
			t.Errorf("without a decoder: %v", err)
		}
		n := onnxtest.New(1, 3, 256, 256)
		n.Then("Conv", nil, n.Weights([]float32{-1, 0, 0, 1, 0, 0}, 2, 3, 1, 1), n.Weights([]float32{-1, -1.15}, 2))
		rewrite(t, n, decoder, "image_embeddings", export.masks, export.prompts, map[string]string{export.ratings: n.Weights([]float32{0.2, 0.9}, 1, 2)})
		if _, err := OpenAssistant(Options{Model: decoder, Device: CPU}); err == nil || !strings.Contains(err.Error(), "name the encoder") {
			t.Errorf("given the decoder: %v", err)
		}
		sam := opened(t, encoder)
		counted := &countingSession{session: sam.session}
		sam.session = counted
		for _, size := range []image.Point{{300, 170}, {140, 260}} {
			scan, want := toned(size)
			for _, prompt := range []Prompt{{Positive: []image.Point{size.Mul(8).Div(10)}}, {Box: want[2].Bounds().Inset(-9)}} {
				if got, err := sam.Predict(scan, prompt); err != nil || dice(got, want[2]) < 0.98 {
					t.Errorf("%s at %v: Dice %.2f, %v", export.decoder, size, dice(got, want[2]), err)
				}
			}
			if _, err := sam.Predict(scan, Prompt{}); err == nil {
				t.Error("it answered without a prompt")
			}
		}
		if counted.runs != 2 {
			t.Errorf("two scans were embedded %d times", counted.runs)
		}
	}
}

func TestASAMsPromptIsScaledWithTheScan(t *testing.T) {
	encoder, click := &Model{size: image.Pt(samSide, samSide)}, []image.Point{{100, 50}}
	for _, c := range []struct {
		inputs         []string
		prompt         Prompt
		places, labels []float32
	}{
		{[]string{"point_coords", "point_labels"}, Prompt{Positive: click}, []float32{200, 100, 0, 0}, []float32{1, -1}},
		{[]string{"point_coords", "point_labels"}, Prompt{Negative: click, Box: image.Rect(1, 2, 3, 4)}, []float32{200, 100, 2, 4, 6, 8}, []float32{0, 2, 3}},
		{[]string{"input_points", "input_labels" + castSuffix}, Prompt{Box: image.Rect(0, 0, 20, 10)}, []float32{20, 10}, []float32{1}},
	} {
		got, err := (&Model{inputs: c.inputs}).decoderInputs(encoder, make([]tensor, 1), c.prompt, image.Pt(512, 300))
		if err != nil || !slices.Equal(got[0].data, c.places) || !slices.Equal(got[1].data, c.labels) {
			t.Errorf("%v gave %v, %v", c.prompt, got, err)
		}
	}
}
