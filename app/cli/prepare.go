package cli

import (
	"errors"
	"image"
	"math"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/output"
	"sonolens/app/pipeline"
)

func init() { register("", newPrepareCommand) }

type prepareFlags struct {
	area       pipeline.AreaChoice
	boxes      []image.Rectangle
	fillMask   string
	mmPerPixel float64
	reset      bool
	output     string
}

func newPrepareCommand() *cobra.Command {
	var flags prepareFlags
	cmd := &cobra.Command{
		Use:   "prepare FILE",
		Short: "Show or set a case's scan area, text to fill in, and scale",
		Long:  "Show or set a case's scan area, burned-in text to fill in, and scale.\nThey are stored with its annotations; the window and every command use them.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			mode := access(flags.reset || flags.area != pipeline.AreaChoice{} || flags.boxes != nil || flags.fillMask != "" || cmd.Flags().Changed("mm-per-pixel"))
			return withCase(cmd, args[0], 0, mode, func(c openCase) error { return flags.run(cmd, c, mode) })
		},
	}
	addAreaFlag(cmd, &flags.area)
	repeatedFlag(cmd, &flags.boxes, parseRectangle, "fill", "X,Y,W,H", "a box of text to fill in from its surroundings; repeat for more")
	cmd.Flags().StringVar(&flags.fillMask, "fill-mask", "", "a mask of pixels to fill in")
	cmd.Flags().Float64Var(&flags.mmPerPixel, "mm-per-pixel", 0, "a pixel's width, from which its height follows; 0 goes back to the file's own")
	cmd.Flags().BoolVar(&flags.reset, "reset", false, "first forget what was set before")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write what the network is given to this PNG")
	return cmd
}

func (f prepareFlags) run(cmd *cobra.Command, c openCase, mode access) error {
	setup, err := f.apply(cmd, c)
	if err != nil {
		return err
	}
	in, err := c.source.Input(0, setup)
	if err == nil && f.output != "" {
		if err = output.Check(f.output, output.Copy, c.source.Case.Path); err == nil {
			err = pipeline.WritePNG(f.output, output.MarkOfCopy(c.source.Case.Path), pipeline.PNG(in.Prepared.EightBit(), c.source.Synthetic))
		}
	}
	if err == nil && mode == editing {
		err = c.doc.SetSetup(setup, 0)
	}
	if err != nil {
		return err
	}
	area, filled := pipeline.FormatArea(in.Area), setup.FillMask(c.source.Size).Area()
	return printResult(cmd, map[string]any{"scan_area": area, "filled_pixels": filled, "mm_per_pixel": setup.MMPerPixel},
		"scan area %s, %d pixels filled in", area, filled)
}

func (f prepareFlags) apply(cmd *cobra.Command, c openCase) (annotation.Setup, error) {
	setup, size := c.doc.Setup(), c.source.Size
	if f.reset {
		setup = annotation.Setup{}
	}
	if cmd.Flags().Changed("mm-per-pixel") {
		if setup.MMPerPixel = f.mmPerPixel; !(f.mmPerPixel >= 0) || math.IsInf(f.mmPerPixel, 0) {
			return setup, errors.New("--mm-per-pixel must be a positive number, or 0")
		}
	}
	marked := setup.FillMask(size)
	for _, box := range f.boxes {
		marked.Rectangle(box, true)
	}
	if f.fillMask != "" {
		more, err := edit.ReadMaskFor(c.source.Case, size, 0, f.fillMask)
		if err != nil {
			return setup, err
		}
		marked.Union(more)
	}
	return f.area.Apply(setup, size).WithFill(marked), nil
}
