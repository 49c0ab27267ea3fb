package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/inference"
)

func newWindowCommand() *cobra.Command {
	var model inference.Options
	cmd := &cobra.Command{
		Use:   "sonolens [PATH...]",
		Short: "Translate, outline and measure ultrasound scans",
		Long: "Translate, outline and measure ultrasound scans. For research, not for diagnosis.\n" +
			"Without a command, the window opens on the given scans and folders, else on the last study, else on simulated samples.",
		Args:                       cobra.ArbitraryArgs,
		SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, paths []string) error {
			for _, path := range paths {
				if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
					if alike := cmd.SuggestionsFor(path); len(alike) > 0 {
						return fmt.Errorf("%s: no such file or command; did you mean %s?", path, strings.Join(alike, " or "))
					}
					return fmt.Errorf("%s: no such file or command", path)
				}
			}
			return showWindow(cmd.Context(), paths, model)
		},
	}
	addModelFlags(cmd, &model)
	checkFirst(cmd, func() error { return refuseFlags(cmd, "on the window", "json") })
	return cmd
}
