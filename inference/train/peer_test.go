package train

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"sonolens/assets/sharedtest"
	"sonolens/inference/internal/cue"
)

// peerRuns are the networks that are compared with PyTorch's, without guidance, prompts or a warm start.
func peerRuns(tb testing.TB) (runs []Settings) {
	if os.Getenv("SONOLENS_PEER_PYTHON") == "" {
		tb.Skip("SONOLENS_PEER_PYTHON does not name a Python with PyTorch")
	}
	for _, kind := range Kinds() {
		s := kind.Defaults()
		s.Guided, s.WarmSteps = false, 0
		if runs = append(runs, s); kind != UNet {
			s.Architecture = ResNet
		} else {
			s.BatchNorm = true
		}
		runs = append(runs, s)
	}
	return runs
}

func peerName(s Settings) string {
	if s.BatchNorm {
		return fmt.Sprint(s.Kind, "/batch-norm")
	}
	return fmt.Sprint(s.Kind, "/", s.Architecture)
}

// peerInputs returns the arrays of one step, and their names for the peer.
func peerInputs(trainer *Trainer) (names []string, inputs []array) {
	s := trainer.settings
	if s.Kind == UNet {
		drawn := newTeacher(s, diskScans()).draw(s.Batch, 0, trainer.store.random("peer", 0))
		maps := noise(1, s.Batch, cue.Channels, s.Size/cue.Cell, s.Size/cue.Cell)
		return []string{"scan", "target", "maps"}, []array{drawn.pictures, drawn.lesions, maps}
	}
	names = []string{"scan", "target"}
	for i := range 2 * nceLayers {
		names = append(names, fmt.Sprint("places", i))
	}
	inputs = []array{noise(1, 1, 1, s.Size, s.Size), noise(2, 1, 3, s.Size, s.Size)}
	return names, append(inputs, drawPlaces(s, trainer.store.random("peer", 0))...)
}

type peerReply struct {
	Losses, Gradient []float32
	Seconds          float64
}

// askPeer gives PyTorch the trainer's weights, for a weight's gradient and the losses, or to time some steps.
func askPeer(tb testing.TB, trainer *Trainer, weight string, steps int) (reply peerReply) {
	names, arrays := peerInputs(trainer)
	for name, variable := range trainer.store.variables {
		if _, moment := momentOwner(name); !moment {
			names, arrays = append(names, name), append(arrays, arrayOf(variable))
		}
	}
	var values []byte
	var index []map[string]any
	for i, a := range arrays {
		values = must(binary.Append(values, binary.LittleEndian, a.Data))
		index = append(index, map[string]any{"name": names[i], "dims": a.Dims})
	}
	file := filepath.Join(tb.TempDir(), "arrays")
	must(0, os.WriteFile(file, values, 0o600))
	job := must(json.Marshal(map[string]any{"settings": trainer.settings, "file": file, "arrays": index, "weight": weight, "steps": steps}))
	peer := exec.CommandContext(tb.Context(), os.Getenv("SONOLENS_PEER_PYTHON"), filepath.Join(sharedtest.Root(), "scripts", "peers", "torch_training.py"))
	peer.Stdin, peer.Stderr = bytes.NewReader(job), os.Stderr
	must(0, json.Unmarshal(must(peer.Output()), &reply))
	return reply
}

// allLosses lists the main network's total and its terms, and then each discriminator's loss.
func allLosses(trainer *Trainer, l graphLayers, in []node) []node {
	c, scan, target := translation{Trainer: trainer}, in[0], in[1]
	switch trainer.settings.Kind {
	case UNet:
		l.step = graph.ScalarOne(l.graph, scan.DType())
		total, terms := trainer.settings.maskLoss(segmenterLogits[node](l, trainer.settings, segmenterNet, scan, in[2]), target)
		return append([]node{total}, terms...)
	case CUT:
		total, outputs := c.contrastLoss(l, scan, target, in[2:])
		return append(append([]node{total}, outputs[1:]...), c.discriminatorLoss(l, tissueDiscriminatorNet, target, outputs[0]))
	}
	total, outputs := c.generatorLoss(l, scan, nil, target, nil)
	return append(append([]node{total}, outputs[2:]...),
		c.discriminatorLoss(l, tissueDiscriminatorNet, target, outputs[0]), c.discriminatorLoss(l, scanDiscriminatorNet, scan, outputs[1]))
}

func TestLossesAndGradientsEqualPyTorchs(t *testing.T) {
	for _, s := range peerRuns(t) {
		t.Run(peerName(s), func(t *testing.T) {
			s.Size = tinySize
			trainer, firstKernel := testTrainer(t, s), toTissueNet+"/in/kernel"
			if s.Kind == UNet {
				firstKernel = segmenterNet + "/in/kernel"
			}
			_, inputs := peerInputs(trainer)
			outputs := must(trainer.store.program(func(p *program, in []node) []node {
				losses := allLosses(trainer, graphLayers{p}, in)
				return append(autodiff.Gradient(losses[0], p.parameters[firstKernel]), losses...)
			}).run(inputs...))
			var losses []float32
			for _, loss := range outputs[1:] {
				losses = append(losses, loss.Data[0])
			}
			want := askPeer(t, trainer, firstKernel, 0)
			if !(largestDifference(losses, want.Losses) < 1e-3) {
				t.Errorf("losses are %v, and PyTorch's %v", losses, want.Losses)
			}
			// A rectifier whose input rounds to the other side of 0 changes the gradient by more than rounding does.
			var squaredError, squaredSize float64
			for i, value := range want.Gradient {
				squaredError += math.Pow(float64(outputs[0].Data[i]-value), 2)
				squaredSize += math.Pow(float64(value), 2)
			}
			share := math.Sqrt(squaredError / squaredSize)
			if t.Logf("losses differ by %.2g, the gradient by %.2g of its size", largestDifference(losses, want.Losses), share); !(share < 0.02) {
				t.Error("the gradients differ")
			}
		})
	}
}

func drawingSeconds(trainer *Trainer, steps int) float64 {
	if trainer.settings.Kind != UNet {
		return 0
	}
	teacher, start := newTeacher(trainer.settings, diskScans()), time.Now()
	for step := range steps {
		teacher.draw(trainer.settings.Batch, 0, trainer.store.random("peer", step))
	}
	return time.Since(start).Seconds() / float64(steps)
}

// Both have one thread and the same optimisers. PyTorch is given its batch, so the speedup leaves out the time that
// a segmenter takes to draw and augment one, which with a second core it does during the step before.
func BenchmarkStepAgainstPyTorch(b *testing.B) {
	for _, s := range peerRuns(b) {
		b.Run(peerName(s), func(b *testing.B) {
			trainer := must(New(s, diskScans(), diskTissue(), oneCore))
			defer trainer.Close()
			must(trainer.Step()) // compiles, and takes its memory
			for b.Loop() {
				must(trainer.Step())
			}
			drawing := drawingSeconds(trainer, b.N)
			ours, theirs := b.Elapsed().Seconds()/float64(b.N)-drawing, askPeer(b, trainer, "", b.N).Seconds
			b.ReportMetric(drawing*1e9, "drawing-ns/op")
			b.ReportMetric(theirs*1e9, "pytorch-ns/op")
			b.ReportMetric(theirs/ours, "speedup")
		})
	}
}
