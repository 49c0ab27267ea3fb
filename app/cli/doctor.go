package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"sonolens/app"
	"sonolens/inference"
)

func init() { register("", newDoctorCommand) }

func newDoctorCommand() *cobra.Command {
	var model inference.Options
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the runtime, the devices and the helper programs",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := app.Doctor(model)
			err := printResult(cmd, map[string]any{"version": app.Version, "findings": findings}, "%s", findings)
			if err == nil && slices.ContainsFunc(findings, func(f app.Finding) bool { return !f.OK && !f.Optional }) {
				return errors.New("translation, the click assistant and training need what is marked !!; viewing, drawing and measuring work without it")
			}
			return err
		},
	}
	addModelFlags(cmd, &model)
	return cmd
}
