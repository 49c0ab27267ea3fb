package inference

import (
	"bytes"
	"image"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	ort "github.com/yalue/onnxruntime_go"

	"sonolens/inference/onnxtest"
	"sonolens/viewer/frame"
)

const free = onnxtest.Free

func noise(size image.Point, seed uint64) *frame.Frame {
	random := rand.New(rand.NewPCG(seed, 1))
	img := image.NewRGBA(image.Rectangle{Max: size})
	for i := range img.Pix {
		if img.Pix[i] = uint8(random.IntN(256)); i%4 == 3 {
			img.Pix[i] = 255
		}
	}
	return frame.New(img)
}

func translated(t *testing.T, options Options, scan *frame.Frame) (*frame.Frame, Placement) {
	t.Helper()
	translator, err := OpenTranslator(options)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = translator.Close() }()
	picture, err := translator.Translate(scan)
	if err != nil {
		t.Fatal(err)
	}
	if picture.Size() != scan.Size() {
		t.Fatalf("%v became %v", scan.Size(), picture.Size())
	}
	return picture, translator.Placement()
}

func largestDifference(a, b *frame.Frame) (largest int) {
	other := b.RGBA().Pix
	for i, value := range a.RGBA().Pix {
		largest = max(largest, int(value)-int(other[i]), int(other[i])-int(value))
	}
	return largest
}

func TestForeignNetworksStayInRegisterAtAnySize(t *testing.T) {
	// Adding the input to a multiple of zero fails unless halving and doubling gives its size back, as in a U-Net.
	deep := onnxtest.New(1, 3, free, free)
	deep.Then("AveragePool", map[string][]int64{"kernel_shape": {32, 32}, "strides": {32, 32}}).
		Then("Resize", nil, "", deep.Weights([]float32{1, 1, 32, 32}, 4)).Then("Mul", nil, deep.Weights([]float32{0}, 1)).Then("Add", nil, "x")
	networks := map[string]string{
		"channels first": onnxtest.New(free, 3, free, free).Then("Identity", nil).Save(t),
		"channels last":  onnxtest.New(1, free, free, 3).Then("Identity", nil).Save(t),
		"U-shaped":       deep.Save(t),
	}
	for name, path := range networks {
		for seed, size := range []image.Point{{1, 1}, {37, 50}, {64, 32}, {101, 67}} {
			scan := noise(size, uint64(seed))
			if picture, _ := translated(t, Options{Model: path, Device: CPU}, scan); largestDifference(picture, scan) > 0 {
				t.Errorf("%s changed a %v image", name, size)
			}
		}
	}
}

func TestFixedSizeGreyNetworkAndItsRange(t *testing.T) {
	network := onnxtest.New(1, 1, 24, 16)
	path := network.Then("Mul", nil, network.Weights([]float32{0.5}, 1)).Save(t)
	scan := frame.New(&image.Gray{Pix: bytes.Repeat([]byte{200}, 50*30), Stride: 50, Rect: image.Rect(0, 0, 50, 30)})
	for values, want := range map[Range]int{{}: 164, {0, 1}: 100} {
		if picture, _ := translated(t, Options{Model: path, Range: values}, scan); picture.Values(image.Pt(49, 29))[0] != want {
			t.Errorf("with range %v, 200 became %v, want %d", values, picture.Values(image.Pt(49, 29)), want)
		}
	}
}

func TestBadModelsAreNamedInOneLine(t *testing.T) {
	text := filepath.Join(t.TempDir(), "notes.onnx")
	if err := os.WriteFile(text, []byte("not a network"), 0o666); err != nil {
		t.Fatal(err)
	}
	for want, path := range map[string]string{
		"no such file":                 "absent.onnx",
		"not a usable ONNX network":    text,
		"input has shape [1 10]":       onnxtest.New(1, 10).Then("Neg", nil).Save(t),
		"output has shape [1 192]":     onnxtest.New(1, 3, 8, 8).Then("Flatten", nil).Save(t),
		"cannot be laid over the scan": onnxtest.New(1, 3, free, free).Then("MaxPool", map[string][]int64{"kernel_shape": {3, 3}}).Save(t),
		"not numbers":                  onnxtest.New(1, 3, free, free).Then("Sqrt", nil).Save(t),
	} {
		translator, err := OpenTranslator(Options{Model: path})
		if err == nil {
			_, err = translator.Translate(noise(image.Pt(20, 20), 1))
			_ = translator.Close()
		}
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), filepath.Base(path)) || strings.Contains(err.Error(), "\n") {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func TestGoroutinesShareATranslator(t *testing.T) {
	translator, err := OpenTranslator(Options{Model: onnxtest.New(1, 3, free, free).Then("Identity", nil).Save(t), Lanes: 3})
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	for i := range 8 {
		running.Go(func() {
			scan := noise(image.Pt(20+i, 30), uint64(i))
			if picture, err := translator.Translate(scan); err != nil || largestDifference(picture, scan) > 0 {
				t.Errorf("goroutine %d got another picture, or %v", i, err)
			}
		})
	}
	running.Wait()
	_ = translator.Close()
	if _, err := translator.Translate(noise(image.Pt(4, 4), 0)); err == nil {
		t.Error("a closed translator ran")
	}
}

// inOwnProcess runs the test again with a variable that libraries read only once, and reports whether this is that run.
func inOwnProcess(t *testing.T, variables ...string) bool {
	t.Helper()
	if os.Getenv("SONOLENS_TEST_CHILD") != "" {
		return true
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(append(os.Environ(), "SONOLENS_TEST_CHILD=1"), variables...)
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	return false
}

func softwareVulkan(t *testing.T) string {
	t.Helper()
	driver := os.Getenv("SONOLENS_TEST_VULKAN")
	if driver == "" {
		t.Skip("set SONOLENS_TEST_VULKAN to a software Vulkan driver's ICD file: scripts/peers.sh vulkan prints one")
	}
	return driver
}

func TestWebGPUMatchesTheCPU(t *testing.T) {
	if !inOwnProcess(t, "VK_DRIVER_FILES="+softwareVulkan(t)) {
		return
	}
	random, resNet := rand.New(rand.NewPCG(1, 1)), onnxtest.New(1, 3, free, free)
	padded := map[string][]int64{"pads": {1, 1, 1, 1}}
	resNet.Then("Conv", padded, resNet.RandomWeights(random, 8, 3, 3, 3)).
		Then("InstanceNormalization", nil, resNet.RandomWeights(random, 8), resNet.RandomWeights(random, 8)).Then("Relu", nil).
		Then("Conv", padded, resNet.RandomWeights(random, 3, 8, 3, 3)).Then("Add", nil, "x").Then("Tanh", nil)
	scan := noise(image.Pt(61, 47), 2)
	for _, model := range append(Translators(), resNet.Save(t)) {
		onCPU, auto := translated(t, Options{Model: model, Device: Auto}, scan)
		if auto.Provider != "CPU" || !strings.Contains(auto.Why(), "is software") {
			t.Errorf("with a software driver, auto chose %+v", auto)
		}
		onGPU, gpu := translated(t, Options{Model: model, Device: GPU}, scan)
		if difference := largestDifference(onCPU, onGPU); gpu.Provider != "WebGPU" || difference > 1 {
			t.Errorf("%s on %s differs from the CPU by %d of 255", model, gpu.Provider, difference)
		}
	}
}

func TestWebGPUDoesNotSlipOntoTheSoftwareDriverBesideAGPU(t *testing.T) {
	if !inOwnProcess(t, "VK_DRIVER_FILES="+softwareVulkan(t)) {
		return
	}
	// No driver serves this card, as if it were too old for WebGPU.
	adapters := append(VulkanAdapters(), Adapter{Name: "old card"})
	webGPU := gpuBackend{name: "WebGPU", enable: func(options *ort.SessionOptions, _ *Model) error { return enableWebGPU(options, adapters, false) }}
	r := placed(t, Options{Model: onnxtest.Negative(t)}, provider{webGPU.name, func(m *Model) (session, error) { return webGPU.load(m, 1) }}, cpuProvider(1))
	if placement := r.Placement(); placement.OnGPU() || !strings.Contains(placement.Why(), "adapter") {
		t.Errorf("auto chose %+v", placement)
	}
}

func TestWithoutAGPUAutoFallsBackAndGPUFails(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux can the test hide the GPU")
	}
	if !inOwnProcess(t, "VK_DRIVER_FILES="+filepath.Join(t.TempDir(), "none.json"), "CUDA_VISIBLE_DEVICES=") {
		return
	}
	model := onnxtest.Negative(t)
	if _, placement := translated(t, Options{Model: model}, noise(image.Pt(8, 8), 0)); placement.Provider != "CPU" || !strings.Contains(placement.Why(), "WebGPU: no Vulkan device") {
		t.Errorf("auto chose %+v", placement)
	}
	if _, err := OpenTranslator(Options{Model: model, Device: GPU}); err == nil || !strings.Contains(err.Error(), "no Vulkan device") {
		t.Errorf("error = %v", err)
	}
}

func TestMissingRuntimeSaysHowToGetIt(t *testing.T) {
	if !inOwnProcess(t, LibraryVariable+"="+filepath.Join(t.TempDir(), "absent.so")) {
		return
	}
	if _, err := OpenTranslator(Options{}); err == nil || !strings.Contains(err.Error(), "ONNX Runtime is missing: "+LibraryVariable) {
		t.Errorf("error = %v", err)
	}
}

func TestBuiltInTranslatorTakesASliverOfAScan(t *testing.T) {
	translator, err := OpenTranslator(Options{Device: CPU})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = translator.Close() }()
	for _, size := range []image.Point{{1, 1}, {3, 301}, {2000, 5}} {
		if picture, err := translator.Translate(frame.New(image.NewGray(image.Rectangle{Max: size}))); err != nil || picture.Size() != size {
			t.Errorf("%v: %v", size, err)
		}
	}
}
