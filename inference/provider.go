package inference

import (
	"cmp"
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
// A GPU provider's name in lower case is a device too.
const (
	Auto Device = "auto"
	CPU  Device = "cpu"
	GPU  Device = "gpu"
	CUDA Device = "cuda"
)

// Devices lists those that this system has names for.
func Devices() []Device {
	devices := []Device{Auto, CPU, GPU}
	for _, backend := range gpuBackends(runtime.GOOS, GPU) {
		devices = append(devices, backend.device())
	}
	return devices
}

// ParseDevice reads a device's name.
func ParseDevice(name string) (Device, error) {
	device := Device(strings.ToLower(name))
	if !slices.Contains(Devices(), device) {
		return "", fmt.Errorf("device %q is not one of %v", name, Devices())
	}
	return device, nil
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

// OnGPU reports whether the provider is any but the CPU's.
func (p Placement) OnGPU() bool { return p.Provider != cpuName }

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
	name string
	load func(*Model) (session, error)
}

const cpuName = "CPU"

// providersFor lists the providers to try, best first.
func providersFor(options Options) (providers []provider) {
	device, lanes := cmp.Or(options.Device, Auto), max(options.Lanes, 1)
	for _, backend := range gpuBackends(runtime.GOOS, device) {
		if device == backend.device() || !backend.onlyByName && (device == Auto || device == GPU) {
			providers = append(providers, provider{backend.name, func(m *Model) (session, error) { return backend.load(m, lanes) }})
		}
	}
	if device == Auto || device == CPU {
		providers = append(providers, cpuProvider(lanes))
	}
	return watched(providers, device)
}

// cores is how many the CPU provider uses. Go counts them within a container's quota, and ONNX Runtime would not.
func cores() int {
	const mostUseful = 16
	return min(runtime.GOMAXPROCS(0), mostUseful)
}

func cpuProvider(lanes int) provider {
	return provider{cpuName, func(m *Model) (session, error) {
		m, err := m.onCPU()
		if err != nil {
			return nil, err
		}
		return newSession(m, newGate(lanes), func(options *ort.SessionOptions) error {
			return errors.Join(
				options.SetIntraOpNumThreads(max(cores()-lanes, 0)+1), // each lane's own thread works too
				// A plan of the memory would be a second copy of the gigabytes that a SAM's attention takes.
				options.SetMemPattern(!m.isSAM),
				// Spinning threads would take the cores from the window and the decoders between runs.
				options.AddSessionConfigEntry("session.force_spinning_stop", "1"),
			)
		})
	}}
}
