package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/report/pdf"
	"sonolens/app/trust"
	"sonolens/inference"
	"sonolens/viewer"
)

func init() { register("", newReportCommand) }

func newReportCommand() *cobra.Command {
	report := pdf.Report{View: pipeline.View{Look: pipeline.DefaultLook}}
	var model inference.Options
	var filter edit.Filter
	var only annotation.State
	var path string
	cmd := &cobra.Command{
		Use:     "report PATH... -o REPORT.pdf",
		Short:   "Write a PDF of a case or a study: images, measurements, verdicts and notes",
		Example: "  sonolens report study --search \"missed lesion\" -o missed.pdf",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("only") {
				filter.State = &only
			}
			return withStudy(cmd, args, reading, func(library *edit.Library) error {
				summaries, _ := library.Store.Summaries(library.Study.Cases) // the report names the unreadable ones
				for _, index := range filter.Select(library.Study.Cases, summaries) {
					report.Cases = append(report.Cases, library.Study.Cases[index])
				}
				return withTranslator(report.View.Look.Comparison != viewer.ScanOnly, model, func(translator *inference.Translator) error {
					report.Library, report.View.Translator = library, translator
					report.View.Warning = trust.Warning
					problems, err := report.Write(cmd.Context(), path, progress(cmd, "reporting"))
					if err != nil {
						return err
					}
					return errors.Join(printResult(cmd, map[string]any{"output": path, "cases": len(report.Cases)}, "%s; cases: %d", path, len(report.Cases)), batchError(cmd, problems))
				})
			})
		},
	}
	addOutputFlag(cmd, &path, "the PDF to write")
	choiceFlag(cmd, &report.View.Look.Comparison, []viewer.Comparison{viewer.SideBySide, viewer.ScanOnly}, "compare", "whether the translation stands beside the scan")
	choiceFlag(cmd, &only, annotation.States(), "only", "take only the cases in this state")
	cmd.Flags().Lookup("only").DefValue = ""
	cmd.Flags().StringVar(&filter.Text, "search", "", "take only the cases with these words in their name, class, split, verdict or note")
	addModelFlags(cmd, &model)
	addAnnotatorFlag(cmd)
	addRealNamesFlag(cmd)
	noEffectIf(cmd, func() bool { return report.View.Look.Comparison == viewer.ScanOnly }, "on the scan alone", "model", "device", "range")
	return cmd
}
