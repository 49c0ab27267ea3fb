package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"sonolens/app/pipeline"
	"sonolens/inference"
)

func init() { register("", newCarryCommand) }

func newCarryCommand() *cobra.Command {
	var carry pipeline.Carry
	var contour *contourFlags
	cmd := &cobra.Command{
		Use:   "carry FILE --from N --to M",
		Short: "Carry a frame's mask through a cine, refined by the contour",
		Long:  "Carry a frame's mask through a cine, refined by the contour. Frames edited by hand are left alone.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withCase(cmd, args[0], carry.From, editing, func(c openCase) error {
				return withTranslator(contour.on == pipeline.OnTranslation, contour.model, func(translator *inference.Translator) error {
					carry.Params, carry.Channel, carry.Translator = contour.params, contour.channel, translator
					count, err := carry.Run(cmd.Context(), c.source, c.doc, progress(cmd, "carrying"))
					if err = errors.Join(err, c.library.Flush()); err != nil {
						return err
					}
					return printResult(cmd, map[string]any{"frames_changed": count}, "frames changed: %d", count)
				})
			})
		},
	}
	cmd.Flags().IntVar(&carry.From, "from", 0, "the frame that has the mask")
	cmd.Flags().IntVar(&carry.To, "to", 0, "the last frame to carry it to, before or after")
	_ = cmd.MarkFlagRequired("to") // the flag exists
	contour = addContourFlags(cmd, pipeline.SettleSettings())
	noEffectIf(cmd, func() bool { return contour.on != pipeline.OnTranslation }, "without --on translation", "model", "device", "range")
	addAnnotatorFlag(cmd)
	return cmd
}
