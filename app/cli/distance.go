package cli

import (
	"github.com/spf13/cobra"

	"sonolens/app/realism/distance"
	"sonolens/app/realism/imageset"
	"sonolens/app/report"
	"sonolens/app/report/plots"
)

func init() { register("", newDistanceCommand) }

func newDistanceCommand() *cobra.Command {
	var job distance.Job
	var plot string
	var page plots.Page
	cmd := &cobra.Command{
		Use:   "distance REAL OTHER...",
		Short: "Measure how far sets of images lie from a real one",
		Long: "Gives the Fréchet distance between two folders on radiomic features, with an interval and the real-against-real floor.\n" +
			"With --model it is on the features of a network, such as DINOv2, beside the kernel distance. On Inception-v3 these two are FID and KID.",
		Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if plot != "" {
				if err := checkPlot(cmd, plot, page); err != nil {
					return err
				}
			}
			reading := progress(cmd, "reading")
			job.Real, job.Others, job.Warn = args[0], args[1:], warner(cmd)
			job.Progress = func(_ string, done, total int) { reading(done, total) }
			results, err := job.Run(cmd.Context())
			if err == nil && plot != "" {
				err = report.SavePlot(plot, results.Figure(), page)
			}
			if err != nil {
				return err
			}
			if len(results) > 1 {
				return printTables(cmd, map[string]any{"sets": results}, results)
			}
			return printTables(cmd, results[0], results)
		},
	}
	addModelFlags(cmd, &job.Network)
	network := cmd.Flags().Lookup("model")
	job.Network.Model, network.DefValue, network.Usage = "", "", "DINOv2 or Inception-v3 as timm's .safetensors, or an ONNX network whose first output is the features (default: radiomic features)"
	noEffectWithout(cmd, "model", "device", "range")
	addExcludeFlag(cmd, &job.Exclude)
	addAreaFlag(cmd, &job.Area)
	addMarkdownFlag(cmd)
	cmd.Flags().StringVar(&plot, "plot", "", "also draw the distance beside its floor, as .png, .svg or .pdf")
	addPageFlags(cmd, &page)
	noEffectWithout(cmd, "plot", pageFlags...)
	return cmd
}

func addExcludeFlag(cmd *cobra.Command, target *imageset.Exclusion) {
	parsedFlag(cmd, target, imageset.ParseExclusion, "exclude", "LIST", "",
		"real patients whom the generators learned from, such as p7,p301..p450, or "+imageset.Nobody)
}
