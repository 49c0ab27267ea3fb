package scan

import (
	"os/exec"

	"sonolens/viewer/scan/internal/helper"
)

// Helper is a program that some formats need: its Name, Purpose, Path (empty if missing) and Debian Package.
type Helper = helper.Program

// Helpers lists the helper programs and where each was found.
func Helpers() []Helper {
	helpers := []Helper{helper.GDCM, helper.FFmpeg, helper.FFprobe}
	for i := range helpers {
		if path, err := exec.LookPath(helpers[i].Name); err == nil {
			helpers[i].Path = path
		}
	}
	return helpers
}
