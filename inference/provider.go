package inference

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	ort "github.com/yalue/onnxruntime_go"
)

// Device says where a network should run.
type Device string

// The devices. Auto tries each GPU provider and then the CPU; GPU fails rather than fall back.
const (
	Auto Device = "auto"
	CPU  Device = "cpu"
	GPU  Device = "gpu"
)

// ParseDevice reads a device's name.
func ParseDevice(name string) (Device, error) {
	if !slices.Contains([]Device{Auto, CPU, GPU}, Device(name)) {
		return "", fmt.Errorf("device %q is not one of auto, cpu, gpu", name)
	}
	return Device(name), nil
}

// Placement says which provider runs a network, and why those before it do not.
type Placement struct {
	Provider string    `json:"provider"`
	Passed   []Refusal `json:"passed_over"`
}

// Refusal is a provider that was tried and not used.
type Refusal struct {
	Provider string `json:"provider"`
	Reason   string `json:"reason"`
}

// Why lists the refusals in one line.
func (p Placement) Why() string {
	reasons := make([]string, len(p.Passed))
	for i, refusal := range p.Passed {
		reasons[i] = refusal.Provider + ": " + refusal.Reason
	}
	return strings.Join(reasons, "; ")
}

// A provider is one of ONNX Runtime's back ends.
type provider struct {
	name   string
	enable func(*ort.SessionOptions) error
}

const cpuName = "CPU"

// providersFor lists the providers to try, best first.
func providersFor(device Device) []provider {
	cpu := provider{cpuName, func(options *ort.SessionOptions) error {
		// Spinning threads would take the cores from the window and the decoders between runs.
		return options.AddSessionConfigEntry("session.force_spinning_stop", "1")
	}}
	if device == CPU {
		return []provider{cpu}
	}
	var providers []provider
	switch runtime.GOOS {
	case "darwin":
		providers = []provider{{"CoreML", enableCoreML}}
	case "windows":
		providers = []provider{{"CUDA", enableCUDA}, {"DirectML", enableDirectML}}
	default:
		providers = []provider{{"CUDA", enableCUDA}, {"WebGPU", func(options *ort.SessionOptions) error {
			return enableWebGPU(options, device == GPU)
		}}}
	}
	if device == GPU {
		return providers
	}
	return append(providers, cpu)
}

func enableCUDA(options *ort.SessionOptions) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err == nil {
		defer func() { _ = cuda.Destroy() }()
		err = options.AppendExecutionProviderCUDA(cuda)
	}
	if err != nil && (strings.Contains(err.Error(), "Failed to load shared library") || strings.Contains(err.Error(), "not enabled in this build")) {
		return errors.New("it needs a CUDA build of ONNX Runtime, and CUDA's libraries")
	}
	return err
}

// CheckCUDA returns why ONNX Runtime cannot use CUDA, if it cannot. It is called after Start.
func CheckCUDA() error {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return err
	}
	defer func() { _ = options.Destroy() }()
	if err := enableCUDA(options); err != nil {
		return errors.New(brief(err))
	}
	return nil
}

func enableCoreML(options *ort.SessionOptions) error {
	return options.AppendExecutionProviderCoreMLV2(map[string]string{"ModelFormat": "MLProgram"})
}

func enableDirectML(options *ort.SessionOptions) error {
	if err := options.SetMemPattern(false); err != nil { // DirectML does not support it
		return err
	}
	return options.AppendExecutionProviderDirectML(0)
}

// enableWebGPU refuses a software driver unless asked, since the CPU provider is far quicker than one.
func enableWebGPU(options *ort.SessionOptions, allowSoftware bool) error {
	adapters := VulkanAdapters()
	if len(adapters) == 0 {
		return errors.New("no Vulkan device (install libvulkan1 and the GPU's Vulkan driver)")
	}
	if !allowSoftware && !slices.ContainsFunc(adapters, func(a Adapter) bool { return !a.Software }) {
		return fmt.Errorf("the only Vulkan device, %s, is software and slower than the CPU", adapters[0].Name)
	}
	return options.AppendExecutionProvider("WebGPU", map[string]string{"powerPreference": "high-performance"})
}

// Adapter is a device that a Vulkan driver offers.
type Adapter struct {
	Name     string `json:"name"`
	Software bool   `json:"software"`
}
