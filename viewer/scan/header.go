package scan

import (
	"fmt"
	"io"
	"slices"

	"sonolens/viewer/scan/dicom"
)

// Element is one line of a header, for people to read.
type Element = dicom.Element

// Header lists what the file says of itself. A DICOM file's elements name its patient, and are for the screen only.
// With anonymous, all but the technical ones are blanked.
func (s *Scan) Header(anonymous bool) ([]Element, error) {
	var elements []Element
	add := func(name, format string, values ...any) {
		elements = append(elements, Element{Name: name, Value: fmt.Sprintf(format, values...)})
	}
	add("Format", "%s %s", s.Format, s.Encoding)
	add("Size", "%d × %d px, frames: %d", s.Size.X, s.Size.Y, s.Frames)
	if s.FrameRate > 0 {
		add("Frame rate", "%.4g a second", s.FrameRate)
	}
	for _, region := range s.Regions {
		add("Region", "%v, %.4g × %.4g mm a pixel", region.Bounds, region.MMPerPixelX, region.MMPerPixelY)
	}
	if s.Synthetic != "" {
		add(SyntheticKey, "%s", s.Synthetic)
	}
	if s.Format != "DICOM" {
		return elements, nil
	}
	listed, err := readFile(s.path, func(r io.ReaderAt, length int64) ([]Element, error) { return dicom.ListHeader(r, length, anonymous) })
	return slices.Concat(elements, listed), err
}
