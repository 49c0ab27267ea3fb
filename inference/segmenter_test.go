package inference

import (
	"image"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	onnx "github.com/gomlx/compute-onnx/support/protos"

	"sonolens/inference/onnxtest"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// toned is a grey scan with two dark boxes and a bright one, and its masks by class.
func toned(size image.Point) (*frame.Frame, map[int]*mask.Mask) {
	box := func(x0, y0, x1, y1 int) *mask.Mask {
		m := mask.New(size.X, size.Y)
		m.Rectangle(image.Rect(x0*size.X/10, y0*size.Y/10, x1*size.X/10, y1*size.Y/10), true)
		return m
	}
	classes := map[int]*mask.Mask{1: box(1, 1, 4, 4).Union(box(1, 6, 3, 9)), 2: box(6, 5, 10, 10)}
	gray := image.NewGray(image.Rectangle{Max: size})
	for i := range gray.Pix {
		switch x, y := i%size.X, i/size.X; {
		case classes[2].At(x, y):
			gray.Pix[i] = 255
		case !classes[1].At(x, y):
			gray.Pix[i] = 128
		}
	}
	return frame.New(gray), classes
}

func stating(t *testing.T, path string, metadata map[string]string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err == nil {
		content, err = WithMetadata(content, metadata)
	}
	if path = filepath.Join(t.TempDir(), "stated.onnx"); err == nil {
		err = os.WriteFile(path, content, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func opened(t *testing.T, path string) *Assistant {
	t.Helper()
	assistant, err := OpenAssistant(Options{Model: path, Device: CPU})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = assistant.Close() })
	return assistant
}

func dice(a, b *mask.Mask) float64 {
	if a == nil || b == nil {
		return 0
	}
	return 2 * float64(a.Clone().Intersect(b).Area()) / float64(a.Area()+b.Area())
}

func TestEveryFormOfASegmenterGivesTheSameMasks(t *testing.T) {
	grey := func() *onnxtest.Network { return onnxtest.New(free, 1, free, free) }
	foreground := func(n *onnxtest.Network) *onnxtest.Network {
		return n.Tones().Then("Slice", nil, n.Ints(1), n.Ints(3), n.Ints(1))
	}
	scaled := func(n *onnxtest.Network, times, plus float32) *onnxtest.Network {
		return n.Then("Mul", nil, n.Weights([]float32{times}, 1)).Then("Add", nil, n.Weights([]float32{plus}, 1))
	}
	labelMap, bytes := grey().Tones().Then("ArgMax", nil).Int("axis", 1).Int("keepdims", 0), grey()
	labelMap.Result, bytes.Element, bytes.Result = onnx.TensorProto_INT64, onnx.TensorProto_UINT8, onnx.TensorProto_FLOAT
	bytes.Then("Cast", nil).Int("to", int64(onnx.TensorProto_FLOAT))
	const two = `[{"id":1,"name":"dark"},{"id":2,"name":"bright"}]`
	for name, path := range map[string]string{
		"logits":        grey().Tones().Save(t),
		"softmax":       grey().Tones().Then("Softmax", nil).Int("axis", 1).Save(t),
		"log softmax":   grey().Tones().Then("LogSoftmax", nil).Int("axis", 1).Save(t),
		"label map":     labelMap.Save(t),
		"sigmoids":      foreground(grey()).Then("Sigmoid", nil).Save(t),
		"named logits":  stating(t, foreground(grey()).Save(t), map[string]string{LabelsKey: two}),
		"fixed":         onnxtest.New(4, 1, 160, 200).Tones().Save(t),
		"stated size":   stating(t, grey().Tones().Save(t), map[string]string{SizeKey: "160x120"}),
		"half the size": grey().Then("AveragePool", map[string][]int64{"kernel_shape": {2, 2}, "strides": {2, 2}}).Tones().Save(t),
		"bytes":         scaled(bytes, 1.0/255, 0).Tones().Save(t),
		"from -1 to 1":  stating(t, scaled(grey(), 0.5, 0.5).Tones().Save(t), map[string]string{RangeKey: "-1,1"}),
		"standardised":  stating(t, scaled(grey(), 0.1, 0.4).Tones().Save(t), map[string]string{MeanKey: "0.4", DeviationKey: "0.1"}),
		"by its own":    stating(t, scaled(grey(), 0.29, 0.52).Tones().Save(t), map[string]string{MeanKey: OwnMean}),
		"channels last": onnxtest.New(1, free, free, 1).Then("Transpose", map[string][]int64{"perm": {0, 3, 1, 2}}).Tones().
			Then("Transpose", map[string][]int64{"perm": {0, 2, 3, 1}}).Save(t),
	} {
		assistant := opened(t, path)
		for _, size := range []image.Point{{301, 173}, {150, 230}} {
			scan, want := toned(size)
			got, err := assistant.Find(scan, Prompt{})
			if err != nil || len(got.Masks) != 2 || min(dice(got.Masks[1], want[1]), dice(got.Masks[2], want[2])) < 0.97 {
				t.Errorf("%s at %v: %d classes, with Dice %.2f and %.2f: %v", name, size, len(got.Masks), dice(got.Masks[1], want[1]), dice(got.Masks[2], want[2]), err)
			} else if (got.Certainty == nil) != (name == "label map") || got.Certainty != nil && *got.Certainty < 0.9 {
				t.Errorf("%s: the certainty is wrong", name)
			}
		}
		if model := assistant.Model(); model.Kind != Segments || !model.SeveralClasses() {
			t.Errorf("%s is a %s, of one class or several", name, model.Kind)
		}
	}
}

func TestCertaintyFallsWithTheLogits(t *testing.T) {
	scan, want := toned(image.Pt(64, 64))
	last := 1.0
	for _, steepness := range []float32{40, 10, 3} {
		n := onnxtest.New(1, 1, free, free)
		n.Then("Conv", nil, n.Weights([]float32{-steepness}, 1, 1, 1, 1), n.Weights([]float32{steepness / 4}, 1))
		got, err := opened(t, stating(t, n.Save(t), map[string]string{LabelsKey: `[{"id":7,"name":"dark"}]`})).Find(scan, Prompt{})
		if err != nil || dice(got.Masks[7], want[1]) != 1 || *got.Certainty >= last || *got.Certainty <= 0 {
			t.Fatalf("with steepness %g: %v, %v", steepness, got, err)
		}
		last = *got.Certainty
	}
	cyst, _ := cysts(image.Pt(300, 200))
	if got, err := builtInAssistant(t).Find(cyst, Prompt{}); err != nil || *got.Certainty < 0.5 || *got.Certainty > 1 {
		t.Errorf("the built-in assistant's is %v: %v", *got.Certainty, err)
	}
}

func TestAClickChoosesAmongASegmentersFinds(t *testing.T) {
	size := image.Pt(100, 100)
	scan, want := toned(size)
	assistant := opened(t, onnxtest.New(1, 1, free, free).Tones().Save(t))
	upper := want[1].Largest()
	for name, c := range map[string]struct {
		prompt Prompt
		want   map[int]*mask.Mask
	}{
		"a click":     {Prompt{Positive: []image.Point{{20, 20}}}, map[int]*mask.Mask{1: upper}},
		"two classes": {Prompt{Positive: []image.Point{{20, 20}, {80, 80}}}, map[int]*mask.Mask{1: upper, 2: want[2]}},
		"a box":       {Prompt{Box: image.Rect(25, 45, 100, 100)}, map[int]*mask.Mask{2: want[2]}},
		"a rejection": {Prompt{Negative: []image.Point{{20, 70}}}, map[int]*mask.Mask{1: upper, 2: want[2]}},
	} {
		if got, err := assistant.Find(scan, c.prompt); err != nil || !maps.EqualFunc(got.Masks, c.want, (*mask.Mask).Equal) {
			t.Errorf("%s: got labels %v, %v", name, slices.Sorted(maps.Keys(got.Masks)), err)
		}
	}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		var clicks []image.Point
		for _, i := range random.Perm(size.X * size.Y)[:4] {
			clicks = append(clicks, image.Pt(i%size.X, i/size.X))
		}
		prompt := Prompt{Positive: clicks[:1+seed%3], Negative: clicks[1+seed%3:]}
		got, err := assistant.Find(scan, prompt)
		union, area := got.Union(size), 0
		for _, m := range got.Masks {
			area += m.Area()
		}
		if err != nil || area != union.Area() || !marked(size, prompt.Positive).Subtract(union).Empty() || !marked(size, prompt.Negative).Intersect(union).Empty() {
			t.Fatalf("seed %d: labels overlap, or a click was ignored: %v", seed, err)
		}
	}
}

func TestASegmenterIsNeverCalledATranslator(t *testing.T) {
	grey := func() *onnxtest.Network { return onnxtest.New(1, 1, free, free) }
	two := grey()
	two.Tones().Then("Slice", nil, two.Ints(0), two.Ints(2), two.Ints(1))
	for _, c := range []struct {
		path    string
		kind    Kind
		refusal string
	}{
		{two.Save(t), Segments, "it is a segmenter"},
		{grey().Tones().Then("Softmax", nil).Int("axis", 1).Save(t), Segments, "it is a segmenter"},
		{stating(t, grey().Tones().Save(t), map[string]string{KindKey: "segmenter", TitleKey: "ours"}), Segments, "it is a segmenter"},
		{grey().Tones().Save(t), Unstated, "does not say what it is"},
		{grey().Then("Sigmoid", nil).Save(t), Unstated, "does not say what it is"},
	} {
		if model, err := Describe(c.path); err != nil || model.Kind != c.kind {
			t.Errorf("got a %s, want a %s: %v", model.Kind, c.kind, err)
		}
		translator, err := OpenTranslator(Options{Model: c.path, Device: CPU})
		if err == nil {
			_, err = translator.Translate(noise(image.Pt(20, 20), 1))
			_ = translator.Close()
		}
		if err == nil || !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("got %v, want %q", err, c.refusal)
		}
	}
}

func TestWrongStatementsNameTheirCause(t *testing.T) {
	path := onnxtest.New(1, 1, 32, 32).Tones().Then("Softmax", nil).Int("axis", 1).Save(t)
	for want, metadata := range map[string]map[string]string{
		"1 labels for 3 channels":   {LabelsKey: `[{"id":1,"name":"a"}]`},
		"the name of another":       {LabelsKey: `[{"id":1,"name":"a"},{"id":2,"name":"A"}]`},
		"go together":               {MeanKey: "0.5"},
		"state the range too":       {MeanKey: "120", DeviationKey: "58"},
		"has 3 numbers":             {MeanKey: "0.4,0.4,0.4", DeviationKey: "0.2"},
		"is not above 0":            {MeanKey: "0.4", DeviationKey: "0"},
		"fixed at 32,32":            {SizeKey: "64"},
		"it is a segmenter":         {KindKey: "translator"},
		"only a translator has an ": {OutputRangeKey: "0,255"},
	} {
		if _, _, err := Restate(Options{Model: path}, metadata); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
