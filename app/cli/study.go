package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"sonolens/app/edit"
	"sonolens/app/report/overview"
	"sonolens/inference"
)

func init() { register("", newStudyCommand) }

func newStudyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "study DIR",
		Short: "List a folder's scans, masks, labels, patients and splits, and the files skipped",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				// The word is also a common name for a folder, which the window opens.
				if _, err := os.Stat(cmd.Name()); err == nil && cmd.Flags().NFlag() == 0 {
					return showWindow(cmd.Context(), []string{cmd.Name()}, inference.Options{})
				}
				return errors.New("name the folder to describe, as in: sonolens study scans")
			}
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
