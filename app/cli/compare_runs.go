package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"sonolens/app/evaluate"
	"sonolens/app/outline"
)

func init() { register("", newCompareRunsCommand) }

func newCompareRunsCommand() *cobra.Command {
	var named []outline.MethodName
	var metric evaluate.Metric
	var output, label string
	var allPlots bool
	reference := evaluate.Traced
	cmd := &cobra.Command{
		Use:   "compare-runs DIR DIR",
		Short: "Test one saved evaluation against another, case by case",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseFlagsIf(cmd, output == "", "without -o", "all-plots"); err != nil {
				return err
			}
			var chosen [2]outline.MethodName
			if len(named) > len(chosen) {
				return errors.New("--method takes one method, or one for each run")
			} else if len(named) > 0 {
				chosen = [2]outline.MethodName{named[0], named[len(named)-1]}
			}
			pairing, err := evaluate.CompareRuns([2]string(args), chosen, reference, metric, label)
			if err == nil && output != "" {
				err = pairing.Save(cmd.Context(), output, allPlots)
			}
			if err != nil {
				return err
			}
			return printResult(cmd, pairing, "%s", pairing)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "also write the test and its plot into this folder")
	addAllPlotsFlag(cmd, &allPlots)
	addMethodsFlag(cmd, &named, "the method of both runs, or of each (default: each run's first)")
	choiceFlag(cmd, &reference, evaluate.References(), "against", "the reference")
	addMetricFlag(cmd, &metric)
	cmd.Flags().StringVar(&label, "label", "", "test one label's scores, by its name or number (default: the mean over the labels)")
	return cmd
}
