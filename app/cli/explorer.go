//go:build !headless

package cli

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/inconshreveable/mousetrap"
	"github.com/spf13/cobra"
)

func init() { cobra.MousetrapHelpText = "" } // else a double click on Windows only says to use the command line

// handOver has the launcher open the window, if Windows's Explorer started this program and so gave it a console.
func handOver() bool {
	self, err := os.Executable()
	if err != nil || !mousetrap.StartedByExplorer() {
		return false
	}
	return exec.Command(filepath.Join(filepath.Dir(self), "Start Sonolens.exe"), os.Args[1:]...).Start() == nil
}
