package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/batch"
	"sonolens/app/study"
	"sonolens/app/trust"
	"sonolens/inference"
)

func init() { register("", newTrustCommand) }

func newTrustCommand() *cobra.Command {
	var model inference.Options
	var split, output string
	var journal batch.Journal
	cmd := &cobra.Command{
		Use:   "trust INPUT...",
		Short: "Flag the translations that should not be believed",
		Long:  "Flag the translations that should not be believed, and say why.\nWhere scans have reference masks, also measure how well the flag predicts bad translations.",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := openDivided(cmd, args)
			if err != nil {
				return err
			}
			if s = s.Filter(func(c study.Case) bool { return split == "" || c.In(strings.ToLower(split)) }); len(s.Cases) == 0 {
				return fmt.Errorf("no case is in a split called %q", split)
			}
			model.Lanes = inference.LanesFor(journal.Shard.Size(len(s.Cases)))
			return withJudge(model, output != "", func(judge trust.Judge) error {
				findings, problems, err := judge.Survey(cmd.Context(), s, output, journal, progress(cmd, "assessing"))
				if err != nil {
					return stopped(cmd, err, journal.Shard, problems)
				}
				if len(findings) > 0 {
					err = reportTrust(cmd, findings)
				}
				return errors.Join(err, batchError(cmd, problems))
			})
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "folder for masks of the unreliable areas")
	cmd.Flags().StringVar(&split, "split", "", "only the cases of this split")
	addModelFlags(cmd, &model)
	addRealNamesFlag(cmd)
	addShardFlags(cmd, &journal.Shard, &journal.Merge)
	noEffectIf(cmd, func() bool { return output == "" }, "without -o, the folder in which the shards meet", "shard", "merge")
	return cmd
}

// withJudge loads the reverse generator only if the unreliable areas are wanted.
func withJudge(model inference.Options, areas bool, use func(trust.Judge) error) error {
	back := model
	back.Model = trust.ReverseOf(model.Model)
	return withTranslator(true, model, func(translator *inference.Translator) error {
		return withTranslator(areas && back.Model != "", back, func(reverse *inference.Translator) error {
			return use(trust.Judge{Translator: translator, Reverse: reverse})
		})
	})
}

func reportTrust(cmd *cobra.Command, findings []trust.Finding) error {
	var lines []string
	var assessments []trust.Assessment
	for _, f := range findings {
		if assessments = append(assessments, f.Assessment); len(f.Reasons) > 0 {
			lines = append(lines, fmt.Sprintf("%.2f  %s: %s", *f.Doubt, f.Case, strings.Join(f.Reasons, "; ")))
		}
	}
	summary := trust.Summarize(assessments)
	result := struct {
		Cases []trust.Finding `json:"cases"`
		trust.Summary
	}{findings, summary}
	return printResult(cmd, result, "%s", strings.Join(append(lines, summary.String()), "\n"))
}
