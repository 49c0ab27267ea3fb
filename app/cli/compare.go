package cli

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"sonolens/app/evaluate"
)

func init() { register("", newCompareCommand) }

func newCompareCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compare REFERENCE MASK",
		Short: "Score a mask against a reference: Dice, centre error and area index",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			scores, err := evaluate.CompareFiles(args[0], args[1])
			if err != nil {
				return err
			}
			centreError := fmt.Sprintf("%.3f%%", scores.CenterErrorPct)
			if math.IsNaN(scores.CenterErrorPct) {
				centreError = "undefined (a mask is empty)"
			}
			return report(cmd, scores, "Dice %.4f, centre error %s, area index %.3f%%", scores.Dice, centreError, scores.AreaIndexPct)
		},
	}
}
