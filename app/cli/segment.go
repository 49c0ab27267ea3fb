package cli

import (
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/spf13/cobra"

	"sonolens/app"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/segmenter/mask"
)

func init() { register("", newSegmentCommand) }

type segmentFlags struct {
	*contourFlags
	method              app.Method
	seeds               []image.Point
	from                string
	frame               int
	area                app.AreaChoice
	output, edges, gate string
}

func newSegmentCommand() *cobra.Command {
	flags := segmentFlags{method: app.MorphGAC}
	cmd := &cobra.Command{
		Use:   "segment IMAGE --seed X,Y... -o MASK.png",
		Short: "Outline lesions from seeds, or refine a mask",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if (len(flags.seeds) == 0) == (flags.from == "") {
				return errors.New("give either --seed X,Y or --from MASK")
			}
			if err := flags.params.Validate(); err != nil {
				return err
			}
			return withTranslator(flags.on == app.OnTranslation, flags.model, func(translator *inference.Translator) error {
				return flags.run(cmd, args[0], translator)
			})
		},
	}
	addOutputFlag(cmd, &flags.output, "the mask to write, as PNG")
	repeatedFlag(cmd, &flags.seeds, parsePoint, "seed", "X,Y", "a pixel inside a lesion; repeat for more")
	cmd.Flags().StringVar(&flags.from, "from", "", "a mask to start from instead of seeds")
	choiceFlag(cmd, &flags.method, app.Methods(), "method", "how to outline")
	cmd.Flags().StringVar(&flags.edges, "edge-map", "", "also write the edge map to this PNG")
	cmd.Flags().StringVar(&flags.gate, "gate", "", "also write where the balloon acts to this PNG")
	flags.contourFlags = addContourFlags(cmd)
	addFrameFlag(cmd, &flags.frame)
	addAreaFlag(cmd, &flags.area)
	return cmd
}

func (f segmentFlags) run(cmd *cobra.Command, path string, translator *inference.Translator) error {
	s, err := study.OpenFile(path)
	if err != nil {
		return err
	}
	for _, output := range []string{f.output, f.edges, f.gate} {
		if err := app.CheckOutput(s, output); err != nil {
			return err
		}
	}
	source, setup, err := app.OpenWithSetup(s.Cases[0])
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
	in, translation, err := source.Pictures(f.frame, f.area.Apply(setup, source.Size), translator)
	if err != nil {
		return err
	}

	began := time.Now()
	outliner := app.NewOutliner(in, translation, f.channel)
	found, err := outliner.Outline(cmd.Context(), f.seeds, start, f.params)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	took := time.Since(began)

	err = app.WriteMask(f.output, found)
	if err == nil && f.edges != "" {
		err = app.WritePNG(f.edges, outliner.EdgeMap(f.params).Image, "")
	}
	if err == nil && f.gate != "" {
		err = app.WriteMask(f.gate, outliner.Gate(f.params))
	}
	if err != nil {
		return err
	}
	return report(cmd, map[string]any{
		"output": f.output, "area": found.Area(), "segment_ms": took.Seconds() * 1000,
		"scan_area": app.FormatArea(in.Area), "contour": outliner.Provenance(f.seeds, f.params),
	}, "%s: %d pixels", f.output, found.Area())
}
