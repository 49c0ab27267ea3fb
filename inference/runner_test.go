package inference

import (
	"errors"
	"image"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sonolens/inference/onnxtest"
)

var errOutOfMemory = errors.New("out of memory")

// fakeGPU runs on the CPU until it has done so many runs, and then fails. With -1 it fails to load.
type fakeGPU struct {
	session
	runs   int64
	done   atomic.Int64
	closed atomic.Int64
}

func (g *fakeGPU) provider(name string) provider {
	return provider{name, func(m *Model) (loaded session, err error) {
		if g.runs < 0 {
			return nil, errOutOfMemory
		}
		g.session, err = cpuProvider(1).load(m)
		return g, err
	}}
}

func (g *fakeGPU) run(inputs []tensor) ([]tensor, error) {
	if g.done.Add(1) > g.runs {
		return nil, errOutOfMemory
	}
	return g.session.run(inputs)
}

func (g *fakeGPU) close() error {
	g.closed.Add(1)
	return g.session.close()
}

func placed(t *testing.T, options Options, providers ...provider) *runner {
	t.Helper()
	model, err := loadModel(options, nil)
	if err != nil {
		t.Fatal(err)
	}
	r, err := place(model, options.Model, providers)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func TestATranslatorSurvivesGPUsThatFailAtLoadOrMidRun(t *testing.T) {
	options, failing := Options{Model: onnxtest.New(1, 3, free, free).Then("Identity", nil).Save(t)}, &fakeGPU{runs: 5}
	translator := Translator{placed(t, options, (&fakeGPU{runs: -1}).provider("first"), failing.provider("second"), cpuProvider(2))}
	if got := translator.Placement().Provider; got != "second" {
		t.Fatalf("it starts on %s", got)
	}
	var running sync.WaitGroup
	for i := range 16 {
		running.Go(func() {
			scan := noise(image.Pt(20, 24), uint64(i))
			if picture, err := translator.Translate(scan); err != nil || largestDifference(picture, scan) > 0 {
				t.Errorf("goroutine %d got another picture, or %v", i, err)
			}
		})
	}
	running.Wait()
	placement := translator.Placement()
	if placement.OnGPU() || placement.Why() != "first: out of memory; second: out of memory" || failing.closed.Load() != 1 {
		t.Errorf("it ends on %+v, with the GPU freed %d times", placement, failing.closed.Load())
	}
}

func TestAnAssistantSurvivesAGPUThatFailsBetweenItsLooks(t *testing.T) {
	options, scan := Options{Model: DefaultAssistant}, noise(image.Pt(12, 12), 1).Resize(image.Pt(96, 96))
	prompt := Prompt{Positive: []image.Point{{40, 40}}}
	want, wantErr := (&Assistant{runner: placed(t, options, cpuProvider(1))}).Predict(scan, prompt)
	assistant := Assistant{runner: placed(t, options, (&fakeGPU{runs: 1}).provider("GPU"), cpuProvider(1))}
	got, err := assistant.Predict(scan, prompt)
	if err != nil || wantErr != nil || !slices.Equal(got.Words, want.Words) || assistant.Placement().OnGPU() {
		t.Errorf("on %+v the mask differs, or %v, %v", assistant.Placement(), err, wantErr)
	}
}

func TestWithoutTheCPUAFailingGPUIsAnErrorForThatPictureAlone(t *testing.T) {
	gpu := &fakeGPU{}
	translator := Translator{placed(t, Options{Model: onnxtest.Negative(t)}, gpu.provider("GPU"))}
	if _, err := translator.Translate(noise(image.Pt(8, 8), 0)); err == nil || !strings.Contains(err.Error(), "out of memory") {
		t.Errorf("error = %v", err)
	}
	gpu.runs = 100
	if _, err := translator.Translate(noise(image.Pt(8, 8), 0)); err != nil {
		t.Error(err)
	}
}

func TestOnlyAutoFallsBackToTheCPU(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the providers are those of Linux")
	}
	for device, want := range map[Device]string{"": "CUDA WebGPU CPU", GPU: "CUDA WebGPU", CPU: "CPU", "tensorrt": "TensorRT", "webgpu": "WebGPU"} {
		var names []string
		for _, p := range providersFor(Options{Device: device}) {
			names = append(names, p.name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q tries %s, want %s", device, got, want)
		}
	}
}
