package apptest

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// StartXvfb starts an X server of 1280×720 for the test, and returns the environment entry that names it.
func StartXvfb(tb testing.TB, options ...string) (display string) {
	for _, program := range []string{"Xvfb", "xdotool", "ffmpeg"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
			tb.Skip(program, "is not installed")
		}
	}
	server := exec.Command("Xvfb", append(options, "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset")...)
	output, err := server.StdoutPipe()
	Check(tb, err)
	Check(tb, server.Start())
	tb.Cleanup(func() { _, _ = server.Process.Signal(syscall.SIGTERM), server.Wait() })
	_, err = fmt.Fscan(output, &display)
	Check(tb, err)
	return "DISPLAY=:" + display
}
