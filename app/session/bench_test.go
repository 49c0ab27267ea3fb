package session

import (
	"cmp"
	"context"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/app/synthesis"
	"sonolens/assets/sharedtest"
	"sonolens/inference"
	"sonolens/inference/synth"
	"sonolens/segmenter/metrics"
	"sonolens/viewer"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// screen does what the window does for one frame, short of handing the pixels to the GPU.
type screen struct {
	overlay *image.RGBA
	times   []time.Duration
}

// newScreen is one pane of a full HD window.
func newScreen() *screen { return &screen{overlay: image.NewRGBA(image.Rect(0, 0, 1400, 950))} }

func (s *screen) show(d *driver, since time.Time) {
	d.Panes()
	if d.draft.lesions == nil { // the panel's figures wait for the end of a stroke
		d.Scores()
		for place := range d.LesionCount() {
			d.Lesion(place)
		}
	}
	clear(s.overlay.Pix)
	d.Overlay().Draw(s.overlay, viewer.Fit(d.Input().Frame.Bounds(), 1, viewer.Position(s.overlay.Rect.Max)), 1)
	s.times = append(s.times, time.Since(since))
}

func (s *screen) report(b *testing.B) {
	slices.Sort(s.times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(s.times[len(s.times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(s.times[len(s.times)*95/100].Seconds()*1000, "p95-ms")
}

// driveBUSI works on a copy of some malignant cases, since a click is saved beside its scan. SONOLENS_SCALE multiplies their pixels.
func driveBUSI(b *testing.B, every int) *driver {
	b.Setenv(app.HomeVariable, b.TempDir())
	scale, err := strconv.ParseFloat(cmp.Or(os.Getenv("SONOLENS_SCALE"), "1"), 64)
	apptest.Check(b, err)
	busi, err := study.Open(sharedtest.Path(b, "busi/malignant"))
	apptest.Check(b, err)
	folder := b.TempDir()
	for i := 0; i < min(180, len(busi.Cases)); i += every {
		picture, err := scan.ReadFrame(busi.Cases[i].Path, 0)
		apptest.Check(b, err)
		lesion, err := scan.ReadMask(busi.Cases[i].MaskPaths[0])
		apptest.Check(b, err)
		size, stem := picture.Size().Mul(int(100*math.Sqrt(scale))).Div(100), filepath.Join(folder, strconv.Itoa(i))
		apptest.WritePNG(b, stem+".png", picture.Resize(size).EightBit())
		apptest.WritePNG(b, stem+"_mask.png", lesion.Resize(size).Gray())
	}
	return driveWith(b, inference.DefaultModel, folder)
}

func BenchmarkGridToScreen(b *testing.B) {
	d, view := driveBUSI(b, 9), newScreen()
	d.SetTool(ContourTool)
	for b.Loop() {
		for index := range d.Study().Cases {
			d.Select(index)
			d.settle()
			seed, _ := metrics.DeepestPoint(d.Mask())
			d.drag(seed)
			d.settle()
			start := time.Now()
			d.tune(func(c *Contour) { c.ShowGrid = true })
			d.loop.Until(b, func() bool { return d.Grid() != nil })
			view.show(d, start)
			d.tune(func(c *Contour) { c.ShowGrid = false })
			d.Revert()
		}
	}
	view.report(b)
}

func BenchmarkSliderToScreen(b *testing.B) {
	d, view := driveBUSI(b, 9), newScreen()
	for b.Loop() {
		for index := range d.Study().Cases {
			d.Select(index)
			d.settle()
			seed, _ := metrics.DeepestPoint(d.Mask())
			d.SetTool(ContourTool)
			d.drag(seed)
			d.settle()
			for step := range 20 {
				start := time.Now()
				d.tune(func(c *Contour) {
					if step%2 == 0 {
						c.Params.Alpha = float64(30 + 20*step)
					} else {
						c.Params.Sigma = 1 + 0.2*float64(step)
					}
				})
				d.settle()
				view.show(d, start)
			}
			d.Revert()
		}
	}
	view.report(b)
}

func BenchmarkClickToScreen(b *testing.B) {
	d, view := driveBUSI(b, 4), newScreen()
	for b.Loop() {
		for index := range d.Study().Cases {
			d.Select(index)
			d.settle()
			seed, _ := metrics.DeepestPoint(d.Mask())
			start := time.Now()
			d.drag(seed)
			d.loop.Until(b, func() bool { return d.request == nil })
			view.show(d, start)
			d.Revert()
		}
	}
	view.report(b)
}

func BenchmarkNextCaseToScreen(b *testing.B) {
	d, view := driveBUSI(b, 4), newScreen()
	for b.Loop() {
		for index := 1; index < len(d.Study().Cases); index++ {
			start := time.Now()
			d.Select(index)
			d.loop.Until(b, func() bool { return d.currentTranslation() != nil })
			view.show(d, start)
			d.settle() // the reader looks, while the next case is fetched
		}
	}
	view.report(b)
}

func BenchmarkBrushOn4KWhileSaving(b *testing.B) {
	folder := filepath.Join(apptest.Study(b), "large")
	apptest.Check(b, synthesis.Simulate(context.Background(), folder, synthesis.Simulation{Count: 1, Size: image.Pt(3840, 2160), Seed: 1}, nil))
	d, view := drive(b, folder), newScreen()
	d.SetTool(BrushTool)
	d.SetBrushRadius(40)
	for b.Loop() {
		for step := range 1000 {
			sin, cos := math.Sincos(float64(step) / 9)
			start, pointer := time.Now(), Pointer{At: r2.Vec{X: 1900 + 1.5*float64(step)*cos, Y: 1080 + float64(step)*sin}}
			switch step % 20 {
			case 0:
				d.Press(pointer)
			case 19:
				d.Release()
			default:
				d.Move(pointer)
			}
			view.show(d, start)
		}
	}
	view.report(b)
}

func BenchmarkOpenTenThousandFiles(b *testing.B) {
	folder := apptest.Study(b)
	first, _, _ := apptest.First(b, folder)
	for i := range 10000 {
		apptest.Check(b, os.Link(first, filepath.Join(folder, strconv.Itoa(i)+".png")))
	}
	d, view := drive(b, first), newScreen()
	for b.Loop() {
		start := time.Now()
		d.Open(folder)
		d.loop.Until(b, func() bool { return !d.Opening() && d.Input() != nil })
		view.show(d, start)
	}
	view.report(b)
}

func BenchmarkPlayThousandFrames(b *testing.B) {
	folder := apptest.Study(b)
	picture, _ := synth.SimulateScan(synth.BenignScan, image.Pt(1000, 600), 1)
	clip := scan.Clip{Frames: 1000, FrameRate: 30, Synthetic: "simulated", Frame: func(i int) (*frame.Frame, error) {
		return frame.New(picture).Crop(image.Rect(i%200, 0, i%200+800, 600)), nil
	}}
	path := filepath.Join(b.TempDir(), "cine.dcm")
	apptest.Check(b, output.Write(path, func(w io.Writer) error { return scan.WriteDerivedDICOM(w, clip) }))
	d, view := driveWith(b, inference.DefaultModel, folder), newScreen()
	for b.Loop() {
		start := time.Now()
		d.Open(path)
		d.loop.Until(b, func() bool { return !d.Opening() && d.Input() != nil })
		b.ReportMetric(time.Since(start).Seconds()*1000, "first-frame-ms")
		frames, translations := map[int]bool{}, map[int]bool{}
		start = time.Now()
		d.Play()
		d.loop.Until(b, func() bool {
			if !frames[d.FrameIndex()] {
				view.show(d, start)
			}
			frames[d.FrameIndex()], translations[d.translationOf.index] = true, true
			return d.FrameIndex() >= 450
		})
		d.Pause()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(len(frames)-1)/time.Since(start).Seconds(), "frames/s")
		b.ReportMetric(float64(len(translations))/time.Since(start).Seconds(), "translations/s")
		b.ReportMetric(float64(memory.HeapSys-memory.HeapReleased)/1e6, "heap-MB")
	}
	b.ReportMetric(0, "ns/op")
}
