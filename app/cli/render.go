package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/trust"
	"sonolens/inference"
	"sonolens/viewer"
)

func init() { register("", newRenderCommand) }

func newRenderCommand() *cobra.Command {
	view := pipeline.View{Look: pipeline.DefaultLook}
	var model inference.Options
	var path string
	cmd := &cobra.Command{
		Use:   "render FILE -o OUT.png|OUT.mp4|OUT.avi",
		Short: "Save a case as the window shows it, cropped to the scan area",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if look := view.Look; !(look.Amount >= 0 && look.Amount <= 1 && look.Levels.Width > 0 && look.Levels.Centre >= -1 && look.Levels.Centre <= 2) {
				return errors.New("--amount must be from 0 to 1, --window above 0, and --level from -1 to 2")
			}
			return withCase(cmd, args[0], view.Frame, reading, func(c openCase) error {
				if err := output.Check(path, output.Result, args[0]); err != nil {
					return err
				}
				return withTranslator(view.Look.Comparison != viewer.ScanOnly, model, func(translator *inference.Translator) error {
					view.Source, view.Doc, view.Labels, view.Translator = c.source, c.doc, c.library.Labels(), translator
					view.Warning = trust.Warning
					if err := view.Write(cmd.Context(), path, progress(cmd, "rendering")); err != nil {
						return err
					}
					return printResult(cmd, map[string]any{"output": path}, "%s", path)
				})
			})
		},
	}
	addOutputFlag(cmd, &path, "a PNG of one frame, or a video of all")
	comparisons := []viewer.Comparison{viewer.SideBySide, viewer.Wipe, viewer.Blend, viewer.ScanOnly, viewer.TranslationOnly}
	choiceFlag(cmd, &view.Look.Comparison, comparisons, "compare", "how scan and translation are shown")
	choiceFlag(cmd, &view.Look.Style, pipeline.MaskStyles(), "mask", "how the mask is shown")
	flags := cmd.Flags()
	flags.Float64Var(&view.Look.Amount, "amount", view.Look.Amount, "the translation's share of a wipe or blend")
	flags.Float64Var(&view.Look.Levels.Width, "window", view.Look.Levels.Width, "the range of greys shown, as a share of the file's")
	flags.Float64Var(&view.Look.Levels.Centre, "level", view.Look.Levels.Centre, "the middle of that range")
	flags.BoolVar(&view.Look.Levels.Invert, "invert", false, "show the scan's negative")
	addFrameFlag(cmd, &view.Frame)
	addModelFlags(cmd, &model)
	addAnnotatorFlag(cmd)
	shows := func(comparisons ...viewer.Comparison) bool { return slices.Contains(comparisons, view.Look.Comparison) }
	noEffectIf(cmd, func() bool { return shows(viewer.ScanOnly) }, "on the scan alone", "model", "device", "range")
	noEffectIf(cmd, func() bool { return shows(viewer.TranslationOnly) }, "on the translation alone", "window", "level", "invert")
	noEffectIf(cmd, func() bool { return !shows(viewer.Wipe, viewer.Blend) }, "without --compare wipe or blend", "amount")
	noEffectIf(cmd, func() bool { return pipeline.IsVideo(path) }, "on a video, which has every frame", "frame")
	return cmd
}
