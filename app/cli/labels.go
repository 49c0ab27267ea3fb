package cli

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/report"
)

func init() { register("", newLabelsCommand) }

func newLabelsCommand() *cobra.Command {
	var given annotation.Label
	cmd := &cobra.Command{
		Use:   "labels STUDY",
		Short: "List a study's labels, add one or change one",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			mode := access(given != annotation.Label{})
			return withStudy(cmd, args, mode, func(library *edit.Library) error {
				if library.Problem != nil {
					return library.Problem
				}
				library.Study.MaskKey.Survey()
				if mode == editing {
					old := library.Labels().Next()
					if given.ID != 0 {
						old = library.Labels().ByID(given.ID)
					}
					label := annotation.Label{ID: old.ID, Name: cmp.Or(given.Name, old.Name), Color: cmp.Or(given.Color, old.Color)}
					if err := errors.Join(library.SetLabel(label), library.Flush()); err != nil {
						return err
					}
				}
				var lines [][]string
				for _, label := range library.Labels() {
					lines = append(lines, []string{strconv.Itoa(label.ID), label.Color, label.Name})
				}
				return printResult(cmd, map[string]any{"labels": library.Labels()}, "%s", report.Columns(lines))
			})
		},
	}
	cmd.Flags().IntVar(&given.ID, "id", 0, "the label to change (default: add one)")
	cmd.Flags().StringVar(&given.Name, "name", "", "its name")
	cmd.Flags().StringVar(&given.Color, "color", "", "its colour, like #56b4e9")
	noEffectIf(cmd, func() bool { return given.Name+given.Color == "" }, "without --name or --color", "id")
	return cmd
}
