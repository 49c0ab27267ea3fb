package inference

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ort "github.com/yalue/onnxruntime_go"
)

// gpuBackend is a way for ONNX Runtime to reach a GPU.
type gpuBackend struct {
	name       string
	enable     func(*ort.SessionOptions, *Model) error
	onlyByName bool
	concurrent bool // it takes several runs at once
}

// gpuBackends lists a system's, best first.
func gpuBackends(system string, device Device) []gpuBackend {
	cuda := gpuBackend{name: "CUDA", enable: enableCUDA, concurrent: true}
	// It compiles for minutes, and again for each larger picture, so it is never chosen unasked.
	tensorRT := gpuBackend{name: "TensorRT", enable: enableTensorRT, onlyByName: true}
	switch system {
	case "darwin":
		return []gpuBackend{{name: "CoreML", enable: enableCoreML}}
	case "windows":
		return []gpuBackend{cuda, {name: "DirectML", enable: enableDirectML}, tensorRT}
	}
	return []gpuBackend{cuda, {name: "WebGPU", enable: func(options *ort.SessionOptions, _ *Model) error {
		return enableWebGPU(options, VulkanAdapters(), device != Auto)
	}}, tensorRT}
}

func (b gpuBackend) device() Device { return Device(strings.ToLower(b.name)) }

func (b gpuBackend) load(m *Model, lanes int) (session, error) {
	if m.Precision == Int8 { // ONNX Runtime would quietly send its convolutions back to the CPU
		return nil, errors.New("an int8 model is for the CPU")
	}
	m, err := m.withFixedSize()
	if err != nil {
		return nil, err
	}
	g := gpuGate
	if b.concurrent { // launching a run's kernels takes longer than the GPU needs for them
		g = newGate(lanes)
	}
	return newSession(m, g, func(options *ort.SessionOptions) error { return b.enable(options, m) })
}

func enableCUDA(options *ort.SessionOptions, _ *Model) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return needsBuild("CUDA", err)
	}
	defer func() { _ = cuda.Destroy() }()
	err = cuda.Update(map[string]string{
		"cudnn_conv_algo_search": "HEURISTIC",        // the default times every algorithm again for each size of scan
		"arena_extend_strategy":  "kSameAsRequested", // the default doubles its memory, which several networks share
		"prefer_nhwc":            "1",                // as tensor cores want it
	})
	if err == nil {
		err = options.AppendExecutionProviderCUDA(cuda)
	}
	return needsBuild("CUDA", err)
}

// needsBuild rewords the errors of a runtime that lacks one of NVIDIA's providers, or a library that the provider needs.
func needsBuild(name string, err error) error {
	if err == nil {
		return nil
	}
	switch library := missingLibrary(err.Error()); {
	case strings.HasPrefix(library, "libonnxruntime_providers"):
		return fmt.Errorf("libonnxruntime_providers_%s.so is not beside ONNX Runtime (`make cuda` fetches it)", strings.ToLower(name))
	case strings.HasPrefix(library, "onnxruntime_providers"), strings.Contains(err.Error(), "not enabled in this build"):
		return fmt.Errorf("it needs a %s build of ONNX Runtime, named by %s", name, LibraryVariable)
	}
	return err
}

// TryCUDA calls use, which runs something on CUDA other than through this package, if the provider loads. It is called after Start.
func TryCUDA(device Device, use func() error) error {
	return StartDriver("CUDA", device, func() error {
		options, err := ort.NewSessionOptions()
		if err != nil {
			return err
		}
		defer func() { _ = options.Destroy() }()
		if err = enableCUDA(options, nil); err == nil {
			err = use()
		}
		if err != nil {
			return errors.New(brief(err))
		}
		return nil
	})
}

// enableTensorRT leaves to CUDA the operators that TensorRT lacks.
func enableTensorRT(options *ort.SessionOptions, m *Model) error {
	tensorRT, err := ort.NewTensorRTProviderOptions()
	if err != nil {
		return needsBuild("TensorRT", err)
	}
	defer func() { _ = tensorRT.Destroy() }()
	settings := map[string]string{"trt_fp16_enable": "0"}
	if m.Precision == Float16 {
		settings["trt_fp16_enable"] = "1"
	}
	if cache, err := os.UserCacheDir(); err == nil {
		// A compiled engine holds the weights, but is named without them, so each model has a folder.
		engines := filepath.Join(cache, "sonolens", "tensorrt", ort.GetVersion()+"-"+m.SHA256)
		if os.MkdirAll(filepath.Dir(engines), 0o700) == nil {
			settings["trt_engine_cache_enable"], settings["trt_engine_cache_path"] = "1", engines
		}
	}
	if err = tensorRT.Update(settings); err == nil {
		err = options.AppendExecutionProviderTensorRT(tensorRT)
	}
	if err != nil {
		return needsBuild("TensorRT", err)
	}
	return enableCUDA(options, m)
}

// enableCoreML keeps off the Neural Engine, which would compute a float32 network in half precision.
func enableCoreML(options *ort.SessionOptions, _ *Model) error {
	return options.AppendExecutionProviderCoreMLV2(map[string]string{"ModelFormat": "MLProgram", "MLComputeUnits": "CPUAndGPU"})
}

// enableDirectML uses the primary display's adapter. It supports neither memory patterns nor parallel execution.
func enableDirectML(options *ort.SessionOptions, _ *Model) error {
	if err := errors.Join(options.SetMemPattern(false), options.SetExecutionMode(ort.ExecutionModeSequential)); err != nil {
		return err
	}
	if err := options.AppendExecutionProviderDirectML(0); err != nil {
		return errors.New("it needs a graphics card and driver for DirectX 12 (" + brief(err) + ")")
	}
	return nil
}

// Adapter is a device that a Vulkan driver offers.
type Adapter struct {
	Name     string `json:"name"`
	Software bool   `json:"software"`
}

// enableWebGPU refuses a software driver unless asked, since the CPU provider is far quicker than one.
func enableWebGPU(options *ort.SessionOptions, adapters []Adapter, allowSoftware bool) error {
	const hiddenDrivers, softwareDrivers = "VK_LOADER_DRIVERS_DISABLE", "*lvp*,*swiftshader*"
	switch hardware := slices.ContainsFunc(adapters, func(a Adapter) bool { return !a.Software }); {
	case len(adapters) == 0:
		return errors.New("no Vulkan device (install libvulkan1, libegl1 and the GPU's Vulkan driver)")
	case !hardware && !allowSoftware:
		return fmt.Errorf("the only Vulkan device, %s, is software and slower than the CPU", adapters[0].Name)
	case hardware && !strings.Contains(os.Getenv(hiddenDrivers), softwareDrivers):
		// Otherwise WebGPU takes the software driver beside a GPU that is too old for it.
		if err := os.Setenv(hiddenDrivers, strings.Trim(softwareDrivers+","+os.Getenv(hiddenDrivers), ",")); err != nil {
			return err
		}
	}
	return options.AppendExecutionProvider("WebGPU", map[string]string{"powerPreference": "high-performance"})
}
