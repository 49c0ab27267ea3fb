package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/exchange"
	"sonolens/app/study"
)

func init() { register("", newExportCommand) }

func newExportCommand() *cobra.Command {
	var flags exchangeFlags
	var output string
	var standard edit.Standard
	cmd := &cobra.Command{
		Use:   "export STUDY --format F -o DIR",
		Short: "Write a study's masks in another program's format",
		Long: "Write a study's masks in another program's format.\n" +
			"Each case gets the mask that you drew or accepted, or else the one that came with it.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, store, err := flags.open(cmd, args[0])
			if err != nil {
				return err
			}
			result, err := exchange.Export(cmd.Context(), edit.NewReader(s, store), standard, flags.format, output, progress(cmd, "exporting"))
			return reportExchange(cmd, s, "exported", result, err)
		},
	}
	flags.add(cmd)
	addUnacceptedFlag(cmd, &standard.Unaccepted)
	addRealNamesFlag(cmd)
	addOutputFlag(cmd, &output, "folder for the masks")
	return cmd
}

// exchangeFlags are those that export and import share.
type exchangeFlags struct {
	format    exchange.Format
	annotator string
}

func (f *exchangeFlags) add(cmd *cobra.Command) {
	parse := func(name string) (exchange.Format, error) { return annotation.Parse(name, exchange.Formats()) }
	names := strings.Fields(strings.Trim(fmt.Sprint(exchange.Formats()), "[]"))
	parsedFlag(cmd, &f.format, parse, "format", "F", "", "one of "+strings.Join(names, ", "))
	complete(cmd, "format", cobra.ShellCompDirectiveNoFileComp, func() []string { return names })
	_ = cmd.MarkFlagRequired("format") // fails only for an unknown flag
	cmd.Flags().StringVar(&f.annotator, "annotator", "", "whose masks (default: the name in the settings, or the login name)")
}

func (f *exchangeFlags) open(cmd *cobra.Command, path string) (*study.Study, *annotation.Store, error) {
	s, err := openStudy(cmd, []string{path})
	if err != nil {
		return nil, nil, err
	}
	store, err := annotation.OpenStore(f.annotator)
	return s, store, err
}

// reportExchange prints the result, and then fails if any case or file did.
func reportExchange(cmd *cobra.Command, s *study.Study, verb string, result exchange.Result, err error) error {
	for _, notice := range result.Notices {
		say(cmd, "%s", notice)
	}
	if len(result.Problems) > 1 || err != nil {
		for _, problem := range result.Problems {
			say(cmd, "%s", oneLine(problem))
		}
	}
	if err == nil {
		// The result may be kept with the files, unlike the messages.
		printed := result
		printed.Notices, printed.Problems = nil, nil
		for _, notice := range result.Notices {
			printed.Notices = append(printed.Notices, s.Redact(study.Case{}, notice))
		}
		for _, problem := range result.Problems {
			printed.Problems = append(printed.Problems, errors.New(s.Redact(study.Case{}, problem.Error())))
		}
		err = printResult(cmd, printed, "%s %s", verb, result)
	}
	switch {
	case err != nil || len(result.Problems) == 0:
		return err
	case len(result.Problems) == 1:
		return result.Problems[0]
	}
	return fmt.Errorf("%d cases or files were not %s", len(result.Problems), verb)
}
