package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/inference"
)

func init() { register("", newPrelabelCommand) }

func newPrelabelCommand() *cobra.Command {
	var model inference.Options
	var options pipeline.Prelabelling
	cmd := &cobra.Command{
		Use:   "prelabel STUDY...",
		Short: "Give every untouched case a model-labelled mask, to accept or fix",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withStudy(cmd, args, editing, func(library *edit.Library) error {
				return withAssistant(cmd, model, func(assistant *inference.Assistant) error {
					count, problems := pipeline.Prelabel(cmd.Context(), library, assistant, options, nil, progress(cmd, "pre-labelling"))
					if len(problems) > 0 && (options.Journal.Shard.Count > 0 || errors.Is(problems[0], batch.ErrInNoShard)) {
						return stopped(cmd, problems[0], options.Journal.Shard, problems[1:])
					}
					cases := len(library.Study.Cases)
					return errors.Join(printResult(cmd, map[string]any{"labelled": count, "cases": cases}, "%d of %d cases labelled by the model", count, cases), batchError(cmd, problems))
				})
			})
		},
	}
	cmd.Flags().BoolVar(&options.WithSupplied, "with-masks", false, "also label cases that came with a mask, which stays their reference")
	cmd.Flags().BoolVar(&options.Replace, "replace", false, "also label again the cases whose pre-label nobody has touched")
	modelFlag(cmd, &model.Model, "model", inference.DefaultAssistant, "a name from sonolens model list, or an ONNX segmenter")
	addRunFlags(cmd, &model)
	addAnnotatorFlag(cmd)
	addShardFlags(cmd, &options.Journal.Shard, &options.Journal.Merge)
	return cmd
}
