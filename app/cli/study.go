package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"sonolens/app/edit"
	"sonolens/app/report/overview"
)

func init() { register("", newStudyCommand) }

func newStudyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "study DIR",
		Short: "Show what a folder holds: pairs, labels, classes, patients, splits, and what was skipped",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withStudy(cmd, args, reading, func(library *edit.Library) error {
				found, err := overview.Of(cmd.Context(), library.Study, library.Labels(), progress(cmd, "reading masks"))
				if err != nil {
					return err
				}
				if err = errors.Join(library.Problem, library.Study.SaveKey(), printTables(cmd, found, found)); err == nil && len(found.Problems) > 0 {
					return fmt.Errorf("%s has problems: %d, listed last", args[0], len(found.Problems))
				}
				return err
			})
		},
	}
	addMarkdownFlag(cmd)
	addRealNamesFlag(cmd)
	return cmd
}
