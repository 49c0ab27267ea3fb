package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/pipeline"
	"sonolens/inference"
)

func init() { register("", newCarryCommand) }

// refinement names what gives a second opinion on tracked masks.
type refinement string

const (
	byAssistant refinement = "assistant"
	byContour   refinement = "contour"
	byNothing   refinement = "none"
)

func (r refinement) String() string { return string(r) }

type refineFlags struct {
	by        refinement
	contour   *contourFlags
	assistant string
}

func addRefineFlags(cmd *cobra.Command) *refineFlags {
	f := &refineFlags{by: byAssistant, contour: addContourFlags(cmd, pipeline.SettleSettings())}
	choiceFlag(cmd, &f.by, []refinement{byAssistant, byContour, byNothing}, "refine", "what corrects the tracked outline; a flag of the contour's chooses the contour")
	modelFlag(cmd, &f.assistant, "assistant", inference.DefaultAssistant, "the network that refines")
	forContour := append(paramFlags(), "on", "channel")
	checkFirst(cmd, func() error {
		if !cmd.Flags().Changed("refine") && slices.ContainsFunc(forContour, cmd.Flags().Changed) {
			f.by = byContour
		}
		return nil
	})
	translates := func() bool { return f.contour.on == pipeline.OnTranslation }
	noEffectIf(cmd, func() bool { return f.by != byContour }, "without --refine contour", forContour...)
	noEffectIf(cmd, func() bool { return f.by != byAssistant }, "unless the assistant refines", "assistant")
	noEffectIf(cmd, func() bool { return !translates() }, "without --on translation", "model")
	noEffectIf(cmd, func() bool { return !translates() && f.by != byAssistant }, "where no network runs", "device", "range")
	noEffectIf(cmd, func() bool { return !translates() && !cmd.Flags().Changed("assistant") }, "on the built-in assistant", "range")
	return f
}

// with calls use with the refiner's network loaded.
func (f *refineFlags) with(cmd *cobra.Command, use func(pipeline.Refiner) error) error {
	options := f.contour.model
	switch f.by {
	case byAssistant:
		options.Model = f.assistant
		return withAssistant(cmd, options, func(a *inference.Assistant) error { return use(pipeline.AssistantRefiner{Assistant: a}) })
	case byContour:
		return withTranslator(f.contour.on == pipeline.OnTranslation, options, func(translator *inference.Translator) error {
			return use(&pipeline.ContourRefiner{Params: f.contour.params, Translator: translator, Channel: f.contour.channel})
		})
	default:
		return use(nil)
	}
}

func newCarryCommand() *cobra.Command {
	var carry pipeline.Carry
	var refine *refineFlags
	cmd := &cobra.Command{
		Use:   "carry FILE (--from N --to M | --fill)",
		Short: "Track a frame's mask through a cine, or fill in between key frames",
		Long: "Track a frame's mask through a cine. Frames edited by hand or imported are key frames: they are left alone, and those between\n" +
			"two are tracked from both. If the object is lost, the frames up to there are saved, and the command fails.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withCase(cmd, args[0], carry.From, editing, func(c openCase) error {
				if err := refuseFlagsIf(cmd, carry.Fill && len(c.source.Series(0)) == c.source.Frames, "with --fill, except on a 4-D volume", "from"); err != nil {
					return err
				}
				return refine.with(cmd, func(refiner pipeline.Refiner) error {
					carry.Refiner = refiner
					return runCarry(cmd, c, carry)
				})
			})
		},
	}
	cmd.Flags().IntVar(&carry.From, "from", 0, "the frame that has the mask")
	cmd.Flags().IntVar(&carry.To, "to", 0, "the last frame to carry it to, before or after")
	cmd.Flags().BoolVar(&carry.Fill, "fill", false, "track between all key frames, with those that came with a mask")
	cmd.MarkFlagsOneRequired("to", "fill")
	noEffectWith(cmd, "fill", "to")
	refine = addRefineFlags(cmd)
	addAnnotatorFlag(cmd)
	return cmd
}

func runCarry(cmd *cobra.Command, c openCase, carry pipeline.Carry) error {
	carried, err := carry.Run(cmd.Context(), c.source, c.doc, progress(cmd, "carrying"))
	if err = errors.Join(err, c.library.Flush()); err != nil {
		return err
	}
	result := map[string]any{"frames_changed": carried.Changed, "lost": append([]pipeline.Lost{}, carried.Lost...)}
	if err := printResult(cmd, result, "frames changed: %d", carried.Changed); err != nil || len(carried.Lost) == 0 {
		return err
	}
	var losses []string
	for _, lost := range carried.Lost {
		losses = append(losses, lost.Describe(c.library.Labels(), 0))
	}
	return errors.New(strings.Join(losses, ". "))
}
