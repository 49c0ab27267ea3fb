package exchange

import (
	"cmp"
	"image"
	"io"
	"slices"

	"sonolens/viewer/scan"
)

const niftiExtension = ".nii.gz"

func startNIfTI(e *export) writer { return e.volumeWriter(niftiExtension, scan.WriteNIfTI) }
func startNRRD(e *export) writer  { return e.volumeWriter(".nrrd", scan.WriteNRRD) }

// volumeWriter writes all of a case's frames as one file.
func (e *export) volumeWriter(extension string, encode func(io.Writer, scan.Volume) error) writer {
	return writer{write: func(s *subject) error {
		grid := s.Grid
		if grid == nil || s.Format == "DICOM" {
			grid = cmp.Or(grid, scan.PlainGrid(s.Size, s.Frames)).WithSpacing(s.mmX, s.mmY)
		} else if s.setup.MMPerPixel > 0 || s.Case.MMPerPixel > 0 {
			e.notice("%s: its mask has the volume's own spacing, so as to lie over it; %s has the one you gave", s.Case.Name, tableName)
		}
		if s.mmX == 0 && slices.ContainsFunc(s.Regions, func(r scan.Region) bool { return r.MMPerPixelX > 0 }) {
			e.notice("%s: no one scale holds for its mask, so its spacing is not a size; %s has the area by each pane's scale", s.Case.Name, tableName)
		}
		if extension == niftiExtension && grid.NIfTI == nil && grid.IsSheared() {
			e.notice("%s: its axes are sheared, which ITK and 3D Slicer square off in NIfTI; they read nrrd exactly", s.Case.Name)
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
