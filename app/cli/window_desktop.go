//go:build !headless

package cli

import (
	"context"
	"errors"
	"os"
	"runtime"

	"sonolens/inference"
	"sonolens/ui"
)

func showWindow(ctx context.Context, paths []string, model inference.Options) error {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" {
		return errors.New("there is no display for the window (DISPLAY is not set); see sonolens --help for commands that need none")
	}
	if handOver() {
		return nil
	}
	return ui.Run(ctx, paths, model)
}
