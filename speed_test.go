package main

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/app/study"
	"sonolens/assets/sharedtest"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/scan"
)

// The usual sizes of a study and a cine.
const usualCases, usualFrames = 20, 10

// timedCommands run in order, in a folder with study/, scan.png, scan_mask.png and cine.dcm. Short ones run many times.
var timedCommands = []struct {
	name, line string
	runs       int
}{
	{"version", "--version", 21},
	{"info", "info cine.dcm", 11},
	{"convert", "convert scan.png OUT.png", 11},
	{"segment-gac", "segment scan.png --method gac --seed SEED -o OUT.png", 31},
	{"segment-assist", "segment scan.png --method assist --seed SEED -o OUT.png", 5},
	{"segment-automatic", "segment scan.png --method automatic -o OUT.png", 3},
	{"segment-translation", "segment scan.png --method translation --seed SEED -o OUT.png", 3},
	{"translate-one", "translate scan.png -o OUT", 5},
	{"render", "render scan.png -o OUT.png", 3},
	{"measure", "measure scan.png", 5},
	{"compare", "compare scan_mask.png scan_mask.png", 5},
	{"edit", "edit scan.png smooth", 5},
	{"carry", "carry cine.dcm --from 0 --to LAST", 1},
	{"areas", "areas cine.dcm --plot OUT.png", 1},
	{"render-cine", "render cine.dcm -o OUT.mp4", 1},
	{"study", "study study", 3},
	{"report", "report study -o OUT.pdf", 1},
	{"translate", "translate study -o OUT", 1},
	{"trust", "trust study", 1},
	{"evaluate", "evaluate study -o scores", 1},
	{"evaluate-clicks", "evaluate study --method assistant --corrections 2 --save-masks -o clicks", 1},
	{"plot", "plot scores -o OUT.pdf", 3},
	{"compare-runs", "compare-runs scores clicks", 3},
	{"sweep", "sweep study -o OUT", 1},
	{"prelabel", "prelabel study --with-masks", 1},
	{"review", "review study", 5},
	{"export", "export study --format coco -o coco", 1},
	{"export-yolo", "export study --format yolo -o OUT", 1},
	{"import", "import study coco --format coco --annotator second", 1},
	{"import-again", "import study coco --format coco --annotator third", 1},
	{"agreement", "agreement study", 1},
	{"review-done", "review study --state done", 1},
	{"learn", "learn study --steps 5", 1},
	{"synth-scan", "synth scan --count CASES -o simulated", 1},
	{"distance", "distance study simulated", 1},
	{"synth-tee", "synth tee --view me-4ch --count CASES -o OUT", 1},
	{"synth-tee-cine", "synth tee --view me-4ch --count 1 --frames FRAMES -o OUT", 1},
}

// workbench is a folder of inputs for the built program.
type workbench struct {
	program, folder string
	words           *strings.Replacer
}

// newWorkbench makes inputs with scale times the usual pixels, frames and cases.
func newWorkbench(b *testing.B, scale int) workbench {
	w := workbench{program: filepath.Join(sharedtest.Root(), "bin", "sonolens"), folder: b.TempDir()}
	if _, err := os.Stat(w.program); err != nil {
		b.Skip("make timings builds the program first")
	}
	busi, err := study.Open(sharedtest.Path(b, "busi/benign"))
	apptest.Check(b, err)
	cases, frames := min(usualCases*scale, len(busi.Cases)), usualFrames*scale
	apptest.Check(b, os.Mkdir(w.path("study"), 0o777))
	for _, c := range busi.Cases[:cases] {
		for _, path := range append([]string{c.Path}, c.MaskPaths...) {
			apptest.Check(b, os.Symlink(path, w.path("study", filepath.Base(path))))
		}
	}
	seed := w.copyScan(b, busi.Cases[1], scale)
	apptest.WritePNG(b, w.path("cine_mask.png"), apptest.Cine(b, w.path("cine.dcm"), frames)[0].Gray())
	w.words = strings.NewReplacer("SEED", fmt.Sprintf("%d,%d", seed.X, seed.Y), "LAST", strconv.Itoa(frames-1), "FRAMES", strconv.Itoa(frames),
		"CASES", strconv.Itoa(cases))
	return w
}

func (w workbench) path(names ...string) string {
	return filepath.Join(w.folder, filepath.Join(names...))
}

// copyScan returns a pixel in the copy's lesion.
func (w workbench) copyScan(b *testing.B, c study.Case, scale int) image.Point {
	picture, err := scan.ReadFrame(c.Path, 0)
	apptest.Check(b, err)
	lesion, err := scan.ReadMask(c.MaskPaths[0])
	apptest.Check(b, err)
	size := picture.Size().Mul(int(100 * math.Sqrt(float64(scale)))).Div(100)
	lesion = lesion.Resize(size)
	apptest.WritePNG(b, w.path("scan.png"), picture.Resize(size).RGBA())
	apptest.WritePNG(b, w.path("scan_mask.png"), lesion.Gray())
	seed, _ := metrics.DeepestPoint(lesion)
	return seed
}

// command has a new home, so that it finds nothing that an earlier run has cached.
func (w workbench) command(b *testing.B, line string) *exec.Cmd {
	home := b.TempDir()
	words := strings.Fields(w.words.Replace(line))
	for i := range words {
		words[i] = strings.Replace(words[i], "OUT", filepath.Join(home, "out"), 1)
	}
	command := exec.Command(w.program, words...)
	command.Dir, command.Env = w.folder, append(os.Environ(), app.HomeVariable+"="+home, "XDG_CACHE_HOME="+home, "XDG_CONFIG_HOME="+home)
	return command
}

func cpuTime(ended *exec.Cmd) time.Duration {
	return ended.ProcessState.UserTime() + ended.ProcessState.SystemTime()
}

// timings gathers measurements by their unit.
type timings map[string][]time.Duration

func (t timings) add(unit string, took time.Duration) { t[unit] = append(t[unit], took) }

func (t timings) reportMedians(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit, times := range t {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, unit)
	}
}

// BenchmarkProcess times the built program from its start, as a user meets it.
func BenchmarkProcess(b *testing.B) {
	scale, err := strconv.Atoi(cmp.Or(os.Getenv("SONOLENS_SCALE"), "1"))
	apptest.Check(b, err)
	w := newWorkbench(b, scale)
	b.Run("window", func(b *testing.B) { w.timeWindow(b, "study") })
	b.Run("window-first-ever", func(b *testing.B) { w.timeWindow(b, "") })
	for _, timed := range timedCommands {
		b.Run(timed.name, func(b *testing.B) {
			times := timings{}
			for range timed.runs {
				command, began := w.command(b, timed.line), time.Now()
				if output, err := command.CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, output)
				}
				times.add("ms", time.Since(began))
				times.add("cpu-ms", cpuTime(command))
			}
			times.reportMedians(b)
		})
	}
}

// timeWindow watches the X server's own pixels: one of the status line, and one in the middle of each pane.
func (w workbench) timeWindow(b *testing.B, line string) {
	const width, height = 1280, 720
	folder := b.TempDir()
	display := apptest.StartXvfb(b, "-fbdir", folder)
	screen, err := os.Open(filepath.Join(folder, "Xvfb_screen0"))
	apptest.Check(b, err)
	defer func() { _ = screen.Close() }()
	file, err := screen.Stat()
	apptest.Check(b, err)
	await := func(at image.Point, seen func(blue, red byte) bool) {
		var pixel [4]byte
		for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(2 * time.Millisecond) {
			_, err := screen.ReadAt(pixel[:], file.Size()-int64(4*((height-at.Y)*width-at.X)))
			if apptest.Check(b, err); seen(pixel[0], pixel[2]) {
				return
			}
		}
		b.Fatalf("the pixel at %v stayed %v", at, pixel)
	}
	times, corner := timings{}, image.Pt(2, height-2)
	shaders := b.TempDir() // Mesa compiles them only once
	for range 5 {
		command, began := w.command(b, line), time.Now()
		command.Env = append(command.Env, display, "FYNE_SCALE=1", "MESA_SHADER_CACHE_DIR="+shaders)
		apptest.Check(b, command.Start())
		await(corner, func(blue, _ byte) bool { return blue > 0 })
		times.add("ms-to-window", time.Since(began))
		await(image.Pt(400, 300), func(blue, red byte) bool { return blue > 0 && blue == red })
		times.add("ms-to-scan", time.Since(began))
		await(image.Pt(790, 300), func(blue, red byte) bool { return red > blue })
		times.add("ms-to-translation", time.Since(began))
		_, _ = command.Process.Kill(), command.Wait()
		times.add("cpu-ms", cpuTime(command))
		await(corner, func(blue, _ byte) bool { return blue == 0 })
	}
	times.reportMedians(b)
}
