package cli

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"sonolens/app/evaluate"
	"sonolens/app/report"
	"sonolens/segmenter/metrics"
)

func init() { register("", newCompareCommand) }

func newCompareCommand() *cobra.Command {
	var mmPerPixel float64
	cmd := &cobra.Command{
		Use:   "compare REFERENCE MASK",
		Short: "Score a mask against a reference: overlap, centre error, area index and surface distances",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			scores, err := evaluate.CompareFiles(args[0], args[1], mmPerPixel)
			if err != nil {
				return err
			}
			object, lines := map[evaluate.Metric]*float64{}, [][]string{}
			for _, metric := range evaluate.Metrics() {
				if metric.InMillimetres() && mmPerPixel == 0 {
					continue
				}
				text := fmt.Sprintf("%.4f", scores[metric])
				if math.IsNaN(scores[metric]) {
					text = "undefined (a mask is empty)"
				}
				object[metric], lines = metrics.Defined(scores[metric]), append(lines, []string{metric.Title(), text})
			}
			return printResult(cmd, object, "%s", report.Columns(lines))
		},
	}
	cmd.Flags().Float64Var(&mmPerPixel, "mm-per-pixel", 0, "the size of a pixel, for distances in millimetres")
	return cmd
}
