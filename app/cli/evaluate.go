package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"sonolens/app/evaluate"
)

func init() { register("", newEvaluateCommand) }

const usualTestSplit = "test if the study has it, else all"

func newEvaluateCommand() *cobra.Command {
	var flags *jobFlags
	cmd := &cobra.Command{
		Use:   "evaluate STUDY -o DIR",
		Short: "Score outlines against a study's masks, with controls, intervals, plots and a report",
		Long: "Score outlining methods against a study's reference masks, and write tables, plots and report.html.\n" +
			"By default MorphGAC starts from one simulated click in each lesion, on the translation and on two\n" +
			"controls: the raw scan and a blank image. Repeat the command to resume an interrupted run.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run := func(job evaluate.Job) (*evaluate.Result, error) {
				stored := !slices.ContainsFunc(job.Protocol.Methods, evaluate.MakesMasks)
				if err := refuseFlagsIf(cmd, stored, "on masks that were made elsewhere", "save-masks"); err != nil {
					return nil, err
				}
				return job.Run(cmd.Context())
			}
			return runJob(cmd, args[0], flags, run, func(result *evaluate.Result) error { return reportEvaluation(cmd, result) })
		},
	}
	flags = addJobFlags(cmd, evaluate.PaperProtocol().Size, usualTestSplit)
	flags.addMethodFlags(cmd)
	addScoredLabelsFlag(cmd, &flags.job.Protocol.Labels)
	cmd.Flags().IntVar(&flags.job.Protocol.Corrections, "corrections", 0, "further clicks for method assistant, each on the worst error left")
	cmd.Flags().BoolVar(&flags.report.Masks, "save-masks", false, "also write each method's masks, into masks/METHOD")
	addShardFlags(cmd, &flags.job.Journal.Shard, &flags.job.Journal.Merge)
	addMarkdownFlag(cmd)
	cmd.Flags().Lookup("markdown").Usage += ", beside the paper's Table 1"
	return cmd
}

// reportEvaluation prints the tables, and then fails if something that was asked for is missing from them.
func reportEvaluation(cmd *cobra.Command, result *evaluate.Result) error {
	result.ClearJournal()
	problems := []error{reportTables(cmd, result)}
	if warning, given := result.Warning(), cmd.Flags().Changed; warning != "" {
		if given("model") || given("device") || given("method") {
			problems = append(problems, errors.New(warning))
		} else {
			say(cmd, "%s", warning)
		}
	}
	if !result.HasScores() && len(result.Failures()) == 0 {
		problems = append(problems, errors.New("no case has both a lesion's mask and one to score against it"))
	}
	return errors.Join(problems...)
}
