package optimize

import (
	"context"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/compute/dtypes/float16"

	"sonolens/inference"
	"sonolens/inference/onnxtest"
	"sonolens/viewer/frame"
)

// maker builds generators with seeded weights.
type maker struct {
	*onnxtest.Network
	random   *rand.Rand
	channels int64
}

func newMaker(seed uint64) *maker {
	return &maker{onnxtest.New(1, 1, onnxtest.Free, onnxtest.Free), rand.New(rand.NewPCG(seed, 1)), 1}
}

func (m *maker) normal(spread float64, shape ...int64) string {
	count := int64(1)
	for _, length := range shape {
		count *= length
	}
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(spread * m.random.NormFloat64())
	}
	return m.Weights(values, shape...)
}

// conv keeps the picture's size but for the stride, and pads in one of the ways that exporters do.
func (m *maker) conv(channels, height, width, stride int64) *maker {
	top, left := m.random.Int64N(height), m.random.Int64N(width)
	pads := []int64{top, left, height - 1 - top, width - 1 - left}
	if mode := []string{"", "reflect", "edge", "constant"}[m.random.IntN(4)]; mode != "" {
		all := []int64{0, 0, pads[0], pads[1], 0, 0, pads[2], pads[3]}
		if pads = []int64{0, 0, 0, 0}; m.Opset < leastOpset {
			m.Then("Pad", map[string][]int64{"pads": all}).Mode(mode)
		} else {
			m.Then("Pad", nil, m.Ints(all...)).Mode(mode)
		}
	}
	inputs := []string{m.normal(0.7/math.Sqrt(float64(m.channels*height*width)), channels, m.channels, height, width)}
	if m.random.IntN(3) > 0 {
		inputs = append(inputs, m.normal(0.2, channels))
	}
	m.Then("Conv", map[string][]int64{"pads": pads, "strides": {stride, stride}}, inputs...)
	m.channels = channels
	return m
}

// activate may normalise first, with or without a shift.
func (m *maker) activate() *maker {
	if kind := m.random.IntN(3); kind > 0 {
		m.Then("InstanceNormalization", nil, m.normal(1, m.channels), m.normal(0.3*float64(kind-1), m.channels))
	}
	m.Then([]string{"Relu", "LeakyRelu"}[m.random.IntN(2)], nil)
	return m
}

// resNet has every kind of layer that is rewritten.
func resNet(seed uint64, opset int64) *maker {
	m := newMaker(seed)
	m.Opset = opset
	skip := m.conv(16, 5, 5, 1).activate().conv(64, 3, 4, 2).activate().Output()
	m.conv(72, 3, 3, 1).activate().conv(64, 3, 3, 1).Then("Add", nil, skip)
	m.Then("ConvTranspose", map[string][]int64{"strides": {2, 2}}, m.normal(0.1, 64, 16, 2, 2))
	m.channels = 16
	m.activate().conv(3, 5, 7, 1).Then("Tanh", nil)
	return m
}

// scans are noise with levels from low up to high.
func scans(seed uint64, low, high int, sizes ...image.Point) (all []*frame.Frame) {
	random := rand.New(rand.NewPCG(seed, 2))
	for _, size := range sizes {
		gray := image.NewGray(image.Rectangle{Max: size})
		for i := range gray.Pix {
			gray.Pix[i] = uint8(low + random.IntN(high-low+1))
		}
		all = append(all, frame.New(gray))
	}
	return all
}

// request checks at other sizes than it calibrates at, some of which leave Winograd's last tiles half empty.
func request(path string, precision inference.Precision) Request {
	return Request{
		Model: inference.Options{Model: path, Device: inference.CPU}, Precision: precision,
		Calibration: scans(1, 0, 255, image.Pt(32, 36), image.Pt(40, 32)), Check: scans(2, 0, 255, image.Pt(44, 20), image.Pt(24, 28)),
	}
}

func operators(t *testing.T, content []byte) map[string]int {
	t.Helper()
	s, err := readSource(content)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, node := range s.model.Graph.Node {
		counts[node.OpType]++
	}
	return counts
}

func TestRewritesDrawTheSamePictures(t *testing.T) {
	for seed := range uint64(8) {
		path := resNet(seed, []int64{9, 11, 17, 20}[seed%4]).Save(t)
		for precision, least := range map[inference.Precision]float64{inference.Float32: 70, inference.Float16: 50, inference.Int8: LeastPSNR} {
			result, err := Run(t.Context(), request(path, precision))
			if err != nil || result.Precision != precision || result.WorstPSNR < least {
				t.Errorf("seed %d in %s: %v\n%v", seed, precision, err, result)
				continue
			}
			used := operators(t, result.Content)
			if winograd := used["MatMul"] / 6; used["DynamicQuantizeLinear"] != result.Int8 || precision == inference.Float32 && winograd != 2 {
				t.Errorf("seed %d in %s has %d int8 layers and %v", seed, precision, result.Int8, used)
			}
		}
	}
}

func TestTransposedConvolutionsInInt8(t *testing.T) {
	for _, c := range []struct{ kernel, before, after, added, int8 int64 }{
		{2, 0, 0, 0, 1}, {3, 1, 1, 1, 1}, {3, 0, 1, 0, 1}, {3, 1, 0, 0, 1}, {4, 1, 1, 0, 1}, {4, 2, 0, 0, 1}, {5, 2, 2, 1, 1}, {6, 0, 4, 0, 1},
		{3, 2, 0, 1, 0}, // this one would read beyond its input's margin
	} {
		m := newMaker(1).conv(16, 2, 2, 2).activate()
		m.Then("ConvTranspose", map[string][]int64{
			"strides": {2, 2}, "pads": {c.before, 1, c.after, 1}, "output_padding": {c.added, 1},
		}, m.normal(0.05, 16, 24, c.kernel, 3), m.normal(0.1, 24))
		m.channels = 24
		result, err := Run(t.Context(), request(m.conv(1, 1, 1, 1).Then("Tanh", nil).Save(t), inference.Int8))
		if int64(result.Int8) != c.int8 || c.int8 > 0 && (err != nil || result.WorstPSNR < 40) {
			t.Errorf("%+v: %v\n%v", c, err, result)
		}
	}
}

func TestInt8SumsDoNotClip(t *testing.T) {
	m := newMaker(1)
	same := func(value float32, shape ...int64) string {
		return m.Weights(slices.Repeat([]float32{value}, int(shape[0]*shape[1]*shape[2]*shape[3])), shape...)
	}
	m.Then("Conv", nil, same(1, 16, 1, 1, 1)).Then("Conv", map[string][]int64{"pads": {1, 1, 1, 1}}, same(1./200, 16, 16, 3, 3)).Then("Conv", nil, same(1./16, 1, 16, 1, 1))
	r := request(m.Save(t), inference.Int8)
	r.Check = scans(1, 255, 255, image.Pt(8, 8))
	if result, err := Run(t.Context(), r); err != nil || result.Int8 != 1 || result.LargestDifference > 1 {
		t.Errorf("%v\n%v", err, result)
	}
}

// sensitive has a layer whose input rides on a value a thousand times as large, which a byte cannot resolve.
func sensitive(withRobust bool) *maker {
	m := newMaker(1)
	m.conv(16, 3, 3, 1).Then("Add", nil, m.Weights([]float32{1000}, 1)).Then("Pad", nil, m.Ints(0, 0, 1, 1, 0, 0, 1, 1)).Mode("edge").
		Then("Conv", nil, m.normal(0.1, 16, 16, 3, 3)).Then("InstanceNormalization", nil, m.normal(1, 16), m.normal(0, 16))
	if withRobust {
		m.conv(16, 3, 3, 1).conv(16, 3, 3, 1)
	}
	m.conv(1, 3, 3, 1).Then("Tanh", nil)
	return m
}

func TestSensitiveLayersStayInFloat(t *testing.T) {
	if result, err := Run(t.Context(), request(sensitive(true).Save(t), inference.Int8)); err != nil || result.Int8 != 2 || result.WorstPSNR < LeastPSNR {
		t.Errorf("%v\n%v", err, result)
	}
	if result, err := Run(t.Context(), request(sensitive(false).Save(t), inference.Int8)); err == nil || result.Content != nil {
		t.Errorf("it gave %v", result)
	}
}

func TestScansBeyondTheCalibrationAreNotClipped(t *testing.T) {
	r := request(newMaker(2).conv(16, 3, 3, 1).conv(16, 3, 3, 1).conv(1, 3, 3, 1).Save(t), inference.Int8)
	r.Calibration = scans(1, 126, 129, image.Pt(16, 16))
	if result, err := Run(t.Context(), r); err != nil || result.Int8 != 1 || result.WorstPSNR < 40 {
		t.Errorf("%v\n%v", err, result)
	}
}

func TestARewriteThatFailsOnTheCheckedScansIsRefused(t *testing.T) {
	m := newMaker(2)
	m.conv(16, 1, 1, 1).Then("Pad", nil, m.Ints(0, 0, 1, 1, 0, 0, 1, 1)).Mode("edge").
		Then("Conv", nil, m.normal(0.1, 16, 16, 3, 3)).Then("InstanceNormalization", nil, m.normal(1, 16), m.normal(0, 16))
	r := request(m.conv(1, 3, 3, 1).Save(t), inference.Int8)
	r.Check = scans(1, 251, 255, image.Pt(16, 16)) // normalisation stretches their faint detail, and its rounding with it
	if _, err := Run(t.Context(), r); err == nil || !strings.Contains(err.Error(), "under 35 dB") {
		t.Errorf("error = %v", err)
	}
	r.Precision, r.Check = "", slices.Repeat(r.Check, leastChecks)
	if result, err := Run(t.Context(), r); err != nil || result.Precision == inference.Int8 || result.WorstPSNR < 70 {
		t.Errorf("%v\n%v", err, result)
	}
}

func TestAResultRecordsItsRangeAndKeepsOffGPUs(t *testing.T) {
	r := request(resNet(1, 17).Save(t), inference.Int8)
	r.Model.Range = inference.Range{Low: 0, High: 1}
	result, err := Run(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	translator, err := inference.OpenContent(result.Content, inference.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = translator.Close() }()
	if placement := translator.Placement(); translator.Model().Range() != r.Model.Range || placement.OnGPU() || !strings.Contains(placement.Why(), "int8") {
		t.Errorf("range %v on %+v", translator.Model().Range(), placement)
	}
}

func TestARewriteKeepsTheDoubtAndTheNovelty(t *testing.T) {
	r := request(inference.DefaultModel, inference.Float32)
	result, err := Run(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	translator, err := inference.OpenContent(result.Content, r.Model)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = translator.Close() }()
	if _, signs, err := translator.Draw(r.Check[0]); err != nil || signs.Doubt == nil || signs.Novelty == nil || *signs.Novelty <= 1 {
		t.Errorf("noise gave the signs %+v and the error %v", signs, err)
	}
}

func TestAFloat16NetworkIsWidenedForTheCPU(t *testing.T) {
	m := newMaker(1)
	m.Element = onnx.TensorProto_FLOAT16
	m.Then("Conv", nil, m.Constant(&onnx.TensorProto{DataType: int32(m.Element), Dims: []int64{3, 1, 1, 1}, RawData: rawBytes(float16.FromFloat32s(1, 0.5, -0.25))}))
	if result, err := Run(t.Context(), request(m.Save(t), inference.Float32)); err != nil || result.LargestDifference > 1 {
		t.Errorf("%v\n%v", err, result)
	}
}

func TestFloat16OnWebGPU(t *testing.T) {
	driver := os.Getenv("SONOLENS_TEST_VULKAN")
	if driver == "" {
		t.Skip("SONOLENS_TEST_VULKAN does not name a software Vulkan driver")
	}
	t.Setenv("VK_DRIVER_FILES", driver) // no other test here has loaded Vulkan
	m := newMaker(3)
	r := request(m.conv(8, 3, 3, 1).activate().conv(8, 3, 3, 1).activate().conv(3, 3, 3, 1).Then("Tanh", nil).Save(t), inference.Float16)
	r.Model.Device = inference.GPU
	if result, err := Run(t.Context(), r); err != nil || result.Provider != "WebGPU" || result.WorstPSNR < 45 {
		t.Errorf("%v\n%v", err, result)
	}
}

func TestAnUnchangedNetworkIsNeverCalledFaster(t *testing.T) {
	result, err := Run(t.Context(), request(onnxtest.Negative(t), ""))
	if err != nil || result.Speedup != 1 || !strings.Contains(result.String(), "unchanged") {
		t.Errorf("%v\n%v", err, result)
	}
}

func TestRunCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := request(resNet(1, 17).Save(t), "")
	r.Progress = func(done, _ int) {
		if done == 1 {
			cancel()
		}
	}
	if _, err := Run(ctx, r); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}

func TestPSNRByItsDefinition(t *testing.T) {
	size := image.Pt(5, 3)
	f := Compare(scans(1, 10, 10, size, size), append(scans(1, 15, 15, size), scans(1, 10, 10, size)...))
	if want := 20 * math.Log10(255./5); math.Abs(f.WorstPSNR-want) > 1e-9 || math.Abs(f.MeanPSNR-(want+equalPSNR)/2) > 1e-9 || f.LargestDifference != 5 {
		t.Errorf("%+v", f)
	}
}
