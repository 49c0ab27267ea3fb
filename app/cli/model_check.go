package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/models"
	"sonolens/inference"
)

func init() { register("model", newModelCheckCommand) }

func newModelCheckCommand() *cobra.Command {
	var device inference.Device
	cmd := &cobra.Command{
		Use:     "check",
		Short:   "Measure every built-in network and a training step on a device, against the CPU",
		Example: "  sonolens model check --device gpu",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var all []models.Measurement
			err := models.Check(cmd.Context(), device, func(m models.Measurement) {
				all = append(all, m)
				say(cmd, "%s: %s", m.Name, strings.ReplaceAll(m.Result, "\n", " "))
			})
			if err != nil {
				return err
			}
			failed := slices.DeleteFunc(slices.Clone(all), func(m models.Measurement) bool { return !m.Failed })
			err = printResult(cmd, map[string]any{"measurements": all}, "%d of %d passed", len(all)-len(failed), len(all))
			if len(failed) > 0 {
				err = errors.Join(err, fmt.Errorf("%s failed on this device; --device cpu avoids it", failed[0].Name))
			}
			return err
		},
	}
	addDeviceFlag(cmd, &device)
	return cmd
}
