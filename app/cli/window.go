package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newWindowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sonolens [PATH...]",
		Short: "Translate, outline and measure ultrasound scans",
		Args:  cobra.ArbitraryArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("this build has no window; see sonolens --help for its commands")
		},
	}
}
