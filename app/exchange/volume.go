package exchange

import (
	"image"
	"io"

	"sonolens/viewer/scan"
)

const niftiExtension = ".nii.gz"

func startNIfTI(e *export) writer { return e.volumeWriter(niftiExtension, scan.WriteNIfTI) }
func startNRRD(e *export) writer  { return e.volumeWriter(".nrrd", scan.WriteNRRD) }

// volumeWriter writes all of a case's frames as one file.
func (e *export) volumeWriter(extension string, encode func(io.Writer, scan.Volume) error) writer {
	return writer{write: func(s *subject) error {
		grid := s.Grid
		if grid == nil {
			grid = scan.PlainGrid(s.Size, s.Frames).WithSpacing(s.mmX, s.mmY)
		} else if s.setup.MMPerPixel > 0 || s.Case.MMPerPixel > 0 {
			e.notice("%s: its mask has the volume's own spacing, so as to lie over it; %s has the one you gave", s.Case.Name, tableName)
		}
		volume := scan.Volume{Grid: grid, Labelled: true, Slice: func(index int) (*image.Gray, error) {
			return s.frames[index].Layers.Map(s.Size), e.ctx.Err()
		}}
		for _, label := range s.labels {
			volume.Labels = append(volume.Labels, scan.Label(label))
		}
		return e.out.mask(s.Case, s.stem, "_mask"+extension, func(w io.Writer) error { return encode(w, volume) })
	}}
}
