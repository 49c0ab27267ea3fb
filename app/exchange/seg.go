package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// A SEG must name the image that it lies over. The source's UIDs would lead back to the patient,
// so each SEG refers to a cleaned copy with fresh ones, which is written beside it.
func startSEG(e *export) writer {
	return writer{write: func(s *subject) error {
		seg, clip := s.segmentation(e.lib.Labels()), s.Clip(s.setup)
		clip.Frames, clip.Grid, clip.Slices, clip.Cleaning = s.Frames, seg.Grid, s.Slices, "Blanked outside the scan, and detected burned-in text filled in"
		clip.Frame = func(index int) (*frame.Frame, error) {
			if err := e.ctx.Err(); err != nil {
				return nil, err
			}
			return e.picture(s, index)
		}
		var copied scan.DICOMImage
		if err := e.out.picture(s.stem+".dcm", func(w io.Writer) (err error) {
			copied, err = scan.WriteAnonymousDICOM(w, clip)
			return err
		}); err != nil {
			return err
		}
		return e.out.mask(s.Case, s.stem, "_seg.dcm", func(w io.Writer) error { return scan.WriteSegmentation(w, seg, copied) })
	}}
}

// startAttachedSEG refers to the scan itself, for use inside the hospital that holds it.
func startAttachedSEG(e *export) writer {
	return writer{write: func(s *subject) error {
		original, err := scan.ReadDICOMImage(s.Case.Path)
		if err != nil {
			return err
		}
		e.notice("these segmentations hold the patients' names and IDs, and their scans' UIDs; to share any, export as %s", DICOMSEG)
		return e.out.mask(s.Case, s.stem, "_seg.dcm", func(w io.Writer) error { return scan.WriteSegmentation(w, s.segmentation(e.lib.Labels()), original) })
	}}
}

// segmentation has no plane for an empty mask, unless all are empty: a SEG must have one.
func (s *subject) segmentation(all annotation.Labels) *scan.Segmentation {
	grid := cmp.Or(s.Grid, scan.PlainGrid(s.Size, s.Frames).WithSpacing(1, s.PixelAspect)).WithSpacing(s.mmX, s.mmY)
	seg := &scan.Segmentation{Size: s.Size, Grid: grid, Slices: s.Slices}
	labels, indices := s.labels, s.masked()
	if len(labels) == 0 {
		labels = annotation.Labels{all.ByID(1)}
		seg.Planes = []scan.SegmentPlane{{Segment: 1, Frame: indices[0], Mask: annotation.Layers{}.Of(1, s.Size)}}
	}
	for i, label := range labels {
		segment := scan.Segment{Label: scan.Label{ID: i + 1, Name: label.Name, Color: label.Color}}
		for _, index := range indices {
			if f := s.frames[index]; f.Layers[label.ID] != nil {
				seg.Planes = append(seg.Planes, scan.SegmentPlane{Segment: i + 1, Frame: index, Mask: f.Layers[label.ID]})
				segment.ModelLabelled = segment.ModelLabelled || f.Origin == annotation.ModelLabelled
			}
		}
		seg.Segments = append(seg.Segments, segment)
	}
	return seg
}

// listSEG has an entry for each image that a SEG refers to. Other files, DICOM or not, are passed over.
func listSEG(in *inbox) []entry {
	var entries []entry
	for _, name := range in.names {
		images, err := scan.SegmentedImages(in.path(name))
		if in.ctx.Err() != nil {
			return nil
		}
		if err != nil && !errors.Is(err, scan.ErrNotSegmentation) {
			in.fail(err)
		}
		for n, of := range images {
			e := fileEntry(in.path(name), name)
			if e.dicom = of; len(images) > 1 {
				e.source, e.names = fmt.Sprintf("%s, image %d of %d", e.source, n+1, len(images)), nil
			}
			e.read = func(target *pipeline.Source, _ int) (*drawing, error) {
				masks, err := scan.ReadSegmentation(in.path(name), of.Instance, nil) // its labels match by name
				if err == nil {
					masks, err = masks.On(target.Space())
				}
				if err != nil {
					return nil, err
				}
				return drawMasks(masks, target.Scan, noFrame)
			}
			entries = append(entries, e)
		}
	}
	return entries
}
