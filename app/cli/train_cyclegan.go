package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/training"
	"sonolens/inference/train"
)

func init() { register("train", newTrainCycleGANCommand) }

func newTrainCycleGANCommand() *cobra.Command {
	job := training.Job{Settings: train.DefaultSettings()}
	cmd := &cobra.Command{
		Use:   "cyclegan SCANS --tissue DIR -o RUN",
		Short: "Train a translator from scans to tissue",
		Long: "Train a translator from scans to tissue, on the train split where SCANS has one.\n" +
			"Repeat the command to resume a run that was stopped.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Scans = args[0]
			job.Warn = func(message string) { say(cmd, "%s", message) }
			job.OnStep = func(record train.Record, total int) { sayStep(cmd, record, total) }
			result, err := job.Run(cmd.Context())
			if err != nil {
				return err
			}
			return report(cmd, result, "%d steps on %d scans: %s", result.Steps, result.Scans, result.ToTissue)
		},
	}
	flags, s := cmd.Flags(), &job.Settings
	flags.SortFlags = false
	flags.StringVarP(&job.Output, "output", "o", "", "the run's folder")
	flags.StringVar(&job.Tissue, "tissue", "", "folder of tissue pictures, such as \"synth tissue\" makes")
	flags.StringArrayVar(&job.From, "from", nil, "start with the weights of the run in this folder; repeat it to join runs")
	flags.StringVar((*string)(&s.Architecture), "architecture", string(s.Architecture), "compact, or the paper's resnet")
	flags.BoolVar(&s.Guided, "guided", s.Guided, "learn from masks where to draw lesions; --guided=false is the paper's unpaired method")
	flags.IntVar(&s.Size, "size", s.Size, "side of the square that pictures are resized to")
	flags.IntVar(&s.LesionSteps, "lesion-steps", s.LesionSteps, "steps of mask guidance, 8 scans each")
	flags.IntVar(&s.WarmSteps, "warm-steps", s.WarmSteps, "steps of warm start")
	flags.IntVar(&s.CycleSteps, "cycle-steps", s.CycleSteps, "steps of CycleGAN")
	flags.Float64Var(&s.Rate, "rate", s.Rate, "learning rate of the CycleGAN steps")
	flags.StringVar((*string)(&s.Adversarial), "adversarial", string(s.Adversarial), "least-squares, or the paper's log")
	flags.Float64Var(&s.CycleWeight, "cycle-weight", s.CycleWeight, "weight of the cycle loss")
	flags.StringVar((*string)(&s.Anchor), "anchor", string(s.Anchor), "the paper's opposite loss, or CycleGAN's identity")
	flags.Float64Var(&s.AnchorWeight, "anchor-weight", s.AnchorWeight, "weight of the opposite or identity loss")
	flags.Float64Var(&s.SketchWeight, "sketch-weight", s.SketchWeight, "weight of the pull towards the scan's own layers, with guidance")
	flags.IntVar(&s.Pool, "pool", s.Pool, "past fakes kept for each critic")
	flags.Uint64Var(&s.Seed, "seed", s.Seed, "seed of every random choice")
	flags.StringVar(&job.Title, "title", "Tissue", "the model's name in the window")
	flags.IntVar(&job.SaveEvery, "save-every", 500, "steps between checkpoints")
	flags.IntVar(&job.Threads, "threads", 0, "cores to use; 0 for all")
	_ = cmd.MarkFlagRequired("output")
	return cmd
}

func sayStep(cmd *cobra.Command, record train.Record, total int) {
	const every = 100
	if record.Step%every != 0 && record.Step != 1 {
		return
	}
	var losses strings.Builder
	for _, loss := range record.Losses {
		fmt.Fprintf(&losses, "  %s %.3f", loss.Name, loss.Value)
	}
	say(cmd, "%d/%d %s:%s", record.Step, total, record.Phase, losses.String())
}
