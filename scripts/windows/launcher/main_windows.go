// Launcher is "Start Sonolens.exe". Windows gives a program either a console, or no way to print to the shell and be
// waited for. So sonolens.exe has a console, and this starts it with that hidden.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

func main() {
	if err := run(); err != nil {
		text, _ := windows.UTF16PtrFromString(strings.ReplaceAll(err.Error(), "\x00", "")) // fails only on what was replaced
		_, _ = windows.MessageBox(0, text, windows.StringToUTF16Ptr("Sonolens has stopped"), windows.MB_ICONERROR)
		os.Exit(1)
	}
}

func run() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	path := filepath.Join(filepath.Dir(self), "sonolens.exe")
	if _, err := os.Stat(path); err != nil { // as when it is started from within the zip
		return fmt.Errorf("%s is missing: extract the whole zip file, and start Sonolens from the extracted folder", path)
	}
	program := exec.Command(path, os.Args[1:]...)
	program.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW} // ffmpeg then shows none either
	_, err = program.Output()
	if ended, ok := errors.AsType[*exec.ExitError](err); ok {
		return errors.New(explain(string(ended.Stderr)))
	}
	return err
}

// explain words for a dialog what the program printed as it failed.
func explain(printed string) string {
	const mostLines = 6
	if _, message, found := strings.Cut("\n"+printed, "\nsonolens: "); found {
		return message
	}
	if strings.Contains(printed, "window creation error") {
		return "The window needs OpenGL 2.1, which this display lacks. Install the graphics card's own driver, or on a remote desktop " +
			"ask for graphics acceleration. The command line works without it."
	}
	lines := strings.Split(strings.TrimSpace(printed), "\n")
	return "Sonolens ended unexpectedly. Your annotations were saved as you worked.\n\n" + strings.Join(lines[:min(len(lines), mostLines)], "\n")
}
