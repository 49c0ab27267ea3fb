package cli

import (
	"github.com/spf13/cobra"

	"sonolens/app/training"
	"sonolens/inference"
	"sonolens/inference/train"
)

func init() { register("train", newTrainLetteringCommand) }

func newTrainLetteringCommand() *cobra.Command {
	var job training.LetteringJob
	cmd := &cobra.Command{
		Use:   "lettering SCANS... --fonts DIR -o RUN",
		Short: "Train the network that finds burned-in text, on made-up words over scans that have none",
		Long: "Train the network that finds burned-in text, on made-up words over scans that have none.\n" +
			"To use it in place of the built-in one, set " + inference.LetteringVariable + " to RUN/lettering.onnx.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Scans, job.Warn, job.OnStart = args, warner(cmd), placementSayer(cmd)
			job.OnStep = func(record train.Record, total int) { sayStep(cmd, record, total) }
			result, err := job.Run(cmd.Context())
			if err != nil {
				return err
			}
			return printResult(cmd, result, "%d steps on %d scans: %s", result.Steps, result.Scans, result.Model)
		},
	}
	flags := cmd.Flags()
	addOutputFlag(cmd, &job.Output, "the run's folder")
	flags.StringVar(&job.Fonts, "fonts", "", "folder of TrueType and OpenType fonts to write in")
	_ = cmd.MarkFlagRequired("fonts") // the flag exists
	flags.IntVar(&job.Steps, "steps", 14000, "steps of training")
	flags.Uint64Var(&job.Seed, "seed", 1, "seed of every random choice")
	parsedFlag(cmd, &job.Device, inference.ParseDevice, "device", "auto|cpu|gpu", string(inference.Auto), "where to train; a GPU must have CUDA")
	flags.IntVar(&job.Threads, "threads", 0, "cores to use; 0 for all")
	return cmd
}
