package cli

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"sonolens/app"
	"sonolens/assets/sharedtest"
	"sonolens/inference"
)

// startPyTorch exports the paper's generator to path, and returns a function that times so many forward passes in a mode.
func startPyTorch(b *testing.B, path, device string) func(mode string, passes int) float64 {
	python := os.Getenv("SONOLENS_PEER_PYTHON")
	if python == "" {
		b.Skip("SONOLENS_PEER_PYTHON does not name a Python with PyTorch")
	}
	peer := exec.CommandContext(b.Context(), python, filepath.Join(sharedtest.Root(), "scripts", "peers", "torch_generator.py"), path, "--device", device)
	peer.Stderr = os.Stderr
	questions, _ := peer.StdinPipe() // these fail only once it has started
	answers, _ := peer.StdoutPipe()
	if err := peer.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = peer.Wait() })
	lines := bufio.NewScanner(answers)
	if !lines.Scan() {
		b.Skipf("PyTorch cannot run on %s", device)
	}
	return func(mode string, passes int) float64 {
		_, _ = fmt.Fprintln(questions, mode, passes) // a peer that has gone gives no answer
		lines.Scan()
		seconds, err := strconv.ParseFloat(lines.Text(), 64)
		if err != nil {
			b.Fatal(err)
		}
		return seconds
	}
}

func mustRun(b *testing.B, args ...string) string {
	var stdout, stderr strings.Builder
	if Run(args, &stdout, &stderr) != 0 {
		b.Fatal(stderr.String())
	}
	return stdout.String()
}

// Ours is the whole command: loading the model, and reading and writing each file. PyTorch's is warm forward
// passes alone, timed before and after ours, as eager float32 and in its faster modes. Both use every core.
func BenchmarkTranslateAgainstPyTorch(b *testing.B) {
	b.Run("cpu", func(b *testing.B) { translateAgainstPyTorch(b, inference.CPU, "cpu") })
	b.Run("gpu", func(b *testing.B) {
		translator, err := inference.OpenTranslator(inference.Options{})
		if err != nil {
			b.Fatal(err)
		}
		if _ = translator.Close(); !translator.Placement().OnGPU() {
			b.Skip("there is no GPU: ", translator.Placement().Why())
		}
		translateAgainstPyTorch(b, inference.GPU, "cuda")
	})
}

func translateAgainstPyTorch(b *testing.B, device inference.Device, torchDevice string) {
	b.Setenv(app.HomeVariable, b.TempDir())
	busi, original, fast := sharedtest.Path(b, "busi"), filepath.Join(b.TempDir(), "paper.onnx"), filepath.Join(b.TempDir(), "fast.onnx")
	scans, _ := filepath.Glob(filepath.Join(busi, "*", "*).png")) // the pattern is sound
	passes := 100
	if device == inference.CPU {
		scans, passes = scans[:min(len(scans), 64)], 6
	}
	forward := startPyTorch(b, original, torchDevice)
	b.Log(mustRun(b, "model", "optimize", original, "--calibrate", busi, "-o", fast, "--device", string(device)))

	theirs := map[string]float64{}
	timePyTorch := func() {
		for _, mode := range []string{"eager", "channels-last", "bfloat16", "bfloat16-channels-last"} {
			// Without instructions for it, bfloat16 takes minutes.
			if device != inference.CPU || cpu.X86.HasAVX512BF16 || !strings.HasPrefix(mode, "bfloat16") {
				theirs[mode] += forward(mode, passes) / float64(2*passes)
			}
		}
	}
	timePyTorch()
	for b.Loop() {
		mustRun(b, slices.Concat([]string{"translate", "-o", b.TempDir(), "--model", fast, "--device", string(device)}, scans)...)
	}
	ours := b.Elapsed().Seconds() / float64(b.N*len(scans))
	timePyTorch()
	b.ReportMetric(1000*ours, "ms/scan")
	for mode, seconds := range theirs {
		b.ReportMetric(1000*seconds, "pytorch-"+mode+"-ms/scan")
	}
	b.ReportMetric(theirs["eager"]/ours, "speedup")
	b.ReportMetric(slices.Min(slices.Collect(maps.Values(theirs)))/ours, "speedup-over-fastest")
}
