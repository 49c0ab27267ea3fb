package ui

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/test"

	"sonolens/app"
	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/preset"
	"sonolens/app/session"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
)

const childVariable = "SONOLENS_TEST_WINDOW"

// TestMain doubles as the program for the tests of the real window, because OpenGL needs the main thread.
func TestMain(m *testing.M) {
	if folder := os.Getenv(childVariable); folder != "" {
		runReportingWindow(folder)
		return
	}
	if folder := os.Getenv(soakChild); folder != "" {
		if err := runSoakingWindow(folder); err != nil {
			panic(err)
		}
		return
	}
	os.Exit(m.Run())
}

// runReportingWindow answers each line "X Y" with where that pixel and the alpha slider are on the screen, and how things stand.
func runReportingWindow(folder string) {
	w := newWindow(fyneapp.NewWithID(appID), inference.Options{}, fyne.Do)
	go func() {
		for questions := bufio.NewScanner(os.Stdin); questions.Scan(); {
			var pixel image.Point
			_, _ = fmt.Sscan(questions.Text(), &pixel.X, &pixel.Y)
			w.dispatcher.post(func() { fmt.Println(describe(w, pixel)) })
		}
	}()
	if err := w.run(context.Background(), []string{folder}); err != nil {
		panic(err)
	}
}

type sighting struct {
	pixel, slider image.Point
	ready         bool
	alpha         float64
	saveState     string
}

func describe(w *window, pixel image.Point) string {
	at, slider := w.inspect.viewport.Locate(mask.Centre(pixel)), w.inspect.panel.contour.sliders.Numbers[segmenter.Alpha].Slider
	handle := w.app.Driver().AbsolutePositionForObject(slider).AddXY(slider.Size().Width/2, slider.Size().Height/2)
	return fmt.Sprintf("%d %d %d %d %v %v %q", int(at.X), int(at.Y), int(handle.X), int(handle.Y),
		w.session.Idle() && w.session.Input() != nil && w.stale == 0, w.session.Contour().Params.Alpha, w.session.SaveState())
}

// seedPixels counts the screen's pixels of a seed's colour, on the right pane.
func seedPixels(t *testing.T, display string) int {
	screen, err := exec.Command("ffmpeg", "-f", "x11grab", "-video_size", "340x720", "-i", strings.TrimPrefix(display, "DISPLAY=")+"+640,0",
		"-frames:v", "1", "-f", "rawvideo", "-pix_fmt", "rgb24", "-").Output()
	apptest.Check(t, err)
	return bytes.Count(screen, []byte{pipeline.HandleColor.R, pipeline.HandleColor.G, pipeline.HandleColor.B})
}

func TestTheRealWindow(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts an X server")
	}
	display, folder := apptest.StartXvfb(t), apptest.Study(t)
	path, truth, seed := apptest.First(t, folder)
	var log strings.Builder
	program := exec.Command(os.Args[0])
	program.Env, program.Stderr = append(os.Environ(), display, childVariable+"="+folder, "FYNE_SCALE=1", "XDG_CONFIG_HOME="+t.TempDir()), &log
	questions, _ := program.StdinPipe()
	answers, _ := program.StdoutPipe()
	apptest.Check(t, program.Start())
	defer func() { _ = program.Process.Kill() }()

	xdotool := func(args ...any) {
		command := exec.Command("xdotool", strings.Fields(fmt.Sprintln(args...))...)
		command.Env = append(os.Environ(), display)
		apptest.Check(t, command.Run())
	}
	// await repeats an action, since a window that is busy drawing merges or misses moves.
	await := func(what string, act func(), seen func(sighting) bool) (s sighting) {
		t.Helper()
		for range 150 {
			act()
			time.Sleep(200 * time.Millisecond)
			_, _ = fmt.Fprintln(questions, seed.X, seed.Y)
			_, err := fmt.Fscanf(answers, "%d %d %d %d %t %g %q\n", &s.pixel.X, &s.pixel.Y, &s.slider.X, &s.slider.Y, &s.ready, &s.alpha, &s.saveState)
			if apptest.Check(t, err); s.ready && seen(s) {
				return s
			}
		}
		t.Fatalf("never saw %s: %+v", what, s)
		return s
	}
	wait, always := func() {}, func(sighting) bool { return true }

	s := await("the scan", wait, always)
	await("the pointer", func() { xdotool("mousemove", s.pixel.X, s.pixel.Y) }, always)
	xdotool("key", "c", "click", 1)
	s = await("the seed on the translation", wait, func(sighting) bool { return seedPixels(t, display) > 4 })
	await("the pointer", func() { xdotool("mousemove", s.slider.X, s.slider.Y) }, always)
	xdotool("mousedown", 1)
	await("alpha follow the drag", func() { xdotool("mousemove_relative", 3, 0) }, func(s sighting) bool { return s.alpha != preset.Auto().Params.Alpha })
	xdotool("mouseup", 1)
	alpha := await("the last contour", wait, always).alpha
	xdotool("key", "ctrl+s")
	await("the save", wait, func(s sighting) bool { return s.saveState == "Saved" })
	xdotool("key", "ctrl+q")
	if err := program.Wait(); err != nil || strings.Contains(log.String(), "fyne.Do") {
		t.Errorf("the window ended with %v and logged:\n%s", err, &log)
	}

	store, err := annotation.OpenStore("")
	apptest.Check(t, err)
	record, err := store.Load(study.Case{Path: path}, apptest.Size)
	apptest.Check(t, err)
	if dice := apptest.Dice(t, truth, record.Frames[0].Layers[1]); dice < 0.7 || dice == 1 || record.History[len(record.History)-2].Contour.Params.Alpha != alpha || record.Frames[0].Origin != annotation.ByHand {
		t.Errorf("the saved mask has Dice %.2f and %+v", dice, record.History)
	}
}

func (d *dispatcher) idle() bool {
	d.guard.Lock()
	defer d.guard.Unlock()
	return len(d.queue) == 0
}

// testWindow runs on Fyne's test driver, with the test as its goroutine.
func testWindow(t *testing.T) (w *window, settle func()) {
	folder, loop := apptest.Study(t), apptest.NewLoop()
	w = newWindow(test.NewTempApp(t), inference.Options{Device: inference.CPU}, loop.Post)
	t.Cleanup(func() { apptest.Check(t, w.shutDown()) })
	settle = func() {
		loop.Until(t, func() bool { return w.session.Idle() && w.host.Workers.Idle() && w.stale == 0 && w.dispatcher.idle() })
	}
	w.openDropped([]fyne.URI{storage.NewFileURI(filepath.Clean(folder))})
	settle()
	return w, settle
}

func TestKeysWorkWhileASliderHasTheFocus(t *testing.T) {
	w, settle := testWindow(t)
	slider := w.inspect.panel.contour.sliders.Numbers[segmenter.Alpha].Slider
	for _, key := range []fyne.KeyName{fyne.KeyRight, fyne.KeyD, fyne.KeyB, fyne.KeyF} {
		slider.TypedKey(&fyne.KeyEvent{Name: key})
		settle()
	}
	s := w.session
	if s.Contour().Params.Alpha <= preset.Auto().Params.Alpha || s.Tool() != session.BrushTool || s.Summary(1).State != annotation.Done || s.Index() != 2 {
		t.Errorf("alpha %v, tool %s, case %d", s.Contour().Params.Alpha, s.Tool().Name, s.Index())
	}
	if w.inspect.panel.contour.content.Visible() {
		t.Error("the panel still shows the contour's options")
	}
}

func TestAVerdictIsGivenStraightAfterANoteIsTyped(t *testing.T) {
	w, settle := testWindow(t)
	note := w.inspect.panel.note
	w.Canvas().Focus(note)
	test.Type(note, "Too smooth")
	note.TypedKey(&fyne.KeyEvent{Name: fyne.KeyF5})
	settle()
	w.session.Step(-1)
	settle()
	if review := w.session.Review(); review.Note != "Too smooth" || review.Verdict != annotation.Verdicts()[1] || note.Editing() {
		t.Errorf("the review is %+v, and the note has the keys: %v", review, note.Editing())
	}
}

func TestQuittingWaitsUntilEditsCanBeSaved(t *testing.T) {
	w, settle := testWindow(t)
	// Files in the way of both folders stop root too.
	obstacles := []string{filepath.Join(w.session.Study().Root, study.AnnotationFolder), filepath.Join(app.Home(), "annotations")}
	apptest.Check(t, w.session.Flush())
	for _, path := range obstacles {
		apptest.Check(t, errors.Join(os.RemoveAll(path), os.WriteFile(path, nil, 0o666)))
	}
	closed := false
	w.SetOnClosed(func() { closed = true })
	w.session.Apply(edit.Grow)
	w.quit()
	w.Canvas().OnTypedKey()(&fyne.KeyEvent{Name: fyne.KeyEscape})
	if settle(); closed || !strings.Contains(w.status.notice.Text, "Not saved") {
		t.Errorf("closed: %v; notice: %q", closed, w.status.notice.Text)
	}
	apptest.Check(t, os.Remove(obstacles[0]))
	if w.quit(); !closed {
		t.Error("the window stayed open with everything saved")
	}
}

func TestTheNextWindowIsAsTheLastWasLeft(t *testing.T) {
	last, _ := testWindow(t)
	changeLook(last.session, func(look *pipeline.Look) { look.Comparison, look.Style = viewer.Wipe, pipeline.Hidden })
	last.session.SetBrushRadius(21)
	last.Resize(fyne.NewSize(1500, 900))
	last.rememberHabits()

	next := newWindow(last.app, inference.Options{Device: inference.CPU}, apptest.NewLoop().Post)
	defer func() { apptest.Check(t, next.shutDown()) }()
	look, size := next.session.Look(), next.Canvas().Size()
	if look.Comparison != viewer.Wipe || look.Style != pipeline.Filled || next.session.BrushRadius() != 21 || size.Width != 1500 {
		t.Errorf("it has %+v, a brush of %v and size %v", look, next.session.BrushRadius(), size)
	}
	if recent := next.recentMenu().ChildMenu.Items; len(recent) != 1 || !strings.HasSuffix(recent[0].Label, filepath.Base(last.session.Study().Root)) {
		t.Errorf("the recent studies are %v", recent)
	}
}

func TestALengthIsTypedStraightAfterItsLineIsDrawn(t *testing.T) {
	w, settle := testWindow(t)
	s := w.session
	s.SetTool(session.CalibrateTool)
	s.Press(session.Pointer{At: mask.Centre(image.Pt(10, 10))})
	s.Move(session.Pointer{At: mask.Centre(image.Pt(110, 10))})
	s.Release()
	settle()
	field := w.Canvas().Focused()
	test.Type(field, "50")
	field.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	if settle(); s.Setup().MMPerPixel != 0.5 || w.Canvas().Focused() != nil {
		t.Errorf("the scale is %v, and %T has the keys", s.Setup().MMPerPixel, w.Canvas().Focused())
	}
}

func TestEnterConfirmsAFormOnlyWhileItIsShown(t *testing.T) {
	w, _ := testWindow(t)
	confirmed := 0
	for _, keys := range [][]fyne.KeyName{{fyne.KeyReturn, fyne.KeyReturn}, {fyne.KeyEscape, fyne.KeyReturn}} {
		w.askForm("Form", "Go", nil, nil, func() { confirmed++ })
		for _, key := range keys {
			w.Canvas().OnTypedKey()(&fyne.KeyEvent{Name: key})
		}
	}
	if confirmed != 1 || w.Canvas().Overlays().Top() != nil {
		t.Errorf("it was confirmed %d times", confirmed)
	}
}

func TestEachKeyHasOneCommandAndIsInTheHelp(t *testing.T) {
	w, _ := testWindow(t)
	owners := map[string]string{}
	_, sheet := w.keySheet()
	for _, c := range w.commands {
		for _, key := range c.keys {
			if owner, taken := owners[key]; taken {
				t.Errorf("%s is both %q and %q", key, owner, c.title)
			}
			owners[key] = c.title
		}
		if len(c.keys) > 0 && !c.unlisted && !strings.Contains(fmt.Sprint(sheet[c.menu]), c.title) {
			t.Errorf("the help lacks %q", c.title)
		}
	}
}

func TestEveryWorkspaceFitsASmallScreen(t *testing.T) {
	w, settle := testWindow(t)
	for i, tab := range w.tabs.Items[1:] {
		w.tabs.SelectIndex(i + 1)
		settle()
		if size := w.workspaces[tab].Content().MinSize(); size.Width > 960 || size.Height > 590 {
			t.Errorf("%s needs %v, and would scroll sideways at 960, or down at 1280×720", tab.Text, size)
		}
	}
	// Full HD at a scale of 2, less the menu.
	w.tabs.SelectIndex(0)
	for _, group := range toolGroups {
		for _, entry := range group {
			w.session.SetTool(entry.tool)
			if settle(); w.Content().MinSize().Width > 960 || w.Content().MinSize().Height > 505 {
				t.Errorf("with %s the window needs %v", entry.tool.Name, w.Content().MinSize())
			}
		}
	}
}
