package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"sonolens/app/models"
	"sonolens/inference"
	"sonolens/inference/optimize"
)

func init() {
	register("model", newModelOptimizeCommand)
	register("model", newModelBenchCommand)
}

func parsePrecision(text string) (inference.Precision, error) {
	if precision := inference.Precision(text); slices.Contains([]inference.Precision{inference.Float32, inference.Int8, inference.Float16}, precision) {
		return precision, nil
	} else if text != "auto" {
		return "", errors.New("it must be auto, float32, int8 or float16")
	}
	return "", nil
}

func newModelOptimizeCommand() *cobra.Command {
	var job models.Optimization
	var calibrate, output string
	cmd := &cobra.Command{
		Use:   "optimize NAME|FILE --calibrate STUDY -o OUT.onnx",
		Short: "Rewrite a generator for speed",
		Long: "Rewrite a generator in the way that is fastest on this machine: exactly or in int8 for the CPU, in float16 for a GPU.\n" +
			fmt.Sprintf("Fidelity is measured on scans that were not calibrated on, and a result under %d dB is refused.\n", optimize.LeastPSNR) +
			"A test split is never used.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if job.Study, err = openDivided(cmd, []string{calibrate}); err != nil {
				return err
			}
			job.Model.Model, job.Progress = models.Resolve(args[0]), progress(cmd, "optimising")
			if err := checkRange(cmd, job.Model); err != nil {
				return err
			}
			result, err := job.Write(cmd.Context(), output)
			if err != nil {
				return err
			}
			return printResult(cmd, result, "%s\nWrote %s", result, output)
		},
	}
	addOutputFlag(cmd, &output, "the ONNX file to write")
	cmd.Flags().StringVar(&calibrate, "calibrate", "", "a folder of scans like those that it will translate")
	_ = cmd.MarkFlagRequired("calibrate") // the flag exists
	parsedFlag(cmd, &job.Precision, parsePrecision, "precision", "auto|float32|int8|float16", "auto", "use this one even if it is not the fastest")
	addRunFlags(cmd, &job.Model)
	noEffectIf(cmd, func() bool {
		return (job.Precision == inference.Int8 || job.Precision == inference.Float32) && job.Model.Device != inference.CPU
	}, "with that --precision, which is for the CPU", "device")
	return cmd
}

func newModelBenchCommand() *cobra.Command {
	var model inference.Options
	var reference string
	cmd := &cobra.Command{
		Use:   "bench STUDY",
		Short: "Measure a translator's speed on a device, and how near it is to the CPU",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := openStudy(cmd, args)
			if err != nil {
				return err
			}
			comparison, err := models.Bench(cmd.Context(), model, reference, s)
			if err != nil {
				return err
			}
			return printResult(cmd, comparison, "%s", comparison)
		},
	}
	addModelFlags(cmd, &model)
	modelFlag(cmd, &reference, "reference", "", "the model to compare with, such as an optimised one's original (default: the same)")
	return cmd
}
