// Package helper finds the programs that decode what is not decoded in process.
package helper

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Program is a helper program.
type Program struct {
	Name    string `json:"name"`
	Purpose string `json:"purpose"`
	Path    string `json:"path"`            // empty if it was not found
	Fault   string `json:"fault,omitempty"` // why it does not work, though it was found
	Package string `json:"package"`         // the Debian package that has it
	Project string `json:"project"`
}

// The programs.
var (
	GDCM    = Program{Name: "gdcmconv", Purpose: "JPEG-LS, JPEG 2000 and 12-bit JPEG in DICOM", Package: "libgdcm-tools", Project: "GDCM"}
	FFmpeg  = Program{Name: "ffmpeg", Purpose: "reading and writing video", Package: "ffmpeg", Project: "FFmpeg"}
	FFprobe = Program{Name: "ffprobe", Purpose: "reading video", Package: "ffmpeg", Project: "FFmpeg"}
)

// Find looks on the PATH, and then beside Sonolens, which is where users of Windows can put a program.
func (p Program) Find() (string, error) {
	path, err := exec.LookPath(p.Name)
	if self, selfErr := os.Executable(); err != nil && selfErr == nil {
		return exec.LookPath(filepath.Join(filepath.Dir(self), p.Name))
	}
	return path, err
}

// Advice says how to get the program on this system.
func (p Program) Advice() string {
	switch runtime.GOOS {
	case "windows":
		return fmt.Sprintf("install %s, and add its folder to the PATH or copy its files beside sonolens.exe", p.Project)
	case "darwin":
		return "with Homebrew: brew install " + strings.ToLower(p.Project)
	}
	return "on Debian and Ubuntu: sudo apt install " + p.Package
}

// Command prepares a run of the program, or says how to get it.
func (p Program) Command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	path, err := p.Find()
	if err != nil {
		return nil, fmt.Errorf("the program %s is needed for %s and is not on the PATH (%s)", p.Name, p.Purpose, p.Advice())
	}
	return exec.CommandContext(ctx, path, args...), nil
}
