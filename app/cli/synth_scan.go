package cli

import (
	"github.com/spf13/cobra"

	"sonolens/app/synthesis"
)

func init() { register("synth", newSynthScanCommand) }

func newSynthScanCommand() *cobra.Command {
	want := synthesis.DefaultSimulation
	var output string
	cmd := &cobra.Command{
		Use:   "scan -o DIR",
		Short: "Simulate breast scans with their true masks",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := synthesis.Simulate(cmd.Context(), output, want, progress(cmd, "simulating")); err != nil {
				return err
			}
			return printResult(cmd, map[string]any{"count": want.Count, "output": output}, "%d simulated scans in %s", want.Count, output)
		},
	}
	addOutputFlag(cmd, &output, "folder for the scans and masks")
	cmd.Flags().IntVar(&want.Count, "count", want.Count, "number of scans")
	cmd.Flags().IntVar(&want.Size.X, "width", want.Size.X, "width in pixels")
	cmd.Flags().IntVar(&want.Size.Y, "height", want.Size.Y, "height in pixels")
	cmd.Flags().Uint64Var(&want.Seed, "random-seed", want.Seed, "the same seed gives the same scans")
	return cmd
}
