package cli

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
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

type measuredShape struct {
	Kind   annotation.CaliperKind `json:"kind"`
	Points []annotation.Point     `json:"points"`
	Value  fmt.Stringer           `json:"value"`
}

func newMeasureCommand() *cobra.Command {
	var frameIndex int
	var maskPath string
	var asked, askedShapes []annotation.Caliper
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
				for i := range askedShapes {
					askedShapes[i].Frame = frameIndex
				}
				shapes, err := measureShapes(c, frameIndex, askedShapes)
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
				for _, shape := range shapes {
					lines = append(lines, fmt.Sprintf("%s: %v", shape.Kind, shape.Value))
				}
				return printResult(cmd, map[string]any{"lesions": lesions, "calipers": calipers, "shapes": shapes}, "%s", strings.Join(lines, "\n"))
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
	for kind, usage := range map[annotation.CaliperKind]string{
		annotation.Ellipse: "also measure an ellipse: the ends of one axis, and a pixel as far from it as the rim",
		annotation.Angle:   "also measure the angle at the second of three pixels",
	} {
		const form = "X1,Y1,X2,Y2,X3,Y3"
		repeatedFlag(cmd, &askedShapes, func(text string) (annotation.Caliper, error) {
			n, err := parseIntegers(text, form)
			if err != nil {
				return annotation.Caliper{}, err
			}
			return annotation.Caliper{Kind: kind, From: annotation.Point(n[:2]), To: annotation.Point(n[2:4]), Third: annotation.Point(n[4:])}, nil
		}, kind.String(), form, usage)
	}
	addFrameFlag(cmd, &frameIndex)
	addAnnotatorFlag(cmd)
	return cmd
}

func measureLesions(c openCase, frameIndex int, maskPath string) ([]measuredLesion, error) {
	found, err := c.doc.Lesions(frameIndex)
	if maskPath != "" {
		given := annotation.Frame{Layers: annotation.Layers{}}
		if given.Layers[1], err = edit.ReadMaskFor(c.source.Case, c.source.Size, frameIndex, maskPath); err == nil {
			found = edit.LesionsOf(given, c.source.Size)
		}
	}
	if err != nil {
		return nil, err
	}
	lesions := []measuredLesion{}
	for _, lesion := range found.All {
		if len(lesion.Pixels) > 0 {
			lesions = append(lesions, measuredLesion{c.library.Labels().ByID(lesion.Label).Name, measure.Piece(mask.Piece(lesion.Pixels), c.source.Scale(c.doc.Setup()))})
		}
	}
	return lesions, nil
}

// measureShapes measures the frame's ellipses and angles, and those that were asked for.
func measureShapes(c openCase, frameIndex int, asked []annotation.Caliper) ([]measuredShape, error) {
	shapes := []measuredShape{}
	for _, shape := range slices.Concat(asked, c.doc.Record().Calipers) {
		if shape.Frame != frameIndex || !shape.Kind.HasThird() {
			continue
		}
		points := []annotation.Point{shape.From, shape.To, shape.Third}
		if slices.ContainsFunc(points, func(p annotation.Point) bool { return !p.Pixel().In(image.Rectangle{Max: c.source.Size}) }) {
			return nil, fmt.Errorf("the %s through %v leaves the %d×%d image", shape.Kind, points, c.source.Size.X, c.source.Size.Y)
		}
		shapes = append(shapes, measuredShape{shape.Kind, points, pipeline.Measure(shape, c.source.Scale(c.doc.Setup()))})
	}
	return shapes, nil
}

func measureCalipers(c openCase, frameIndex int, asked []annotation.Caliper) ([]measuredCaliper, error) {
	for _, stored := range c.doc.Record().Calipers {
		if stored.Frame == frameIndex && stored.Kind == annotation.Distance {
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
