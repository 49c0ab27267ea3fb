package cli

import (
	"github.com/spf13/cobra"

	"sonolens/app/evaluate"
	"sonolens/app/outline"
)

func init() { register("", newRepeatabilityCommand) }

func newRepeatabilityCommand() *cobra.Command {
	var flags *jobFlags
	cmd := &cobra.Command{
		Use:   "repeatability STUDY -o DIR",
		Short: "Measure how well tracings, and each method, agree on duplicate scans",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run := func(job evaluate.Job) (*evaluate.Repeatability, error) {
				// Unlike an evaluation, it has no re-segmented reference for MorphGAC's settings to change.
				scored := methods(job.Protocol.Methods)
				if err := scored.refuseUnless(cmd, scored.use(outline.UsesSettings), append(paramFlags(), "scan-channel")...); err != nil {
					return nil, err
				}
				return job.Repeatability(cmd.Context())
			}
			return runJob(cmd, args[0], flags, run, func(result *evaluate.Repeatability) error { return reportTables(cmd, result) })
		},
	}
	flags = addJobFlags(cmd, evaluate.PaperProtocol().Size, usualTestSplit)
	flags.addMethodFlags(cmd)
	addMarkdownFlag(cmd)
	return cmd
}
