// Package inference runs translators and click assistants with ONNX Runtime.
package inference

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// LibraryVariable names the environment variable that points at another build of ONNX Runtime.
const LibraryVariable = "SONOLENS_ORT"

// LibraryPath finds ONNX Runtime: where LibraryVariable says, else with the program.
func LibraryPath() (string, error) {
	if path := os.Getenv(LibraryVariable); path != "" {
		if _, err := os.Stat(path); err != nil {
			return "", fmt.Errorf("ONNX Runtime is missing: %s names %s, which does not exist", LibraryVariable, path)
		}
		return path, nil
	}
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return "", fmt.Errorf("cannot look for ONNX Runtime: %w", err)
	}
	folder := filepath.Dir(program)
	places := []string{folder, filepath.Join(folder, "..", "lib", "sonolens")}
	// `go run` and `go test` build elsewhere, so they use the checkout's copy.
	if _, source, _, ok := runtime.Caller(0); ok && filepath.IsAbs(source) {
		places = append(places, filepath.Join(filepath.Dir(source), "..", "bin"))
	}
	for _, place := range places {
		path := filepath.Join(place, libraryName())
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("ONNX Runtime is missing: run `make runtime`, put %s in %s, or set %s to its path",
		libraryName(), folder, LibraryVariable)
}

func libraryName() string {
	switch runtime.GOOS {
	case "windows":
		return "onnxruntime.dll"
	case "darwin":
		return "libonnxruntime.1.dylib"
	}
	return "libonnxruntime.so.1"
}

// Start loads ONNX Runtime. Later calls return the first one's result.
func Start() error { return start() }

var start = sync.OnceValue(func() error {
	if ort.IsInitialized() {
		return nil
	}
	path, err := LibraryPath()
	if err != nil {
		return err
	}
	// Microsoft's builds report usage over the network unless told not to before they load.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	ort.SetSharedLibraryPath(path)
	// Failures come back as errors; logging them too would say each twice.
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return unusableRuntime(path, err)
	}
	return ort.DisableTelemetry()
})

// RuntimeVersion loads ONNX Runtime and returns its version.
func RuntimeVersion() (string, error) {
	if err := Start(); err != nil {
		return "", err
	}
	return ort.GetVersion(), nil
}
