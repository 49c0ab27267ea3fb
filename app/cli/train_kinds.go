package cli

import (
	"github.com/spf13/cobra"

	"sonolens/app/training"
	"sonolens/inference/train"
)

func init() {
	register("train", newTrainCycleGANCommand)
	register("train", newTrainCUTCommand)
	register("train", newTrainUNetCommand)
}

func newTrainCycleGANCommand() *cobra.Command {
	cmd, job := newTrainCommand(train.CycleGAN, "SCANS... --target DIR", "Train a translator and its reverse with CycleGAN")
	addCycleGANFlags(cmd, job)
	return cmd
}

func addCycleGANFlags(cmd *cobra.Command, job *training.Job) {
	addTranslatorFlags(cmd, job)
	flags, s := cmd.Flags(), &job.Settings
	flags.BoolVar(&s.Guided, "guided", s.Guided, "learn from masks where to draw lesions; --guided=false is unpaired training, which needs none")
	flags.BoolVar(&s.Acoustic, "acoustic", false, "learn where lesions are from ones drawn into normal scans (default: on with --guided=false)")
	flags.IntVar(&s.Rounds, "self-training", train.DefaultRounds, "rounds in which the acoustic loss is joined by the network's own surest outlines")
	flags.IntVar(&s.LesionSteps, "lesion-steps", s.LesionSteps, "steps of the lesion branch")
	flags.IntVar(&s.Batch, "batch", s.Batch, "scans in each step of the lesion branch")
	addMixFlag(cmd, s)
	flags.IntVar(&s.CycleSteps, "cycle-steps", s.CycleSteps, "steps of CycleGAN")
	flags.Float64Var(&s.CycleWeight, "cycle-weight", s.CycleWeight, "weight of the cycle loss")
	flags.StringVar((*string)(&s.Anchor), "anchor", string(s.Anchor), "the paper's opposite loss, or CycleGAN's identity")
	flags.Float64Var(&s.AnchorWeight, "anchor-weight", s.AnchorWeight, "weight of the opposite or identity loss")
	flags.Float64Var(&s.FeatureWeight, "feature-weight", 0, "weight of a second discriminator, on the features of --encoder")
	flags.Float64Var(&s.SketchWeight, "sketch-weight", s.SketchWeight, "weight of the pull towards the scan's own layers")
	flags.IntVar(&s.Pool, "pool", s.Pool, "past fakes kept for each discriminator")
}

func newTrainCUTCommand() *cobra.Command {
	cmd, job := newTrainCommand(train.CUT, "SCANS... --target DIR", "Train a translator with CUT's contrastive loss")
	addTranslatorFlags(cmd, job)
	flags, s := cmd.Flags(), &job.Settings
	flags.IntVar(&s.CycleSteps, "steps", s.CycleSteps, "steps of CUT")
	flags.Float64Var(&s.NCEWeight, "nce-weight", s.NCEWeight, "weight of the mean of the two PatchNCE losses")
	return cmd
}

func newTrainUNetCommand() *cobra.Command {
	cmd, job := newTrainCommand(train.UNet, "SCANS...", "Train a segmenter, or a click assistant, on the scans' masks")
	flags, s := cmd.Flags(), &job.Settings
	flags.IntVar(&s.LesionSteps, "steps", s.LesionSteps, "steps of training")
	flags.IntVar(&s.Batch, "batch", s.Batch, "images in each step")
	flags.BoolVar(&s.BatchNorm, "batch-norm", false, "use batch normalisation instead of normalising each image: better at telling whether there is a lesion")
	addMixFlag(cmd, s)
	flags.BoolVar(&s.Prompts, "prompts", false, "also learn to follow clicks and boxes")
	flags.IntVar(&job.Reading.Label, "label", 0, "learn only the label with this number")
	flags.BoolVar(&job.Reading.JoinLabels, "join-labels", false, "learn all labels as one, as --prompts does")
	cmd.MarkFlagsMutuallyExclusive("label", "join-labels")
	cmd.MarkFlagsMutuallyExclusive("prompts", "join-labels")
	flags.StringArrayVar(&job.PromptedScans, "clicks-only", nil, "a study whose masks are learned from prompts, and never found without one; may be repeated")
	return cmd
}

func addMixFlag(cmd *cobra.Command, s *train.Settings) {
	cmd.Flags().BoolVar(&s.Mix, "mix", s.Mix, "splice, blend and shade the scans that masks are learned from; for linear probes")
}

func addTranslatorFlags(cmd *cobra.Command, job *training.Job) {
	flags, s := cmd.Flags(), &job.Settings
	flags.StringVar(&job.Tissue, "target", "", "folder of target-domain images, such as \"synth tissue\" makes")
	flags.StringVar((*string)(&s.Architecture), "architecture", string(s.Architecture), "compact, the paper's resnet, or residual for grey targets")
	flags.IntVar(&s.WarmSteps, "warm-steps", s.WarmSteps, "steps of warm start")
	flags.IntVar(&s.AdversarialBatch, "adversarial-batch", 0, "images of each kind in a step of the generator; try 8 on a GPU (default 1)")
	flags.Float64Var(&s.Rate, "rate", s.Rate, "learning rate of the adversarial steps")
	flags.Float64Var(&s.DiscriminatorRate, "discriminator-rate", 0, "the discriminators' own learning rate (default: --rate)")
	flags.StringVar((*string)(&s.Adversarial), "adversarial", string(s.Adversarial), "least-squares, or the paper's log")
}
