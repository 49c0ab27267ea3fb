package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/segmenter/mask"
)

func init() { register("", newSegmentCommand) }

// gacFlags mean nothing to the assistant.
var gacFlags = []string{"from", "on", "channel", "preset", "radius", "alpha", "sigma", "threshold", "balloon", "smoothing", "iterations", "edge-map", "gate", "model"}

type segmentFlags struct {
	*contourFlags
	method              pipeline.Method
	prompt              inference.Prompt
	from, assistantName string
	frame               int
	area                pipeline.AreaChoice
	output, edges, gate string

	translator *inference.Translator // nil to outline the scan
	assistant  *inference.Assistant  // nil for MorphGAC alone
}

func newSegmentCommand() *cobra.Command {
	f := &segmentFlags{}
	cmd := &cobra.Command{
		Use:   "segment IMAGE --seed X,Y... -o MASK.png",
		Short: "Outline lesions from clicks, or refine a mask",
		Long: "Outline lesions with the click assistant, with MorphGAC, or with one and then the other.\n" +
			"Without --method it is the assistant, unless a flag that belongs to MorphGAC is given.\n" +
			"--method assist with no seed and no box looks for lesions by itself.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.settleMethod(cmd); err != nil {
				return err
			}
			return withTranslator(f.on == pipeline.OnTranslation, f.model, func(translator *inference.Translator) error {
				if f.translator = translator; f.method == pipeline.MorphGAC {
					return f.run(cmd, args[0])
				}
				return withAssistant(inference.Options{Model: f.assistantName, Device: f.model.Device}, func(assistant *inference.Assistant) error {
					f.assistant = assistant
					return f.run(cmd, args[0])
				})
			})
		},
	}
	addOutputFlag(cmd, &f.output, "the mask to write, as PNG")
	choiceFlag(cmd, &f.method, pipeline.Methods(), "method", "how to outline")
	repeatedFlag(cmd, &f.prompt.Positive, parsePoint, "seed", "X,Y", "a pixel inside a lesion; repeat for more")
	repeatedFlag(cmd, &f.prompt.Negative, parsePoint, "exclude", "X,Y", "for the assistant, a pixel outside it; repeat for more")
	parsedFlag(cmd, &f.prompt.Box, parseRectangle, "box", "X,Y,W,H", "", "for the assistant, a box around it")
	modelFlag(cmd, &f.assistantName, "assistant", "", "a U-Net from sonolens train unet (default: the built-in assistant)")
	cmd.Flags().StringVar(&f.from, "from", "", "a mask for MorphGAC to start from, instead of seeds")
	cmd.Flags().StringVar(&f.edges, "edge-map", "", "also write the edge map to this PNG")
	cmd.Flags().StringVar(&f.gate, "gate", "", "also write where the balloon acts to this PNG")
	f.contourFlags = addContourFlags(cmd)
	addFrameFlag(cmd, &f.frame)
	addAreaFlag(cmd, &f.area)
	return cmd
}

// settleMethod chooses the method if the user did not, and refuses flags that it would ignore.
func (f *segmentFlags) settleMethod(cmd *cobra.Command) error {
	gacFlag := slices.IndexFunc(gacFlags, cmd.Flags().Changed)
	forAssistant := slices.ContainsFunc([]string{"exclude", "box", "assistant"}, cmd.Flags().Changed)
	hasSeeds := len(f.prompt.Positive) > 0
	switch {
	case f.method != "":
	case !hasSeeds && !forAssistant && f.from == "":
		return errors.New("give --seed X,Y, or --method assist to look for lesions without one")
	case gacFlag < 0 && !forAssistant && inference.Start() != nil:
		say(cmd, "%v; using MorphGAC", inference.Start())
		f.method = pipeline.MorphGAC
	case gacFlag < 0:
		f.method = pipeline.Assist
	case forAssistant:
		f.method = pipeline.Refined
	default:
		f.method = pipeline.MorphGAC
	}
	switch {
	case f.method == pipeline.Assist && gacFlag >= 0:
		return fmt.Errorf("--%s belongs to MorphGAC; use --method assist+gac to refine the assistant's mask with it", gacFlags[gacFlag])
	case f.method == pipeline.MorphGAC && forAssistant:
		return errors.New("--exclude, --box and --assistant need the assistant")
	case f.method == pipeline.MorphGAC && hasSeeds == (f.from != ""):
		return errors.New("give either --seed X,Y or --from MASK")
	case f.method == pipeline.Refined && f.from != "":
		return errors.New("--from needs --method gac")
	}
	if f.method == pipeline.Refined && !slices.ContainsFunc([]string{"iterations", "preset"}, cmd.Flags().Changed) {
		f.params.Iterations = pipeline.RefiningIterations
	}
	return f.params.Validate()
}

func (f *segmentFlags) run(cmd *cobra.Command, path string) error {
	s, err := study.OpenFile(path)
	if err != nil {
		return err
	}
	for _, output := range []string{f.output, f.edges, f.gate} {
		if err := pipeline.CheckOutput(s, output); err != nil {
			return err
		}
	}
	source, setup, err := pipeline.OpenWithSetup(s.Cases[0])
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	var start *mask.Mask
	if f.from != "" {
		if start, err = readMaskOfSize(f.from, source.Size); err != nil {
			return err
		}
	}
	in, translation, err := source.Pictures(f.frame, f.area.Apply(setup, source.Size), f.translator)
	if err != nil {
		return err
	}

	result := map[string]any{"output": f.output, "method": f.method, "scan_area": pipeline.FormatArea(in.Area)}
	began := time.Now()
	found, outliner, err := f.outline(cmd.Context(), in, translation, start, result)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	result["segment_ms"], result["area"] = time.Since(began).Seconds()*1000, found.Area()
	if err := f.write(found, outliner); err != nil {
		return err
	}
	return printResult(cmd, result, "%s: %d pixels", f.output, found.Area())
}

// outline adds the mask's provenance to result. The outliner is nil if MorphGAC had no part.
func (f *segmentFlags) outline(ctx context.Context, in *pipeline.Input, translation *pipeline.Translation, start *mask.Mask, result map[string]any) (*mask.Mask, *pipeline.Outliner, error) {
	seeds := f.prompt.Positive
	if f.assistant != nil {
		answer, err := pipeline.Predict(f.assistant, in, f.prompt)
		if result["assistant"] = pipeline.PromptOf(f.assistant, f.prompt); err != nil || f.method == pipeline.Assist {
			return answer, nil, err
		}
		start, seeds = answer, nil
	}
	outliner := pipeline.NewOutliner(in, translation, f.channel)
	result["contour"] = outliner.Provenance(seeds, f.params)
	found, err := outliner.Outline(ctx, seeds, start, f.params)
	return found, outliner, err
}

func (f *segmentFlags) write(found *mask.Mask, outliner *pipeline.Outliner) error {
	err := pipeline.WriteMask(f.output, found)
	if err == nil && f.edges != "" {
		err = pipeline.WritePNG(f.edges, outliner.EdgeMap(f.params).Image, "")
	}
	if err == nil && f.gate != "" {
		err = pipeline.WriteMask(f.gate, outliner.Gate(f.params))
	}
	return err
}
