package synthesis

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"sonolens/assets/sharedtest"
	"sonolens/inference/synth/heart"
	"sonolens/inference/synth/tee"
	"sonolens/segmenter/peertest"
)

type vtkReply struct {
	Seconds float64  // for one slice
	Tags    [][]byte // each slice's pixels
}

// cutWithVTK has VTK label the template's walls in the planes of slices. It is nil without a Python that has VTK.
func cutWithVTK(tb testing.TB, slices []*tee.Slice) *vtkReply {
	tb.Helper()
	python := os.Getenv(peertest.Variable)
	if python == "" || exec.CommandContext(tb.Context(), python, "-c", "import vtkmodules").Run() != nil {
		return nil
	}
	var planes []heart.Plane
	for _, s := range slices {
		planes = append(planes, s.Plane)
	}
	request, err := json.Marshal(map[string]any{"folder": sharedtest.Path(tb, "heart/template"), "size": slices[0].Cone.Size, "planes": planes})
	peer := exec.CommandContext(tb.Context(), python, filepath.Join(sharedtest.Root(), "scripts", "peers", "vtk_slice.py"))
	peer.Stdin, peer.Stderr = bytes.NewReader(request), os.Stderr
	output, failure := peer.Output()
	var reply vtkReply
	if err := errors.Join(err, failure, json.Unmarshal(output, &reply)); err != nil {
		tb.Fatal(err)
	}
	return &reply
}

func everyView(tb testing.TB, h *heart.Heart) (slices []*tee.Slice) {
	tb.Helper()
	for _, view := range tee.Views() {
		s, err := view.Cut(h, tee.DefaultRanges().Middle(), DefaultJob().Size)
		if err != nil {
			tb.Fatal(err)
		}
		slices = append(slices, s)
	}
	return slices
}

func templateSlices(tb testing.TB) []*tee.Slice {
	tb.Helper()
	return everyView(tb, mustMake(tb, mustOpen(tb, sharedtest.Path(tb, "heart/template")), 1))
}

func TestWallsAgreeWithVTK(t *testing.T) {
	if !peertest.Available() {
		t.Skipf("set %s to a Python that has VTK", peertest.Variable)
	}
	slices := templateSlices(t)
	reply := cutWithVTK(t, slices)
	if reply == nil {
		t.Skipf("%s has no VTK", peertest.Variable)
	}
	template := mustMake(t, mustOpen(t, sharedtest.Path(t, "heart/template")), 1)
	var both, either float64
	for n, s := range slices {
		// VTK cuts the mesh as it is: still, and with plates for valves.
		ours, theirs := template.Cut(s.Plane, s.Cone.Size, s.Cone.Span), *s.Labels
		theirs.Pix = reply.Tags[n]
		s.Cone.Crop(&theirs)
		for i, tag := range theirs.Pix {
			for _, label := range []byte{tag, ours.Pix[i]} {
				if label >= byte(heart.LVWall) && label <= byte(heart.PulmonaryValve) {
					if either++; tag == ours.Pix[i] {
						both++
					}
				}
			}
		}
	}
	if t.Logf("Dice of walls and valves: %.4f", both/either); !(both/either > 0.97) {
		t.Error("they differ from VTK's")
	}
}

// BenchmarkSlice must stay within 20 ms. VTK only cuts the still mesh, so it is also compared with that step alone.
func BenchmarkSlice(b *testing.B) {
	h := mustMake(b, mustOpen(b, sharedtest.Path(b, "heart")), 1)
	random, views, params := rand.New(rand.NewPCG(1, 1)), tee.Views(), tee.DefaultRanges().Middle()
	var cutting time.Duration
	for i := 0; b.Loop(); i++ {
		s, err := views[i%len(views)].Cut(h, params, DefaultJob().Size)
		if err != nil {
			b.Fatal(err)
		}
		s.Pseudo(params, random)
		b.StopTimer()
		start := time.Now()
		h.Cut(s.Plane, s.Cone.Size, s.Cone.Span)
		cutting += time.Since(start)
		b.StartTimer()
	}
	seconds := b.Elapsed().Seconds() / float64(b.N)
	b.ReportMetric(1000*seconds, "ms/slice")
	if reply := cutWithVTK(b, templateSlices(b)); reply != nil {
		b.ReportMetric(1000*reply.Seconds, "ms/VTK-slice")
		b.ReportMetric(reply.Seconds/seconds, "×VTK")
		b.ReportMetric(reply.Seconds/(cutting.Seconds()/float64(b.N)), "×VTK-still-cut")
	}
}

// BenchmarkPapersDataSet reads the atlas and writes 854 pseudo-images of 99 hearts, which must take under 120 s.
func BenchmarkPapersDataSet(b *testing.B) {
	atlas := sharedtest.Path(b, "heart")
	for b.Loop() {
		job := DefaultJob()
		job.Hearts, job.Count = mustOpen(b, atlas), 854
		job.Views, _ = ChooseViews(tee.Views(), []string{"me-4ch"})
		if result, err := job.Run(b.Context(), b.TempDir()); err != nil || result.Hearts != 99 {
			b.Fatal(result, err)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/854-images")
}
