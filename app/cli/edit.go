package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/segmenter/mask"
)

func init() { register("", newEditCommand) }

func newEditCommand() *cobra.Command {
	var frameIndex int
	var label string
	var add, subtract []string
	cmd := &cobra.Command{
		Use:   "edit FILE [OPERATION...]",
		Short: "Change a case's mask",
		Long: "Change one label of a frame's mask. The operations run in order, after --add and --subtract:\n" +
			"fill-holes, keep-largest, smooth, grow, shrink, clear.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args)+len(add)+len(subtract) == 1 {
				return errors.New("give an operation, --add or --subtract")
			}
			return withCase(cmd, args[0], frameIndex, editing, func(c openCase) error {
				layers, err := c.doc.Layers(frameIndex)
				if err != nil {
					return err
				}
				chosen, found := c.library.Labels().Covering(layers).Named(label)
				if label == "" {
					chosen = c.library.Labels().ByID(1)
				} else if !found {
					return fmt.Errorf("there is no label called %q; see sonolens labels", label)
				}
				read := func(path string) (*mask.Mask, error) {
					return edit.ReadMaskFor(c.source.Case, c.source.Size, frameIndex, path)
				}
				m, tool, err := editMask(layers.Of(chosen.ID, c.source.Size).Clone(), read, add, subtract, args[1:])
				if err == nil {
					err = c.doc.SetLayers(layers.With(chosen.ID, m), annotation.ByHand, annotation.Event{Tool: tool, Frame: frameIndex, Label: chosen.ID})
				}
				if err = errors.Join(err, c.library.Flush()); err != nil {
					return err
				}
				return printResult(cmd, map[string]any{"label": chosen.Name, "area": m.Area()}, "%s: %d pixels", chosen.Name, m.Area())
			})
		},
	}
	cmd.Flags().StringVar(&label, "label", "", "the label's name (default: label 1)")
	cmd.Flags().StringArrayVar(&add, "add", nil, "a mask whose pixels to add")
	cmd.Flags().StringArrayVar(&subtract, "subtract", nil, "a mask whose pixels to take away")
	addFrameFlag(cmd, &frameIndex)
	addAnnotatorFlag(cmd)
	return cmd
}

// editMask also returns what it did, for the case's history.
func editMask(m *mask.Mask, read func(path string) (*mask.Mask, error), add, subtract, operations []string) (*mask.Mask, string, error) {
	var done []string
	for i, path := range append(add, subtract...) {
		other, err := read(path)
		if err != nil {
			return nil, "", err
		}
		if i < len(add) {
			m, done = m.Union(other), append(done, "add a file")
		} else {
			m, done = m.Subtract(other), append(done, "subtract a file")
		}
	}
	for _, name := range operations {
		operation, err := annotation.Parse(name, edit.Operations())
		if err != nil {
			return nil, "", err
		}
		m, done = operation.Apply(m), append(done, operation.Name)
	}
	return m, strings.Join(done, ", "), nil
}
