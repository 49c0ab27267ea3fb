package cli

import (
	"github.com/spf13/cobra"

	"sonolens/app/evaluate"
)

func init() { register("", newCompareCommand) }

func newCompareCommand() *cobra.Command {
	var mmPerPixel float64
	var labels []string
	cmd := &cobra.Command{
		Use:   "compare REFERENCE MASK",
		Short: "Score one mask against a reference mask: Dice, IoU, HD95 and more",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			comparison, err := evaluate.CompareFiles(args[0], args[1], mmPerPixel, labels)
			if err != nil {
				return err
			}
			return printResult(cmd, comparison, "%s", comparison)
		},
	}
	cmd.Flags().Float64Var(&mmPerPixel, "mm-per-pixel", 0, "the size of a pixel, for distances in millimetres (default: the reference's own)")
	addScoredLabelsFlag(cmd, &labels)
	return cmd
}

func addScoredLabelsFlag(cmd *cobra.Command, labels *[]string) {
	cmd.Flags().StringArrayVar(labels, "label", nil,
		"the labels to score, by name or number: 1,3 scores two, 1+2 merges two, all merges all, and 2=1 takes the scored masks' 1 for 2 (default: each by itself)")
}
