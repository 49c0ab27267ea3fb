package windows

import (
	"bytes"
	"debug/pe"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sonolens/app/apptest"
)

const (
	study     = `Étude 乳房`
	firstScan = study + `\simulated 1 benign.png`
)

func TestTheZipUnderWine(t *testing.T) {
	zip := os.Getenv("SONOLENS_WINDOWS_ZIP")
	if zip == "" {
		t.Skip("make test-windows runs it")
	}
	m := newMachine(t, zip)
	m.succeeds(t, "synth", "scan", "--count", "2", "-o", study)
	t.Run("contents", m.testContents)
	t.Run("doctor", m.testDoctor)
	t.Run("translating and outlining", m.testTranslatingAndOutlining)
	t.Run("names", m.testNames)
	t.Run("drives", m.testDrives)
	t.Run("open files", m.testOpenFiles)
	t.Run("window", m.testWindow)
	t.Run("a driver's crash", m.testDriversCrash)
}

func (m *machine) testContents(t *testing.T) {
	icon, err := os.ReadFile("icon.ico")
	apptest.Check(t, err)
	for name, subsystem := range map[string]uint16{launcher: pe.IMAGE_SUBSYSTEM_WINDOWS_GUI, "sonolens.exe": pe.IMAGE_SUBSYSTEM_WINDOWS_CUI} {
		program, err := pe.Open(filepath.Join(m.program, name))
		apptest.Check(t, err)
		resources, err := program.Section(".rsrc").Data()
		if got := program.OptionalHeader.(*pe.OptionalHeader64).Subsystem; got != subsystem || err != nil || !bytes.Contains(resources, icon[len(icon)-500:]) {
			t.Errorf("%s has subsystem %d, or no icon: %v", name, got, err)
		}
		apptest.Check(t, program.Close())
	}
	for _, name := range []string{"LICENSE", "docs/install.md", "licences/onnxruntime/LICENSE.txt", "licences/directml/NOTICE.txt", "licences/fyne.io/fyne/v2/LICENSE"} {
		_, err := os.Stat(filepath.Join(m.program, "doc", name))
		apptest.Check(t, err)
	}
}

func (m *machine) testDoctor(t *testing.T) {
	compile(t, "hold.c", filepath.Join(m.program, "gdcmconv.exe"))
	status, printed, _ := m.run(t, "doctor")
	if raw := regexp.MustCompile(`::|\.cc\b|tid\(|\bapt\b`).FindString(printed); status != 0 || raw != "" ||
		!strings.Contains(printed, `C:\Программы é\`) || !strings.Contains(printed, "ok  gdcmconv") || !strings.Contains(printed, "install FFmpeg") {
		t.Errorf("it exited with %d, and printed %q in\n%s", status, raw, printed)
	}
	bare := *m
	bare.env = slices.Concat(m.env, []string{"WINEDLLOVERRIDES=msvcp140="})
	bare.refuses(t, "Visual C++ Redistributable", "translate", study, "-o", "none")

	// Through the shell: a pipe, a redirection, and waiting for the status.
	script := `"%~1" --version | more > version.txt` + "\r\n" + `"%~1" nonsense 2> error.txt` + "\r\nexit %errorlevel%\r\n"
	apptest.Check(t, os.WriteFile(m.path("script.bat"), []byte(script), 0o666))
	apptest.Check(t, os.Symlink(m.program, m.path("program")))
	shell := m.command(t, "cmd", "/c", "script.bat", `C:\program\sonolens.exe`)
	_ = shell.Run()
	version, _ := os.ReadFile(m.path("version.txt"))
	message, _ := os.ReadFile(m.path("error.txt"))
	if shell.ProcessState.ExitCode() != 1 || !bytes.Contains(version, []byte("version")) || !bytes.Contains(message, []byte("no such file or command")) {
		t.Errorf("the script ended with %v, and wrote %q and %q", shell.ProcessState, version, message)
	}
}

func (m *machine) testTranslatingAndOutlining(t *testing.T) {
	m.succeeds(t, "translate", study, "-o", "übersetzt", "--shard", "2/2")
	m.succeeds(t, "translate", study, "-o", "übersetzt", "--shard", "1/2")
	m.succeeds(t, "translate", study, "-o", "übersetzt", "--merge")
	m.wantFiles(t, "übersetzt", ".sonolens|simulated 1 benign.png|simulated 2 malignant.png")
	m.succeeds(t, "segment", firstScan, "--method", "assist", "-o", "маска.png")
	if scores := m.succeeds(t, "compare", study+`\simulated 1 benign_mask.png`, "маска.png"); scores["dice"].(float64) < 0.7 {
		t.Errorf("it missed the lesion: %v", scores)
	}
}

func (m *machine) testNames(t *testing.T) {
	for _, name := range []string{"nul.png", "ab:c.png", "what?.png"} {
		m.refuses(t, "Windows allows no file", "convert", firstScan, name)
	}
	m.refuses(t, "cannot be part of a file name", "review", study, "--annotator", "aux", "--state", "done")

	if own, shouted := m.succeeds(t, "measure", firstScan), m.succeeds(t, "measure", strings.ToUpper(firstScan)); fmt.Sprint(own["lesions"]) != fmt.Sprint(shouted["lesions"]) || own["lesions"] == nil {
		t.Errorf("the scan measures %v, and in capitals %v", own, shouted)
	}

	apptest.Check(t, os.CopyFS(m.path("renamed"), os.DirFS(m.path(study))))
	m.succeeds(t, "translate", "renamed", "-o", "cased", "--keep-text")
	apptest.Check(t, os.Rename(m.path("renamed/simulated 1 benign.png"), m.path("renamed/Simulated 1 benign.png")))
	m.succeeds(t, "translate", "renamed", "-o", "cased", "--keep-text")
	m.wantFiles(t, "cased", ".sonolens|simulated 1 benign.png|simulated 2 malignant.png")
}

func (m *machine) testDrives(t *testing.T) {
	m.succeeds(t, "translate", firstScan, "-o", `D:\out`, "--keep-text")
	m.succeeds(t, "translate", study+`\simulated 2 malignant.png`, "-o", `D:\out`, "--keep-text")
	m.wantFiles(t, "../dosdevices/d:/out", ".sonolens|simulated 1 benign.png|simulated 2 malignant.png")
	m.refuses(t, "on one drive", "study", study, `D:\out`)
}

func (m *machine) testOpenFiles(t *testing.T) {
	convert := []string{"convert", firstScan, `held\a.png`}
	m.succeeds(t, convert...)
	release := m.hold(t, `held\a.png`, time.Hour)
	m.refuses(t, "open in another program", convert...)
	release()
	defer m.hold(t, `held\a.png`, 1500*time.Millisecond)()
	m.succeeds(t, convert...)
	m.wantFiles(t, "held", "a.png")

	temporaries, _ := filepath.Glob(m.path("users/*/Temp"))
	pixels, _ := filepath.Rel(m.drive, filepath.Join(temporaries[0], "sonolens-pixels"))
	apptest.Check(t, os.MkdirAll(m.path(pixels), 0o777))
	for _, name := range []string{"sonolens-in-use", "sonolens-left"} {
		apptest.Check(t, os.WriteFile(m.path(pixels+"/"+name), nil, 0o666))
	}
	defer m.hold(t, pixels+"/sonolens-in-use", time.Hour)()
	m.run(t, "--version")
	m.wantFiles(t, pixels, "sonolens-in-use")
}

func (m *machine) testWindow(t *testing.T) {
	apptest.DropMasks(t, m.path(study))
	window := m.command(t, filepath.Join(m.program, launcher), study)
	apptest.Check(t, window.Start())
	await(t, "the translation", func() bool { return m.colouredPixels(t) > 50000 })
	if titles := m.titles(); titles != study+" – Sonolens" {
		t.Errorf("the windows are %q", titles)
	}
	m.refuses(t, "open in another window", "review", strings.ToUpper(study), "--state", "done")

	await(t, "the stroke saved", func() bool {
		m.xdotool(t, "mousemove 420 400 sleep 0.5 key b sleep 0.5 mousedown 1 sleep 0.3 mousemove 470 410 sleep 0.3 mouseup 1 sleep 0.3 key ctrl+s")
		records, _ := filepath.Glob(m.path(study + "/annotations.sonolens/*/*.annotation.json"))
		return len(records) > 0
	})
	m.xdotool(t, "key ctrl+q")
	apptest.Check(t, window.Wait())
	if lesions, _ := m.succeeds(t, "measure", firstScan)["lesions"].([]any); len(lesions) != 1 {
		t.Errorf("the stroke came back as %v", lesions)
	}
	m.succeeds(t, "review", study, "--state", "done")

	failing := m.command(t, filepath.Join(m.program, launcher), "absent")
	apptest.Check(t, failing.Start())
	await(t, "the failure's dialog", func() bool { return m.titles() == "Sonolens has stopped" })
	_, _ = failing.Process.Kill(), failing.Wait()
}

func (m *machine) testDriversCrash(t *testing.T) {
	compile(t, "dxgi.c", filepath.Join(m.program, "dxgi.dll"), "-shared")
	if status, printed, _ := m.run(t, "doctor"); status == 0 {
		t.Fatal("it did not crash:", printed)
	}
	if status, _, said := m.run(t, "translate", firstScan, "-o", "after"); status != 0 || !strings.Contains(said, "crashed inside the GPU's driver (DirectML") {
		t.Errorf("the next start exited with %d: %s", status, said)
	}
}
