package cli

import (
	"errors"
	"sync"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/exchange"
)

func init() { register("", newImportCommand) }

func newImportCommand() *cobra.Command {
	var flags exchangeFlags
	var options exchange.ImportOptions
	cmd := &cobra.Command{
		Use:   "import STUDY DIR --format F",
		Short: "Take another program's masks as a study's annotations",
		Long: "Take another program's masks as a study's annotations.\n" +
			"The masks in DIR are matched with the cases by name. The scans and their reference masks are not changed.",
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, store, err := flags.open(cmd, args[0])
			if err != nil {
				return err
			}
			var once sync.Once
			lib := edit.NewLibrary(s, store, func(status annotation.SaveStatus) {
				if status.Receipt.Notice != "" {
					once.Do(func() { say(cmd, "%s", status.Receipt.Notice) })
				}
			})
			result, err := exchange.Import(cmd.Context(), lib, flags.format, args[1], options, progress(cmd, "importing"))
			return reportExchange(cmd, s, "imported", result, errors.Join(err, lib.Close()))
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&options.Overwrite, "overwrite", false, "also replace frames that were edited by hand")
	return cmd
}
