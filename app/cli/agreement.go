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
	cmd := &cobra.Command{
		Use:   "agreement STUDY",
		Short: "Compare the annotators' masks, and make their consensus",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withStudy(cmd, args, access(saveConsensus), func(library *edit.Library) error {
				agreements, problems := pipeline.CompareAnnotators(cmd.Context(), library, saveConsensus, progress(cmd, "comparing"))
				if len(agreements)+len(problems) == 0 {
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
	cmd.Flags().String("annotator", "consensus", "the name that the consensus is saved under")
	noEffectWithout(cmd, "consensus", "annotator")
	addRealNamesFlag(cmd)
	return cmd
}
