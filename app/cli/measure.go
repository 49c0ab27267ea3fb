package cli

import (
	"fmt"
	"image"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/viewer/measure"
)

func init() { register("", newMeasureCommand) }

type measuredLesion struct {
	Label string `json:"label"`
	measure.Lesion
}

type measuredCaliper struct {
	From annotation.Point `json:"from"`
	To   annotation.Point `json:"to"`
	measure.Length
}

func newMeasureCommand() *cobra.Command {
	var frameIndex int
	var maskPath string
	var asked []annotation.Caliper
	cmd := &cobra.Command{
		Use:   "measure FILE",
		Short: "Measure a frame's lesions and calipers, in mm where it is calibrated",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withCase(cmd, args[0], frameIndex, reading, func(c openCase) error {
				lesions, err := measureLesions(c, frameIndex, maskPath)
				if err != nil {
					return err
				}
				calipers, err := measureCalipers(c, frameIndex, asked)
				if err != nil {
					return err
				}
				lines := []string{fmt.Sprintf("lesions: %d, calipers: %d", len(lesions), len(calipers))}
				for _, lesion := range lesions {
					lines = append(lines, fmt.Sprintf("%s: %v", lesion.Label, lesion.Lesion))
				}
				for _, caliper := range calipers {
					lines = append(lines, fmt.Sprintf("%v to %v: %v", caliper.From.Pixel(), caliper.To.Pixel(), caliper.Length))
				}
				return printResult(cmd, map[string]any{"lesions": lesions, "calipers": calipers}, "%s", strings.Join(lines, "\n"))
			})
		},
	}
	cmd.Flags().StringVar(&maskPath, "mask", "", "measure this mask instead of the case's current one")
	repeatedFlag(cmd, &asked, func(text string) (annotation.Caliper, error) {
		n, err := parseIntegers(text, "X1,Y1,X2,Y2")
		if err != nil {
			return annotation.Caliper{}, err
		}
		return annotation.Caliper{From: annotation.Point{n[0], n[1]}, To: annotation.Point{n[2], n[3]}}, nil
	}, "caliper", "X1,Y1,X2,Y2", "also measure from one pixel to another; repeat for more")
	addFrameFlag(cmd, &frameIndex)
	addAnnotatorFlag(cmd)
	return cmd
}

func measureLesions(c openCase, frameIndex int, maskPath string) ([]measuredLesion, error) {
	layers := annotation.Layers{}
	var err error
	if maskPath != "" {
		layers[1], err = readMaskOfSize(maskPath, c.source.Size)
	} else {
		layers, err = c.doc.Layers(frameIndex)
	}
	if err != nil {
		return nil, err
	}
	lesions := []measuredLesion{}
	for _, id := range layers.IDs() {
		for _, lesion := range measure.Lesions(layers[id], c.source.Scale(c.doc.Setup())) {
			lesions = append(lesions, measuredLesion{c.library.Labels().ByID(id).Name, lesion})
		}
	}
	return lesions, nil
}

func measureCalipers(c openCase, frameIndex int, asked []annotation.Caliper) ([]measuredCaliper, error) {
	for _, stored := range c.doc.Record().Calipers {
		if stored.Frame == frameIndex {
			asked = append(asked, stored)
		}
	}
	calipers, bounds := []measuredCaliper{}, image.Rectangle{Max: c.source.Size}
	for _, caliper := range asked {
		from, to := caliper.From.Pixel(), caliper.To.Pixel()
		if !from.In(bounds) || !to.In(bounds) {
			return nil, fmt.Errorf("the caliper from %v to %v leaves the %d×%d image", from, to, bounds.Dx(), bounds.Dy())
		}
		calipers = append(calipers, measuredCaliper{caliper.From, caliper.To, measure.Distance(from, to, c.source.Scale(c.doc.Setup()))})
	}
	return calipers, nil
}
