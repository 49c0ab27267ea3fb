// Package helper finds the programs that decode what is not decoded in process.
package helper

import (
	"context"
	"fmt"
	"os/exec"
)

// Program is a helper program.
type Program struct {
	Name    string `json:"name"`
	Purpose string `json:"purpose"`
	Path    string `json:"path"`            // empty if it was not found
	Fault   string `json:"fault,omitempty"` // why it does not work, though it was found
	Package string `json:"package"`         // the Debian package that has it
}

// The programs.
var (
	GDCM    = Program{Name: "gdcmconv", Purpose: "JPEG-LS, JPEG 2000 and 12-bit JPEG in DICOM", Package: "libgdcm-tools"}
	FFmpeg  = Program{Name: "ffmpeg", Purpose: "reading and writing video", Package: "ffmpeg"}
	FFprobe = Program{Name: "ffprobe", Purpose: "reading video", Package: "ffmpeg"}
)

// Command prepares a run of the program, or says how to get it.
func (p Program) Command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	path, err := exec.LookPath(p.Name)
	if err != nil {
		return nil, fmt.Errorf("the program %s is needed for %s and is not on the PATH (Debian and Ubuntu: sudo apt install %s)",
			p.Name, p.Purpose, p.Package)
	}
	return exec.CommandContext(ctx, path, args...), nil
}
