package ui

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"
	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/app/pipeline"
	"sonolens/app/session"
	"sonolens/app/synthesis"
	"sonolens/inference"
)

const (
	soakVariable = "SONOLENS_SOAK" // how long BenchmarkSoak lasts, such as 1h
	soakChild    = "SONOLENS_TEST_SOAK"
	soakPace     = 2 * time.Second
)

// browser is a seeded user who looks through a study and edits it.
type browser struct {
	window *window
	random *rand.Rand
}

func newBrowser(w *window) *browser { return &browser{w, rand.New(rand.NewPCG(9, 9))} }

func (b *browser) press(keys ...string) {
	key := keys[b.random.IntN(len(keys))]
	for _, c := range b.window.commands {
		if len(c.keys) > 0 && c.keys[0] == key {
			c.run()
			return
		}
	}
	panic("no command has the key " + key)
}

// stroke drags the tool in hand through some points near the middle of the scan.
func (b *browser) stroke(points int) {
	s := b.window.session
	if s.Input() == nil {
		return
	}
	size := s.Input().Frame.Size()
	somewhere := func() session.Pointer {
		at := r2.Vec{X: float64(size.X) * (0.3 + 0.4*b.random.Float64()), Y: float64(size.Y) * (0.3 + 0.4*b.random.Float64())}
		return session.Pointer{At: at, Reach: 8}
	}
	s.Press(somewhere())
	for range points - 1 {
		s.Move(somewhere())
	}
	s.Release()
}

func (b *browser) act() {
	w, s := b.window, b.window.session
	s.Pause()
	w.tabs.SelectIndex(0)
	switch choice := b.random.IntN(20); {
	case choice < 4:
		s.Select((s.Index() + 1) % len(s.Study().Cases))
	case choice < 7:
		b.press("S", "C")
		b.stroke(1)
	case choice < 9:
		changeContour(s, func(c *session.Contour) { c.Params.Sigma = 1 + 4*b.random.Float64() })
	case choice < 11:
		b.press("Enter")
	case choice < 14:
		b.press("B", "E", "L", "U", "G", "T", "M")
		b.stroke(4)
	case choice < 16:
		b.press("Ctrl+Z", "Ctrl+Shift+Z", "H", "O", "Shift+]", "Shift+[", "Esc", "F5")
	case choice < 19:
		b.press("V", "Q", "I", "X", "Shift+E", "Z", "Y", "=", "-", "Ctrl+F", "Right", "Shift+C")
	default:
		w.tabs.SelectIndex(b.random.IntN(len(w.tabs.Items)))
	}
}

// holdings is what the process keeps after a collection.
type holdings struct {
	heapMB     float64
	goroutines int
}

func takeStock() holdings {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return holdings{float64(stats.HeapAlloc) / 1e6, runtime.NumGoroutine()}
}

func TestLongUseKeepsMemoryAndGoroutinesFlat(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes hundreds of actions")
	}
	w, settle := testWindow(t)
	user := newBrowser(w)
	after := func(actions int) holdings {
		for range actions {
			user.act()
			settle()
		}
		w.tabs.SelectIndex(0)
		w.session.SetLook(pipeline.DefaultLook)
		w.session.ResetContour()
		w.session.SetTool(session.ClickTool)
		settle()
		apptest.Check(t, w.session.Flush())
		return takeStock()
	}
	// One picture kept by mistake for each action would be 57 MB. About 11 MB are spare list rows, which only the real driver lets go of.
	if warm, later := after(150), after(300); later.heapMB > warm.heapMB+20 || later.goroutines > warm.goroutines+2 {
		t.Errorf("it grew from %+v to %+v", warm, later)
	}
}

// BenchmarkSoak lets the browser loose on the real window, on more cases than the caches hold.
func BenchmarkSoak(b *testing.B) {
	if os.Getenv(soakVariable) == "" {
		b.Skip(soakVariable, "is not set")
	}
	folder := b.TempDir()
	apptest.Check(b, synthesis.Simulate(context.Background(), folder, synthesis.Simulation{Count: 120, Size: image.Pt(640, 520), Seed: 9}, nil))
	apptest.Cine(b, filepath.Join(folder, "cine.dcm"), 40)
	program := exec.Command(os.Args[0])
	program.Env = append(os.Environ(), apptest.StartXvfb(b), soakChild+"="+folder, app.HomeVariable+"="+b.TempDir(), "XDG_CONFIG_HOME="+b.TempDir())
	program.Stdout, program.Stderr = os.Stdout, os.Stderr
	apptest.Check(b, program.Run())
}

// runSoakingWindow prints what the process holds at every twelfth of the time.
func runSoakingWindow(folder string) error {
	length, err := time.ParseDuration(os.Getenv(soakVariable))
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	w := newWindow(fyneapp.NewWithID(appID), inference.Options{}, fyne.Do)
	go func() {
		defer stop()
		user, began := newBrowser(w), time.Now()
		for part := range time.Duration(12) {
			for time.Since(began) < length*(part+1)/12 {
				time.Sleep(soakPace)
				w.dispatcher.post(func() {
					if w.session.Study() != nil {
						user.act()
					}
				})
			}
			time.Sleep(soakPace)
			stock := takeStock()
			fmt.Printf("%3.0f min: heap %.0f MB, resident %.0f MB, %d goroutines\n", time.Since(began).Minutes(), stock.heapMB, residentMB(), stock.goroutines)
		}
	}()
	return w.run(ctx, []string{folder})
}

// residentMB also counts what OpenGL and ONNX Runtime hold. It is 0 except on Linux.
func residentMB() float64 {
	sizes, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0
	}
	pages, _ := strconv.Atoi(strings.Fields(string(sizes))[1])
	return float64(pages*os.Getpagesize()) / 1e6
}
