package cli

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sonolens/app/training"
	"sonolens/inference"
	"sonolens/inference/train"
)

// newTrainCommand has the flags that every kind of training shares, and returns the job that they fill in.
func newTrainCommand(kind train.Kind, arguments, summary string) (*cobra.Command, *training.Job) {
	preset, augment, mirror := training.Compact, true, true
	job, encoder := training.NewJob(kind, preset), train.DefaultEncoder()
	cmd := &cobra.Command{
		Use:   fmt.Sprint(kind, " ", arguments, " -o RUN"),
		Short: summary,
		Long:  summary + ".\nOf each folder of SCANS that has a split, it learns from train and validates on val. Repeat the command to resume a run that was stopped.",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := applyTrainingPreset(cmd.Flags(), &job, preset); err != nil {
				return err
			}
			if !cmd.Flags().Changed("augment") {
				augment = !job.Settings.Rigid
			}
			job.Settings.Rigid, job.Settings.Unmirrored = !augment, !mirror
			job.Settings = withUnpairedDefaults(cmd.Flags(), job.Settings)
			if err := checkTrainingFlags(cmd, job, augment); err != nil {
				return err
			}
			job.Scans, job.MoreScans = args[0], args[1:]
			if job.Weights != "" {
				job.Settings.Encoder = encoder
			}
			job.OnValidation = func(log training.ValidationLog) { sayValidation(cmd, log) }
			job.Warn, job.OnStart = warner(cmd), placementSayer(cmd)
			job.OnStep = func(record train.Record, total int) { sayStep(cmd, record, total) }
			result, err := job.Run(cmd.Context())
			if err != nil {
				return err
			}
			return printResult(cmd, result, "%d steps on %d scans: %s", result.Steps, result.Scans, result.Model)
		},
	}
	flags, s := cmd.Flags(), &job.Settings
	flags.SortFlags = false
	addOutputFlag(cmd, &job.Output, "the run's folder")
	if presets := training.Presets(kind); len(presets) > 1 {
		choiceFlag(cmd, &preset, presets, "preset", "the settings to start from; other flags change them")
	}
	flags.StringArrayVar(&job.From, "from", nil, "start with the weights of a run's folder or of a model; repeat it to join runs")
	flags.IntVar(&s.Size, "size", s.Size, "side of the square that images are resized to")
	flags.BoolVar(&augment, "augment", augment, "use data augmentation: flips, warps, gain and noise; --augment=false turns it off")
	flags.BoolVar(&mirror, "mirror", mirror, "swap left and right at random; --mirror=false suits hearts")
	addAreaFlag(cmd, &job.Reading.Area)
	flags.BoolVar(&job.Reading.HideText, "hide-text", false, "find burned-in text and fill it in")
	flags.BoolVar(&s.GraphicsHidden, "hide-graphics", false, "fill in calipers, Doppler and body marks, in training and whenever the model is used")
	if kind != train.CUT {
		flags.StringVar(&job.Weights, "encoder", "", "start the segmenter or lesion branch from DINOv2's weights in this safetensors file")
		flags.IntVar(&encoder.Blocks, "encoder-blocks", encoder.Blocks, "how many of the encoder's blocks to use")
		flags.IntVar(&encoder.Frozen, "freeze", encoder.Frozen, "how many of its first blocks stay as they are")
		flags.Float64Var(&encoder.Rate, "encoder-rate", encoder.Rate, "learning rate of its other blocks")
	}
	flags.IntVar(&job.Reading.Patch, "patch", 0, "cut scans into overlapping squares of this many pixels")
	flags.BoolVar(&job.Reading.HoldOut, "hold-out", false, "split a study that has no split: 80% train, 5% val, 15% test")
	addUnacceptedFlag(cmd, &job.Reading.Unaccepted)
	flags.Uint64Var(&s.Seed, "seed", s.Seed, "seed of every random choice")
	flags.StringVar(&job.Title, "title", job.Title, "the model's name in the window")
	flags.IntVar(&job.SaveEvery, "save-every", job.SaveEvery, "steps between checkpoints")
	parsedFlag(cmd, &job.Device, inference.ParseDevice, "device", "auto|cpu|gpu|cuda", string(inference.Auto), "where to train; a GPU must have CUDA")
	flags.IntVar(&job.Threads, "threads", 0, "cores to use; 0 for all")
	return cmd, &job
}

// withUnpairedDefaults gives the settings that follow from --guided, where no flag has set them.
func withUnpairedDefaults(flags *pflag.FlagSet, given train.Settings) train.Settings {
	s := given.WithGuidance(given.Guided)
	if flags.Changed("acoustic") {
		s = s.WithAcoustic(given.Acoustic)
	}
	if flags.Changed("self-training") {
		s.Rounds = given.Rounds
	}
	return s
}

// checkTrainingFlags refuses those of a network or a phase that the run does not have.
func checkTrainingFlags(cmd *cobra.Command, job training.Job, augment bool) error {
	s := job.Settings
	return cmp.Or(
		refuseFlagsIf(cmd, job.Weights == "", "without --encoder", "encoder-blocks", "freeze", "encoder-rate"),
		refuseFlagsIf(cmd, job.Weights != "", "with --encoder", "batch-norm"),
		refuseFlagsIf(cmd, !s.Outlines(), "without guidance or the acoustic loss", "batch", "mix", "lesion-steps", "sketch-weight"),
		refuseFlagsIf(cmd, !s.NeedsMasks(), "without guidance by masks", "include-unaccepted"),
		refuseFlagsIf(cmd, !s.Acoustic, "without the acoustic loss", "self-training"),
		refuseFlagsIf(cmd, !augment, "with --augment=false", "mirror", "mix"),
		refuseFlagsIf(cmd, s.CycleSteps == 0, "without adversarial steps", "rate", "discriminator-rate", "adversarial", "cycle-weight", "anchor", "anchor-weight", "pool", "nce-weight", "feature-weight"))
}

// applyTrainingPreset puts a preset's settings under the flags that were given, wherever on the line they stood.
func applyTrainingPreset(flags *pflag.FlagSet, job *training.Job, preset training.Preset) error {
	given := map[pflag.Value]string{}
	flags.Visit(func(flag *pflag.Flag) {
		if _, repeated := flag.Value.(pflag.SliceValue); !repeated {
			given[flag.Value] = flag.Value.String()
		}
	})
	base := training.NewJob(job.Settings.Kind, preset)
	job.Settings, job.Reading, job.SaveEvery, job.Title = base.Settings, base.Reading, base.SaveEvery, base.Title
	for value, text := range given {
		if err := value.Set(text); err != nil {
			return err
		}
	}
	return nil
}

func placementSayer(cmd *cobra.Command) func(string) {
	return func(placement string) { say(cmd, "Training on %s.", placement) }
}

func sayValidation(cmd *cobra.Command, log training.ValidationLog) {
	for _, row := range log.At(math.MaxInt) {
		say(cmd, "%d validation, %s", row.Step, row)
	}
	if log.Best > 0 {
		say(cmd, "best so far: step %d", log.Best)
	}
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
