package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/viewer/scan"
)

func init() { register("", newConvertCommand) }

func newConvertCommand() *cobra.Command {
	var index int
	var overlay bool
	cmd := &cobra.Command{
		Use:   "convert FILE OUT.png",
		Short: "Write one frame as PNG, at full size and depth",
		Long: "Write one frame as PNG, at full size and depth.\n" +
			"Nothing from the header is copied, but burned-in text stays.",
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := convertFrame(args[0], args[1], index, overlay)
			if err != nil {
				return err
			}
			result := map[string]any{"output": args[1], "width": s.Size.X, "height": s.Size.Y, "frame": index, "frames": s.Frames}
			return printResult(cmd, result, "%s: %d×%d, frame %d of 0 to %d", args[1], s.Size.X, s.Size.Y, index, s.Frames-1)
		},
	}
	cmd.Flags().IntVar(&index, "frame", 0, "the frame to write, counting from 0")
	cmd.Flags().BoolVar(&overlay, "overlay", false, "draw a DICOM file's overlay planes on it in white, and write 8 bits")
	return cmd
}

// convertFrame returns the scan, closed.
func convertFrame(input, path string, index int, overlay bool) (*scan.Scan, error) {
	if err := output.Check(path, output.MarkOfCopy(input), input); err != nil {
		return nil, err
	}
	s, err := scan.Open(input)
	if err != nil {
		return nil, err
	}
	defer func() { _ = s.Close() }()
	if overlay && !s.HasOverlay() {
		return nil, fmt.Errorf("%s has no overlay plane, so --overlay would have no effect", input)
	}
	f, err := s.Frame(index)
	if err == nil && overlay {
		f, err = s.WithOverlay(f, index)
	}
	if err != nil {
		return nil, err
	}
	return s, pipeline.WritePNG(path, output.MarkOfCopy(input), func(w io.Writer) error {
		return scan.EncodeFrame(w, f, scan.PNGFacts{Synthetic: s.Synthetic, PixelAspect: s.PixelAspect})
	})
}
