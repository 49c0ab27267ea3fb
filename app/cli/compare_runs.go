package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"sonolens/app/evaluate"
)

func init() { register("", newCompareRunsCommand) }

func newCompareRunsCommand() *cobra.Command {
	var methods []evaluate.Method
	var metric evaluate.Metric
	var output string
	reference := evaluate.Traced
	cmd := &cobra.Command{
		Use:   "compare-runs DIR DIR",
		Short: "Test one saved evaluation against another, case by case",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			var chosen [2]evaluate.Method
			if len(methods) > len(chosen) {
				return errors.New("--method takes one method, or one for each run")
			} else if len(methods) > 0 {
				chosen = [2]evaluate.Method{methods[0], methods[len(methods)-1]}
			}
			pairing, err := evaluate.CompareRuns([2]string(args), chosen, reference, metric)
			if err == nil && output != "" {
				err = pairing.Save(cmd.Context(), output)
			}
			if err != nil {
				return err
			}
			return printResult(cmd, pairing, "%s", pairing)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "also write the test and its plot into this folder")
	parsedFlag(cmd, &methods, parseMethods, "method", "METHOD[,METHOD]", "", "the method of both runs, or of each (default: each run's first)")
	choiceFlag(cmd, &reference, evaluate.References(), "against", "the reference")
	addMetricFlag(cmd, &metric)
	return cmd
}
