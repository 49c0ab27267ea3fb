package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/inference/onnxtest"
)

func TestAfterACrashInTheDriverTheNextStartUsesTheCPU(t *testing.T) {
	libraries, model := t.TempDir(), onnxtest.Negative(t)
	apptest.Check(t, exec.Command("cc", "-shared", "-fPIC", "-o", filepath.Join(libraries, "libvulkan.so.1"), "testdata/crashing_vulkan.c").Run())
	doctor := func(fault string, flags ...string) (string, error) {
		program := exec.Command(os.Args[0], append([]string{"doctor", "--model", model}, flags...)...)
		program.Env = append(os.Environ(), "SONOLENS_TEST_CHILD=1", "LD_LIBRARY_PATH="+libraries, "FAULT="+fault, "PATH=", "CUDA_VISIBLE_DEVICES=")
		printed, err := program.CombinedOutput()
		return string(printed), err
	}
	for faults, want := range map[string]string{
		"access": "crashed inside the GPU's driver (WebGPU", "abort": "crashed inside", "thread": "crashed inside",
		"kill kill": "twice ended while", "kill": "", "kill none kill": "",
	} {
		t.Setenv(app.HomeVariable, t.TempDir())
		for fault := range strings.FieldsSeq(faults) {
			if printed, err := doctor(fault); (err == nil) != (fault == "none") {
				t.Fatalf("with %s of %s it ended with %v: %s", fault, faults, err, printed)
			}
		}
		if want == "" {
			if printed, err := doctor("none"); err != nil || !strings.Contains(printed, "no Vulkan device") {
				t.Errorf("after %s the GPU was not tried: %v, %s", faults, err, printed)
			}
			continue
		}
		for range 2 {
			if printed, err := doctor("access"); err != nil || !strings.Contains(printed, want) || !strings.Contains(printed, "doctor --device gpu") {
				t.Errorf("after %s it ended with %v: %s", faults, err, printed)
			}
		}
		if printed, _ := doctor("none", "--device", "gpu"); !strings.Contains(printed, "no Vulkan device") {
			t.Errorf("after %s the GPU was not tried when asked for: %s", faults, printed)
		}
	}
}
