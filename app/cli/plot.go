package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/app/evaluate"
	"sonolens/app/report"
	"sonolens/app/report/plots"
)

func init() { register("", newPlotCommand) }

func newPlotCommand() *cobra.Command {
	var path string
	var page plots.Page
	plot := evaluate.Plot{Kind: evaluate.ViolinPlot, Reference: evaluate.Traced}
	cmd := &cobra.Command{
		Use:     "plot RUN -o FILE",
		Short:   "Draw one figure of a saved evaluation or sweep, at the size that a paper needs",
		Long:    "Draw one figure of a saved evaluation, or a sweep's heat map, as PNG, SVG or PDF, and print its caption.",
		Example: "  sonolens plot results -o figure2.pdf --metric dice,hd95_px --method translation,scan --width 170 --height 70",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			draw := func(folder string) (plots.Figure, string, error) { return evaluate.PlotSaved(folder, plot) }
			isSweep := report.Holds(args[0], report.SweepFile)
			if isSweep {
				draw = evaluate.PlotSavedSweep
			}
			err := cmp.Or(
				refuseFlagsIf(cmd, isSweep, "on a sweep", "kind", "metric", "method", "label", "against"),
				refuseFlagsIf(cmd, plot.Kind == evaluate.BlandAltmanPlot, "on a Bland–Altman plot, which is of size", "metric"),
				checkPlot(cmd, path, page))
			if err != nil {
				return err
			}
			figure, caption, err := draw(args[0])
			if err == nil {
				err = report.SavePlot(path, figure, page)
			}
			if err != nil {
				return err
			}
			return printResult(cmd, map[string]string{"output": path, "caption": caption}, "%s", caption)
		},
	}
	addOutputFlag(cmd, &path, "the figure's file: .png, .svg or .pdf")
	choiceFlag(cmd, &plot.Kind, evaluate.PlotKinds(), "kind", "what to draw")
	parsedFlag(cmd, &plot.Metrics, parseMetrics, "metric", "LIST", evaluate.Dice.String(), "the scores, each in a panel of its own")
	addMethodsFlag(cmd, &plot.Methods, "the methods to show (default: all of the run's)")
	choiceFlag(cmd, &plot.Reference, evaluate.References(), "against", "the reference")
	cmd.Flags().StringVar(&plot.Label, "label", "", "show one label, by its name or number")
	addPageFlags(cmd, &page)
	return cmd
}

func parseMetrics(text string) (list []evaluate.Metric, err error) {
	for name := range strings.SplitSeq(text, ",") {
		metric, err := annotation.Parse(name, evaluate.Metrics())
		if err != nil {
			return nil, err
		}
		list = append(list, metric)
	}
	return list, nil
}

var pageFlags = []string{"width", "height", "dpi", "dark"}

func addPageFlags(cmd *cobra.Command, page *plots.Page) {
	cmd.Flags().Float64Var(&page.Width, "width", 0, "the figure's width in millimetres (default: by its panels)")
	cmd.Flags().Float64Var(&page.Height, "height", 0, "the figure's height in millimetres (default: by its panels)")
	cmd.Flags().IntVar(&page.DPI, "dpi", plots.PrintDPI, "the resolution of a PNG")
	cmd.Flags().BoolVar(&page.Dark, "dark", false, "draw light on dark, for slides")
}

func addAllPlotsFlag(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVar(all, "all-plots", false, "save each plot as PNG, SVG and PDF, light and dark (default: one PNG)")
}

func checkPlot(cmd *cobra.Command, path string, page plots.Page) error {
	return cmp.Or(report.CheckPlot(path, page), refuseFlagsIf(cmd, !strings.HasSuffix(strings.ToLower(path), ".png"), "on SVG and PDF, which have no pixels", "dpi"))
}
