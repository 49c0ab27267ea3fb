//go:build unix

package inference

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// scriptedGPU does one step of a script in each run.
type scriptedGPU struct{ steps []string }

func (g *scriptedGPU) run([]tensor) ([]tensor, error) {
	step := g.steps[0]
	g.steps = g.steps[1:]
	switch step {
	case "abort":
		_ = syscall.Kill(os.Getpid(), syscall.SIGABRT)
		time.Sleep(time.Minute)
	case "hang":
		fmt.Println("hanging")
		time.Sleep(time.Minute)
	case "panic":
		var nothing *scriptedGPU
		defer func() { _, _ = recover(), syscall.Kill(os.Getpid(), syscall.SIGKILL) }()
		g.steps = nothing.steps
	}
	return nil, nil
}

func (g *scriptedGPU) close() error { return nil }

// useGPU follows a script, unless the GPU is refused.
func useGPU(folder string, device Device, script string) (warning string, err error) {
	WatchDrivers(folder, func(message string) { warning = message })
	defer drivers.Store(nil)
	gpu := &scriptedGPU{strings.Fields(script)}
	loaded, err := watched([]provider{{"Fake", func(*Model) (session, error) { return gpu, nil }}}, device)[0].load(nil)
	for err == nil && len(gpu.steps) > 0 {
		_, err = loaded.run(nil)
	}
	return warning, err
}

func TestOnlyACrashKeepsSonolensOffTheGPU(t *testing.T) {
	if script := os.Getenv("SONOLENS_TEST_GPU"); script != "" {
		_, _ = useGPU(os.Getenv("SONOLENS_TEST_FOLDER"), GPU, script)
		return
	}
	folder := t.TempDir()
	// start returns once the child hangs or has ended.
	start := func(script string) (kill func()) {
		child := exec.Command(os.Args[0], "-test.run", t.Name())
		child.Env = append(os.Environ(), "SONOLENS_TEST_GPU="+script, "SONOLENS_TEST_FOLDER="+folder)
		printed, _ := child.StdoutPipe()
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		bufio.NewScanner(printed).Scan()
		return func() { _, _ = child.Process.Kill(), child.Wait() }
	}
	expect := func(when, want string) {
		t.Helper()
		if warning, err := useGPU(folder, Auto, "ok"); (err != nil) != (want != "") || !strings.Contains(warning, want) {
			t.Errorf("%s: %v, with the warning %q", when, err, warning)
		}
	}

	for range 3 {
		start("ok hang")()
	}
	expect("after kills during ordinary work", "")
	start("ok panic")()
	expect("after a fault of Go's own", "")

	array := []func(){start("hang"), start("hang"), start("hang")}
	expect("while others are starting", "")
	for _, kill := range array {
		kill()
	}
	expect("after an array was cancelled as it started", "")

	start("hang")()
	start("hang")()
	expect("after two starts that hung", "twice ended")
	start("ok ok abort")()
	expect("after a crash during work", "crashed inside the GPU's driver (Fake")
	if _, err := useGPU(folder, GPU, "ok"); err != nil {
		t.Errorf("asked for by name: %v", err)
	}
	expect("after the GPU has worked again", "")
}
