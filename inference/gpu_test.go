package inference

import (
	"errors"
	"image"
	"testing"

	"sonolens/inference/onnxtest"
)

func TestTheMissingCUDALibraryIsNamed(t *testing.T) {
	const failed = "/src/provider_bridge_ort.cc:1844 Provider& ProviderLibrary::Get() [ONNXRuntimeError] : 1 : FAIL : Failed to load library /a b/libonnxruntime_providers_cuda.so with error: "
	const absent = ": cannot open shared object file: No such file or directory"
	for raw, want := range map[string]string{
		failed + "/a b/libonnxruntime_providers_shared.so" + absent:                             "libonnxruntime_providers_cuda.so is not beside ONNX Runtime (`make cuda` fetches it)",
		failed + "libcublasLt.so.13" + absent:                                                   "libcublasLt.so.13 is missing",
		"cuDNN is unavailable for CUDA Execution Provider: dlopen failed: libcudnn.so" + absent: "libcudnn.so is missing",
	} {
		if got := brief(needsBuild("CUDA", errors.New(raw))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAGPUIsToldTheWorkingSize(t *testing.T) {
	for _, network := range []*onnxtest.Network{onnxtest.New(free, 3, free, free), onnxtest.New(1, free, free, 3)} {
		m, err := loadModel(Options{Model: network.Then("Identity", nil).Save(t)}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if same, err := m.withFixedSize(); same != m || err != nil {
			t.Errorf("a network of free size was changed: %v", err)
		}
		m.size = image.Pt(40, 24)
		fixed, err := m.withFixedSize()
		if err != nil {
			t.Fatal(err)
		}
		if read, err := loadModel(Options{}, fixed.content); err != nil || read.size != m.size || read.layout != m.layout {
			t.Errorf("the network has size %v: %v", read.size, err)
		}
	}
}
