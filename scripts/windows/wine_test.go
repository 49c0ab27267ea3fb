// Package windows tests the Windows zip under Wine. Run it with make test-windows.
package windows

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sonolens/app/apptest"
)

// machine is a Windows of its own, with a screen, drives C: and D:, and the zip unpacked.
type machine struct {
	env     []string
	display string
	drive   string // C:
	program string // the unpacked folder
}

const launcher = "Start Sonolens.exe"

func newMachine(t *testing.T, zip string) *machine {
	prefix := t.TempDir()
	m := &machine{display: apptest.StartXvfb(t), drive: filepath.Join(prefix, "drive_c")}
	m.env = append(os.Environ(), m.display, "WINEPREFIX="+prefix, "WINEDEBUG=-all", "LC_ALL=C.UTF-8", "SONOLENS_HOME=", "SONOLENS_ORT=",
		// Wine would download the first two, and add to the desktop's menus with the third.
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=;dxgi=n,b",
		// Its Direct3D draws through OpenGL, where a second thread can lock up the software driver.
		"WINE_D3D_CONFIG=renderer=no3d")
	t.Cleanup(func() { _, _ = m.host("wineserver", "--kill").Run(), m.host("wineserver", "--wait").Run() })
	apptest.Check(t, m.host("wineserver", "--persistent").Run())
	apptest.Check(t, m.host("wineboot", "--init").Run())
	apptest.Check(t, os.Symlink(t.TempDir(), filepath.Join(prefix, "dosdevices", "d:")))
	compile(t, "bcryptprimitives.c", m.path("windows/system32/bcryptprimitives.dll"), "-shared", "-ladvapi32")
	compile(t, "hold.c", m.path("hold.exe"))

	apptest.Check(t, exec.Command("unzip", "-q", zip, "-d", m.path("Программы é")).Run())
	m.program = m.path("Программы é/" + strings.TrimSuffix(filepath.Base(zip), ".zip"))
	return m
}

func compile(t *testing.T, source, target string, flags ...string) {
	t.Helper()
	if said, err := exec.Command("x86_64-w64-mingw32-gcc", append([]string{"-o", target, "testdata/" + source}, flags...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
}

// path is this system's for a file on C:.
func (m *machine) path(name string) string { return filepath.Join(m.drive, name) }

func (m *machine) host(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = m.env
	return command
}

// command prepares a Windows program to run in C:\.
func (m *machine) command(t *testing.T, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, "wine", append([]string{program}, args...)...)
	command.Env, command.Dir, command.WaitDelay = m.env, m.drive, time.Second
	return command
}

func (m *machine) run(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, messages bytes.Buffer
	command := m.command(t, filepath.Join(m.program, "sonolens.exe"), args...)
	command.Stdout, command.Stderr = &out, &messages
	_ = command.Run() // the status tells
	return command.ProcessState.ExitCode(), out.String(), messages.String()
}

func (m *machine) succeeds(t *testing.T, args ...string) (result map[string]any) {
	t.Helper()
	if status, stdout, stderr := m.run(t, append(args, "--json")...); status != 0 || json.Unmarshal([]byte(stdout), &result) != nil {
		t.Fatalf("%q exited with %d: %s%s", args, status, stdout, stderr)
	}
	return result
}

func (m *machine) refuses(t *testing.T, want string, args ...string) {
	t.Helper()
	if status, _, stderr := m.run(t, args...); status != 1 || !strings.Contains(stderr, want) {
		t.Errorf("%q exited with %d and %q, want %q", args, status, stderr, want)
	}
}

// hold has another program keep a file open for a time.
func (m *machine) hold(t *testing.T, name string, duration time.Duration) (release func()) {
	t.Helper()
	holder := m.command(t, m.path("hold.exe"), name, fmt.Sprint(duration.Milliseconds()))
	printed, _ := holder.StdoutPipe()
	if apptest.Check(t, holder.Start()); !bufio.NewScanner(printed).Scan() {
		t.Fatal("cannot hold", name)
	}
	return func() { _, _ = holder.Process.Kill(), holder.Wait() }
}

func (m *machine) wantFiles(t *testing.T, folder, want string) {
	t.Helper()
	entries, _ := os.ReadDir(m.path(folder))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got := strings.Join(names, "|"); got != want {
		t.Errorf("%s holds %q, want %q", folder, got, want)
	}
}

func (m *machine) xdotool(t *testing.T, words string) {
	t.Helper()
	apptest.Check(t, m.host("xdotool", strings.Fields(words)...).Run())
}

// titles lists the windows on the screen.
func (m *machine) titles() string {
	names, _ := m.host("xdotool", "search", "--onlyvisible", "--name", ".", "getwindowname", "%@").Output()
	return cmp.Or(strings.TrimSpace(string(names)), "none")
}

// colouredPixels is how much of the screen is not grey.
func (m *machine) colouredPixels(t *testing.T) (count int) {
	screen, err := exec.Command("ffmpeg", "-f", "x11grab", "-i", strings.TrimPrefix(m.display, "DISPLAY="), "-frames:v", "1", "-f", "rawvideo", "-pix_fmt", "rgb24", "-").Output()
	apptest.Check(t, err)
	for i := 0; i+2 < len(screen); i += 3 {
		if int(screen[i]) > int(screen[i+2])+15 {
			count++
		}
	}
	return count
}

func await(t *testing.T, what string, seen func() bool) {
	t.Helper()
	for range 200 {
		if seen() {
			return
		}
		time.Sleep(time.Second)
	}
	t.Fatal("never saw", what)
}
