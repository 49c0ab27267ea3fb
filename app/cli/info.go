package cli

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/app/report"
	"sonolens/viewer/scan"
)

func init() { register("", newInfoCommand) }

// scanInfo holds nothing from a file's header that could identify a patient.
type scanInfo struct {
	Format      string       `json:"format"`
	Encoding    string       `json:"encoding,omitempty"`
	Width       int          `json:"width"`
	Height      int          `json:"height"`
	Frames      int          `json:"frames"`
	Slices      int          `json:"slices,omitempty"`
	FrameRate   float64      `json:"frame_rate,omitempty"`
	SliceStep   float64      `json:"mm_between_slices,omitempty"`
	PixelAspect float64      `json:"pixel_aspect"`
	Overlay     bool         `json:"overlay,omitempty"`
	Color       bool         `json:"color"`
	Regions     []regionInfo `json:"regions"`
	Synthetic   string       `json:"synthetic,omitempty"`
}

type regionInfo struct {
	X           int     `json:"x"`
	Y           int     `json:"y"`
	Width       int     `json:"width"`
	Height      int     `json:"height"`
	MMPerPixelX float64 `json:"mm_per_pixel_x,omitempty"`
	MMPerPixelY float64 `json:"mm_per_pixel_y,omitempty"`
}

func newInfoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "info FILE",
		Short: "Show a file's format, size, frames and calibration",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			info, err := readScanInfo(args[0])
			if err != nil {
				return err
			}
			return printResult(cmd, info, "%s", info)
		},
	}
}

// readScanInfo also decodes the first frame, so that a file it accepts can be shown.
func readScanInfo(path string) (*scanInfo, error) {
	s, err := scan.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = s.Close() }()
	first, err := s.Frame(0)
	if err != nil {
		return nil, err
	}
	info := &scanInfo{
		Format: s.Format, Encoding: s.Encoding, Width: s.Size.X, Height: s.Size.Y, Frames: s.Frames, Slices: s.Slices,
		FrameRate: s.FrameRate, Color: first.IsColor(), Regions: []regionInfo{}, Synthetic: s.Synthetic,
		PixelAspect: s.PixelAspect, Overlay: s.HasOverlay(),
	}
	if s.Slices > 0 && len(s.Regions) > 0 {
		info.SliceStep = r3.Norm(s.Grid.Steps[2])
	}
	for _, r := range s.Regions {
		info.Regions = append(info.Regions,
			regionInfo{r.Bounds.Min.X, r.Bounds.Min.Y, r.Bounds.Dx(), r.Bounds.Dy(), r.MMPerPixelX, r.MMPerPixelY})
	}
	return info, nil
}

func (s *scanInfo) String() string {
	var lines [][]string
	add := func(label, format string, args ...any) {
		lines = append(lines, []string{label, fmt.Sprintf(format, args...)})
	}
	add("format", "%s", s.Format)
	if s.Encoding != "" {
		add("encoding", "%s", s.Encoding)
	}
	add("size", "%d×%d, %s", s.Width, s.Height, map[bool]string{false: "grey", true: "colour"}[s.Color])
	add("frames", "%d", s.Frames)
	if s.SliceStep > 0 {
		add("slices", "%d in each volume, %.4g mm apart", s.Slices, s.SliceStep)
	} else if s.Slices > 0 {
		add("slices", "%d in each volume", s.Slices)
	}
	if s.FrameRate > 0 {
		add("rate", "%.4g frames a second", s.FrameRate)
	}
	for _, r := range s.Regions {
		scale := "not calibrated"
		if r.MMPerPixelX > 0 {
			scale = fmt.Sprintf("%.4g×%.4g mm a pixel", r.MMPerPixelX, r.MMPerPixelY)
		}
		add("region", "%d×%d at %d,%d, %s", r.Width, r.Height, r.X, r.Y, scale)
	}
	if len(s.Regions) == 0 {
		add("scale", "not calibrated")
	}
	if math.Abs(s.PixelAspect-1) > 0.005 {
		add("pixels", "%.4g times as tall as wide", s.PixelAspect)
	}
	if s.Overlay {
		add("overlay", "graphics are stored beside the pixels; convert --overlay draws them")
	}
	if s.Synthetic != "" {
		add("synthetic", "%q", s.Synthetic)
	}
	return report.Columns(lines)
}
