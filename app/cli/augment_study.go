package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"sonolens/app/batch"
	"sonolens/app/realism/augment"
)

func init() { register("", newAugmentStudyCommand) }

func newAugmentStudyCommand() *cobra.Command {
	job := augment.Job{Design: augment.DefaultDesign()}
	var forNNUNet bool
	cmd := &cobra.Command{
		Use:   "augment-study REAL SYNTHETIC... -o DIR",
		Short: "Measure what synthetic images add to a segmenter's training",
		Long: "Trains U-Nets on shares of a real set, alone and with each synthetic set, in three folds by patient,\n" +
			"and scores them on real test patients. An interrupted run goes on where it stopped.",
		Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Real, job.Synthetic, job.Warn = args[0], args[1:], warner(cmd)
			if forNNUNet {
				export, err := job.ExportNNUNet(cmd.Context())
				if err != nil {
					return err
				}
				return printResult(cmd, export, "%s", export)
			}
			job.Progress = func(p augment.Progress) {
				if p.Name != "" && p.Step == 0 {
					say(cmd, "U-Net %d/%d: %s", p.Done+1, p.Total, p.Name)
				}
			}
			result, err := job.Run(cmd.Context())
			if errors.Is(err, batch.ErrShardDone) {
				return reportShard(cmd, job.Shard)
			} else if err != nil {
				return err
			}
			return printTables(cmd, result, result)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addOutputFlag(cmd, &job.Output, "folder for the U-Nets and the results")
	flags.IntSliceVar(&job.Shares, "shares", job.Shares, "percentages of the labelled real patients")
	flags.IntVar(&job.Labelled, "labelled", 0, "the most real images that 100% stands for (default: all but the test's)")
	addExcludeFlag(cmd, &job.Exclude)
	flags.BoolVar(&job.FilePerPatient, "file-per-patient", false, "real files without a known patient are each of a different one")
	flags.IntVar(&job.Label, "label", 0, `the structure's number in the real masks (default: that named "LV cavity" with the mitral valve, else 1)`)
	flags.IntVar(&job.SyntheticLabel, "synthetic-label", 0, "its number in the synthetic masks (default: likewise)")
	flags.IntVar(&job.Size, "size", job.Size, "side of the square that images are resized to")
	flags.IntVar(&job.Batch, "batch", job.Batch, "images in a step")
	flags.IntVar(&job.Steps, "steps", job.Steps, "steps for each U-Net")
	choiceFlag(cmd, &job.Mix, augment.Mixes(), "mix", "even draws real and synthetic images equally often; staged ends on the real ones alone; union is the paper's")
	flags.Uint64Var(&job.Seed, "seed", job.Seed, "seed of the split and of training")
	addAllPlotsFlag(cmd, &job.AllPlots)
	flags.StringVar(&job.Quiz, "quiz", "", "a quiz on the same sets, whose answers join the ranking")
	addDeviceFlag(cmd, &job.Device)
	flags.IntVar(&job.Threads, "threads", 0, "cores to train on; 0 for all")
	addShardFlags(cmd, &job.Shard, &job.Merge)
	flags.BoolVar(&forNNUNet, "nnunet", false, "train nothing, and write the images and splits as an nnU-Net data set")
	cmd.MarkFlagsMutuallyExclusive("nnunet", "shard", "merge")
	addMarkdownFlag(cmd)
	noEffectWith(cmd, "nnunet", "size", "batch", "steps", "mix", "quiz", "device", "threads", "markdown", "all-plots")
	return cmd
}
