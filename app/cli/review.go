package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/report"
)

func init() { register("", newReviewCommand) }

func newReviewCommand() *cobra.Command {
	var given annotation.Review
	var filter edit.Filter
	var only annotation.State
	cmd := &cobra.Command{
		Use:   "review PATH...",
		Short: "List the cases' states, verdicts and notes, or set them",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			changed := cmd.Flags().Changed
			if changed("only") {
				filter.State = &only
			}
			mode := access(changed("state") || changed("verdict") || changed("note"))
			return withStudy(cmd, args, mode, func(library *edit.Library) error {
				summaries, problems := library.Store.Summaries(library.Study.Cases)
				listed := filter.Select(library.Study.Cases, summaries)
				if mode == editing {
					problems = batch.ForEach(cmd.Context(), len(listed), progress(cmd, "saving"), func(i int) error {
						return pipeline.VisitCase(library, library.Study.Cases[listed[i]], func(_ *pipeline.Source, doc *edit.Document) error {
							err := doc.SetReview(func(review *annotation.Review) { setChanged(review, given, changed) })
							if err == nil && changed("note") {
								err = doc.ReplaceNote(given.Note)
							}
							summaries[listed[i]] = doc.Record().Summary()
							return err
						})
					})
				}
				return errors.Join(reportReviews(cmd, library, summaries, listed), batchError(cmd, problems))
			})
		},
	}
	choiceFlag(cmd, &given.State, annotation.States(), "state", "set the state of the listed cases")
	choiceFlag(cmd, &given.Verdict, annotation.Verdicts(), "verdict", "set their verdict")
	cmd.Flags().StringVar(&given.Note, "note", "", "set their note; the one that it replaces is kept, and listed")
	choiceFlag(cmd, &only, annotation.States(), "only", "list only the cases in this state")
	for _, name := range []string{"state", "verdict", "only"} {
		cmd.Flags().Lookup(name).DefValue = "" // left out, they change nothing
	}
	cmd.Flags().StringVar(&filter.Text, "search", "", "list only the cases with these words in their name, class, split, verdict or note")
	cmd.Flags().BoolVar(&filter.LeastCertainFirst, "least-certain-first", false, "list first the pre-labels that the model is least sure of")
	addAnnotatorFlag(cmd)
	addRealNamesFlag(cmd)
	return cmd
}

func setChanged(review *annotation.Review, given annotation.Review, changed func(flag string) bool) {
	if changed("state") {
		review.State = given.State
	}
	if changed("verdict") {
		review.Verdict = given.Verdict
	}
}

func reportReviews(cmd *cobra.Command, library *edit.Library, summaries []annotation.Summary, listed []int) error {
	var lines [][]string
	cases, counts := []map[string]any{}, map[string]int{}
	for _, i := range listed {
		c, review, earlier := library.Study.Cases[i], summaries[i].Review, []string{}
		name := c.Alias
		review.Note = library.Study.Redact(c, review.Note)
		for _, note := range summaries[i].EarlierNotes {
			earlier = append(earlier, library.Study.Redact(c, note))
		}
		cases = append(cases, map[string]any{
			"name": name, "state": review.State.String(), "verdict": string(review.Verdict), "note": review.Note,
			"earlier_notes": earlier,
		})
		cells := []string{review.State.String(), string(review.Verdict), name}
		if review.Note != "" {
			cells = append(cells, strconv.Quote(review.Note))
		}
		if len(earlier) > 0 {
			cells = append(cells, fmt.Sprintf("earlier: %q", earlier))
		}
		lines = append(lines, cells)
	}
	for _, summary := range summaries {
		counts[summary.State.String()]++
	}
	lines = append(lines, []string{fmt.Sprintf("%d of %d done", counts[annotation.Done.String()], len(summaries))})
	return printResult(cmd, map[string]any{"cases": cases, "counts": counts}, "%s", report.Columns(lines))
}
