package cli

import (
	"github.com/spf13/cobra"

	"sonolens/app/training"
)

func init() { register("synth", newSynthTissueCommand) }

func newSynthTissueCommand() *cobra.Command {
	var job training.TissueJob
	cmd := &cobra.Command{
		Use:   "tissue PHOTOGRAPHS [--masks STUDY] -o DIR",
		Short: "Make pictures of tissue with lesions from photographs of meat",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Photographs = args[0]
			job.Warn = warner(cmd)
			job.Progress = progress(cmd, "drawing")
			if err := job.Run(cmd.Context()); err != nil {
				return err
			}
			return printResult(cmd, map[string]any{"count": job.Count, "output": job.Output},
				"%d pictures and their masks in %s", job.Count, job.Output)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&job.Masks, "masks", "", "study whose masks give the lesions' shapes; only its train split, if it has one (default: made-up shapes)")
	flags.StringVarP(&job.Output, "output", "o", "", "the pictures' own folder")
	flags.IntVar(&job.Count, "count", 600, "number of pictures")
	flags.IntVar(&job.Size, "size", 256, "side of each picture in pixels")
	flags.Uint64Var(&job.Seed, "seed", 1, "seed of every random choice")
	_ = cmd.MarkFlagRequired("output")
	return cmd
}
