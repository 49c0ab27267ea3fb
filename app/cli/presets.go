package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/preset"
	"sonolens/segmenter"
)

func init() { register("", newPresetsCommand) }

func newPresetsCommand() *cobra.Command {
	saved := preset.Preset{Params: segmenter.DefaultParams()}
	var deleted string
	cmd := &cobra.Command{
		Use:   "presets [--save NAME | --delete NAME]",
		Short: "List, save or delete named MorphGAC settings, for --preset",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var err error
			if cmd.Flags().Changed("save") {
				err = preset.Save(saved)
			} else if cmd.Flags().Changed("delete") {
				err = preset.Delete(deleted)
			}
			if err != nil {
				return err
			}
			return listPresets(cmd)
		},
	}
	cmd.Flags().StringVar(&saved.Name, "save", "", "store the settings given here under this name")
	cmd.Flags().StringVar(&deleted, "delete", "", "remove this preset")
	cmd.MarkFlagsMutuallyExclusive("save", "delete")
	cmd.Flags().IntVar(&saved.Size, "size", 0, "side of the square that the settings are for; 0 is each scan's own size")
	addParamFlags(cmd, &saved.Params, segmenter.Settings())
	noEffectWithout(cmd, "save", append(paramFlags(), "size")...)
	return cmd
}

func listPresets(cmd *cobra.Command) error {
	presets, unreadable := preset.List()
	var lines []string
	for _, p := range presets {
		line := fmt.Sprintf("%s: %s", p.Name, p.Params)
		if p.Size != 0 {
			line += fmt.Sprintf(", at %d×%d", p.Size, p.Size)
		}
		lines = append(lines, line)
	}
	if err := printResult(cmd, map[string]any{"presets": presets}, "%s", strings.Join(lines, "\n")); err != nil {
		return err
	}
	return unreadable
}
