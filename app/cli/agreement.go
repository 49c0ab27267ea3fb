package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/edit"
	"sonolens/app/pipeline"
)

func init() { register("", newAgreementCommand) }

func newAgreementCommand() *cobra.Command {
	var saveConsensus bool
	var comparison pipeline.Comparison
	cmd := &cobra.Command{
		Use:   "agreement STUDY",
		Short: "Compare the annotators' masks, and make their consensus",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withStudy(cmd, args, access(saveConsensus), func(library *edit.Library) error {
				if saveConsensus {
					comparison.Consensus, _ = cmd.Flags().GetString("annotator") // the flag exists
				}
				agreements, leftOut, problems := comparison.Run(cmd.Context(), library, progress(cmd, "comparing"))
				sayLeftOut(cmd, leftOut)
				if len(agreements) == 0 && len(problems) > 0 {
					return batchError(cmd, problems)
				}
				if len(agreements) == 0 {
					return fmt.Errorf("%s: no frame has been annotated by two people", args[0])
				}
				var text strings.Builder
				mean := 0.0
				for _, a := range agreements {
					mean += a.Dice / float64(len(agreements))
					fmt.Fprintf(&text, "%.3f  %s and %s  %s, frame %d\n", a.Dice, a.First, a.Second, a.Case, a.Frame)
				}
				result := map[string]any{"agreements": agreements, "mean_dice": mean}
				return errors.Join(printResult(cmd, result, "%s%.3f  mean Dice", &text, mean), batchError(cmd, problems))
			})
		},
	}
	cmd.Flags().BoolVar(&saveConsensus, "consensus", false, "save the majority's masks under --annotator")
	cmd.Flags().String("annotator", edit.ConsensusReader, "the name that the consensus is saved under, which must be no person's")
	addUnacceptedFlag(cmd, &comparison.Standard.Unaccepted)
	noEffectWithout(cmd, "consensus", "annotator")
	addRealNamesFlag(cmd)
	return cmd
}
