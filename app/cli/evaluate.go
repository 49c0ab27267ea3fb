package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"sonolens/app/evaluate"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/viewer/frame"
)

func init() { register("", newEvaluateCommand) }

func newEvaluateCommand() *cobra.Command {
	protocol := evaluate.PaperProtocol()
	var model inference.Options
	var output string
	cmd := &cobra.Command{
		Use:   "evaluate STUDY -o DIR",
		Short: "Score MorphGAC on a study's translations, beside the raw scans and a blank image",
		Long: "Outlines each lesion from one click at the deepest point of its mask, on the translation and on two\n" +
			"controls, and writes the scores by case, a table by class and violin plots.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := runEvaluation(cmd, args[0], protocol, model, output)
			if err != nil {
				return err
			}
			return reportEvaluation(cmd, result)
		},
	}
	addOutputFlag(cmd, &output, "folder for the results")
	cmd.Flags().StringVar(&protocol.Split, "split", "", "a split's name, or all (default: test if the study has it, else all)")
	cmd.Flags().IntVar(&protocol.Size, "size", protocol.Size, "side of the square that scans are resized to; 0 keeps their size")
	parsedFlag(cmd, &protocol.TranslationChannel, frame.ParseChannel, "channel", "luma|red|green|blue",
		string(protocol.TranslationChannel), "channel of the translation that is segmented")
	parsedFlag(cmd, &protocol.ScanChannel, frame.ParseChannel, "scan-channel", "luma|red|green|blue",
		string(protocol.ScanChannel), "channel of a colour scan that is segmented")
	addModelFlags(cmd, &model)
	addParamFlags(cmd, &protocol.Params)
	return cmd
}

func runEvaluation(cmd *cobra.Command, path string, protocol evaluate.Protocol, model inference.Options, output string) (*evaluate.Result, error) {
	s, err := study.Open(path)
	if err != nil {
		return nil, err
	}
	job := evaluate.Job{Study: s, Protocol: protocol, Progress: progress(cmd, "scoring")}
	// What can be refused is refused before the long run.
	if err := job.Validate(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(output, 0o755); err != nil {
		return nil, err
	}
	for _, warning := range s.Warnings {
		say(cmd, "%s", warning)
	}
	translator, err := inference.OpenTranslator(model)
	if err == nil {
		defer func() { _ = translator.Close() }()
	}
	job.Translator = func(context.Context) (evaluate.Translator, error) { return translator, err }
	result, err := job.Run(cmd.Context())
	if err != nil {
		return nil, err
	}
	return result, result.Save(output)
}

// reportEvaluation prints the table, and then fails if something that was asked for is missing from it.
func reportEvaluation(cmd *cobra.Command, result *evaluate.Result) error {
	failed := result.With(evaluate.Failed)
	for _, c := range failed {
		say(cmd, "%s", c.Note)
	}
	if err := report(cmd, result, "%s", result); err != nil {
		return err
	}
	var problems []error
	if warning := result.Warning(); warning != "" {
		if cmd.Flags().Changed("model") || cmd.Flags().Changed("device") {
			problems = append(problems, errors.New(warning))
		} else {
			say(cmd, "%s", warning)
		}
	}
	if len(failed) > 0 {
		problems = append(problems, fmt.Errorf("%d of %d cases failed; scores.csv names them", len(failed), len(result.Cases)))
	} else if len(result.With(evaluate.Scored)) == 0 {
		problems = append(problems, errors.New("no case has a lesion's mask to score against"))
	}
	return errors.Join(problems...)
}
