package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/training"
	"sonolens/inference"
)

func init() { register("", newLearnCommand) }

func newLearnCommand() *cobra.Command {
	var tuning training.Tuning
	cmd := &cobra.Command{
		Use:     "learn STUDY",
		Short:   "Train the assistant further on your finished cases, and pre-label the rest with it",
		Long:    "Train the assistant further on the cases that are done, and score it on a fifth of them that it has not seen.\nIf it gains, it joins your models and pre-labels the cases still to do, in place of earlier pre-labels.\nThen `sonolens review --least-certain-first` lists them.",
		Example: "  sonolens learn study --label 1",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withStudy(cmd, args, editing, func(library *edit.Library) error {
				tuning.Library, tuning.Warn, tuning.Progress = library, warner(cmd), progress(cmd, "learning")
				gain, err := tuning.Run(cmd.Context())
				if err != nil {
					return err
				}
				result := struct {
					training.Gain
					Labelled int `json:"labelled"`
				}{Gain: gain}
				if gain.Kept.Path == "" {
					return printResult(cmd, result, "%s", gain)
				}
				return withAssistant(cmd, inference.Options{Model: gain.Kept.Path, Device: tuning.Assistant.Device}, func(assistant *inference.Assistant) error {
					var problems []error
					result.Labelled, problems = pipeline.Prelabel(cmd.Context(), library, assistant, pipeline.Prelabelling{Replace: true}, nil, progress(cmd, "pre-labelling"))
					return errors.Join(printResult(cmd, result, "%s\nCases pre-labelled by %s: %d.", gain, gain.Kept.Name, result.Labelled), batchError(cmd, problems))
				})
			})
		},
	}
	modelFlag(cmd, &tuning.Assistant.Model, "model", "", "the model to start from, which Sonolens has trained (default: the built-in assistant)")
	cmd.Flags().IntVar(&tuning.Label, "label", 0, "learn only the label with this number")
	cmd.Flags().IntVar(&tuning.Steps, "steps", training.TuningSteps, "steps of training")
	cmd.Flags().IntVar(&tuning.Threads, "threads", 0, "cores to use; 0 for all")
	addAnnotatorFlag(cmd)
	return cmd
}
