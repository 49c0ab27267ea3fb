package inference

import (
	"errors"
	"testing"
)

func TestWindowsErrorsLoseTheirSourceCode(t *testing.T) {
	for raw, want := range map[string]string{
		`N:\_work\1\s\onnxruntime\core\session\provider_bridge_ort.cc:2043 onnxruntime::ProviderLibrary::Get [ONNXRuntimeError] : 1 : FAIL : Error loading "C:\a b\cuda.dll" which depends on "cudnn64_9.dll" which is missing. (Error 126: "Module not found.")`: "cudnn64_9.dll is missing",
		`N:\_work\1\s\onnxruntime\core\providers\dml\dml_provider_factory.cc(526)\onnxruntime.dll!00000001806EA838: (caller: 00000001806EAB8A) Exception(1) tid(24) 80004005 Call failed.`:                                                                        "Windows reports error 80004005: Call failed",
		`N:\_work\1\s\onnxruntime\core\graph\model.cc:202 onnxruntime::Model::Model Unsupported model IR version: 99`:                                                                                                                                             "Unsupported model IR version: 99",
	} {
		if got := brief(errors.New(raw)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
