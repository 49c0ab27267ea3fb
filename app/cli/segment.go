package cli

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/preset"
	"sonolens/inference"
	"sonolens/segmenter"
)

func init() { register("", newSegmentCommand) }

type segmentFlags struct {
	*contourFlags
	method              outline.MethodName
	prompt              inference.Prompt
	from, assistantName string
	frame               int
	area                pipeline.AreaChoice
	output, edges, gate string

	translator *inference.Translator // nil to outline the scan
	assistant  pipeline.Predictor    // nil unless the method uses it
}

func newSegmentCommand() *cobra.Command {
	f := &segmentFlags{}
	cmd := &cobra.Command{
		Use:   "segment IMAGE --seed X,Y... -o MASK.png",
		Short: "Outline lesions from clicks, or refine a mask",
		Long: "Outline lesions with the click assistant, with MorphGAC (an active contour), or with one and then the other.\n" +
			"Without --method it is the assistant, unless a flag that belongs to MorphGAC is given.\n" +
			"MorphGAC from seeds uses the preset auto. Once you give a setting, the others have the defaults below.\n" +
			"--method automatic looks for lesions by itself.\n" +
			"--model takes your own segmenter or SAM. A mask of several classes has each label's number as its grey level.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.settleMethod(cmd); err != nil {
				return err
			}
			return withTranslator(f.method.Translates(f.on), f.model, func(translator *inference.Translator) error {
				f.translator = translator
				if !f.method.Uses(outline.UsesAssistant) {
					return f.run(cmd, args[0])
				}
				options := inference.Options{Model: f.assistantName, Device: f.model.Device}
				if (methods{f.method}).outlineByModel(cmd, f.on) {
					options = f.model
				}
				return withAssistant(cmd, options, func(assistant *inference.Assistant) error {
					f.assistant = assistant
					return f.run(cmd, args[0])
				})
			})
		},
	}
	addOutputFlag(cmd, &f.output, "the mask to write, as PNG")
	addMethodFlag(cmd, &f.method, outline.InSegment, "how to outline")
	repeatedFlag(cmd, &f.prompt.Positive, parsePoint, "seed", "X,Y", "a pixel inside a lesion; repeat for more")
	repeatedFlag(cmd, &f.prompt.Negative, parsePoint, "exclude", "X,Y", "for the assistant, a pixel outside it; repeat for more")
	parsedFlag(cmd, &f.prompt.Box, parseRectangle, "box", "X,Y,W,H", "", "for the assistant, a box around it")
	modelFlag(cmd, &f.assistantName, "assistant", "", "the network that outlines, where --model names a translator (default: the built-in assistant)")
	cmd.Flags().StringVar(&f.from, "from", "", "a mask for MorphGAC to start from, instead of seeds")
	cmd.Flags().StringVar(&f.edges, "edge-map", "", "also write the edge map to this PNG")
	cmd.Flags().StringVar(&f.gate, "gate", "", "also write where the balloon acts to this PNG")
	f.contourFlags = addContourFlags(cmd, segmenter.Settings())
	addFrameFlag(cmd, &f.frame)
	addAreaFlag(cmd, &f.area)
	return cmd
}

// settleMethod chooses the method if the user did not, and refuses flags that it would ignore.
func (f *segmentFlags) settleMethod(cmd *cobra.Command) error {
	forContour, forAssistant := append(paramFlags(), "from", "edge-map", "gate"), []string{"exclude", "box", "assistant"}
	wantsContour := slices.ContainsFunc(append([]string{"on", "channel"}, forContour...), cmd.Flags().Changed)
	wantsAssistant, hasSeeds := slices.ContainsFunc(forAssistant, cmd.Flags().Changed), len(f.prompt.Positive) > 0
	ownOutliner := false
	if f.method == "" && cmd.Flags().Changed("model") && f.on != pipeline.OnTranslation {
		model, err := inference.Read(f.model)
		if err != nil {
			return fmt.Errorf("model %s: %w", f.model.Model, err)
		}
		ownOutliner = model.Kind != inference.Translates
		wantsAssistant, wantsContour = wantsAssistant || ownOutliner, wantsContour || !ownOutliner
	}
	switch {
	case f.method != "":
	case ownOutliner && !wantsContour && !hasSeeds && f.prompt.Box.Empty() && len(f.prompt.Negative) == 0:
		f.method = outline.Automatic
	case !hasSeeds && !wantsAssistant && f.from == "":
		return errors.New("give --seed X,Y, or --method automatic to look for lesions without one")
	case wantsContour && wantsAssistant:
		f.method = outline.Refined
	case wantsContour:
		f.method = outline.MorphGAC
	case !wantsAssistant && inference.Start() != nil:
		say(cmd, "%v; using MorphGAC", inference.Start())
		f.method = outline.MorphGAC
	default:
		f.method = outline.Assistant
	}
	m := methods{f.method}
	if f.method.GrowsFromSeeds() && f.from == "" && !slices.ContainsFunc(paramFlags(), cmd.Flags().Changed) {
		f.params = preset.Auto().Params
	}
	err := cmp.Or(
		m.checkModelFlags(cmd, f.on),
		m.refuseUnless(cmd, m.use(outline.UsesClicks), "seed"),
		m.refuseUnless(cmd, m.use(outline.UsesClicks|outline.UsesAssistant), "exclude", "box"),
		m.refuseUnless(cmd, m.use(outline.UsesPicture), "channel"),
		m.refuseUnless(cmd, m.use(outline.UsesSettings), forContour...),
		m.refuseUnless(cmd, f.method.GrowsFromSeeds(), "from", segmenter.Radius.String()),
		refuseFlagsIf(cmd, f.from != "", "with --from", "seed", segmenter.Radius.String()),
		m.defaultIterations(cmd, &f.params.Iterations))
	if err == nil && m.use(outline.UsesClicks) && !m.use(outline.UsesAssistant) && !hasSeeds && f.from == "" {
		return errors.New("give either --seed X,Y or --from MASK")
	}
	return err
}

func (f *segmentFlags) run(cmd *cobra.Command, path string) error {
	s, err := openFile(cmd, path)
	if err != nil {
		return err
	}
	for _, name := range []string{f.output, f.edges, f.gate} {
		if err := output.Check(name, output.Result, path); err != nil {
			return err
		}
	}
	source, setup, err := pipeline.OpenWithSetup(s.Cases[0])
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	request := outline.Request{Prompt: f.prompt, Assistant: f.assistant, Channel: f.channel, Params: f.params, Memo: &outline.Memo{}}
	if f.from != "" {
		if request.Start, err = edit.ReadMaskFor(source.Case, source.Size, f.frame, f.from); err != nil {
			return err
		}
	}
	if request.Input, request.Translation, err = source.Pictures(f.frame, f.area.Apply(setup, source.Size), f.translator); err != nil {
		return err
	}
	began := time.Now()
	found, err := f.method.Outline(cmd.Context(), request)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	result := segmented{
		Output: f.output, Method: f.method, ScanArea: pipeline.FormatArea(request.Input.Area), Area: found.Mask.Area(),
		Milliseconds: time.Since(began).Seconds() * 1000, Assistant: found.Prompt, Contour: found.Contour,
	}
	if found.Contour != nil {
		result.Course = &found.Course
		if f.method.GrowsFromSeeds() && f.from == "" && found.Course.End != segmenter.Settled {
			say(cmd, "%s", outline.Advice(found.Course))
		}
	}
	picture, classes := found.Mask.Gray(), ""
	if result.Certainty = found.Certainty; found.Layers != nil && hasClasses(f.assistant.Model(), found.Layers) {
		picture = found.Layers.Map(found.Mask.Size())
		for _, id := range found.Layers.IDs() {
			class := segmentedClass{inference.Label{ID: id, Name: f.assistant.Model().NameOf(id)}, found.Layers[id].Area()}
			result.Labels, classes = append(result.Labels, class), classes+fmt.Sprintf("\n  %d %s: %d", id, class.Name, class.Area)
		}
	}
	if err := f.write(picture, request); err != nil {
		return err
	}
	return printResult(cmd, result, "%s: %d pixels%s", f.output, result.Area, classes)
}

// hasClasses reports whether a mask needs its labels' numbers, and not just white on black.
func hasClasses(model inference.Model, layers annotation.Layers) bool {
	return model.SeveralClasses() || slices.ContainsFunc(layers.IDs(), func(id int) bool { return id != 1 })
}

type segmentedClass struct {
	inference.Label
	Area int `json:"area"`
}

type segmented struct {
	Output       string              `json:"output"`
	Method       outline.MethodName  `json:"method"`
	ScanArea     string              `json:"scan_area"`
	Area         int                 `json:"area"`
	Labels       []segmentedClass    `json:"labels,omitempty"`
	Certainty    *float64            `json:"certainty,omitempty"`
	Milliseconds float64             `json:"segment_ms"`
	Assistant    *annotation.Prompt  `json:"assistant,omitempty"`
	Contour      *annotation.Contour `json:"contour,omitempty"`
	Course       *segmenter.Course   `json:"course,omitempty"`
}

func (f *segmentFlags) write(found *image.Gray, request outline.Request) error {
	err := pipeline.WritePNG(f.output, output.Result, pipeline.PNG(found, ""))
	if err == nil && f.edges != "" {
		err = pipeline.WritePNG(f.edges, output.Result, pipeline.PNG(request.Outliner().EdgeMap(f.params).Image, ""))
	}
	if err == nil && f.gate != "" {
		err = pipeline.WriteMask(f.gate, request.Outliner().Gate(f.params))
	}
	return err
}
