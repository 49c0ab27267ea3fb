package exchange

import (
	"errors"
	"fmt"
	"image"
	"io"

	"sonolens/app/annotation"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// A SEG must name the image that it lies over. The source's UIDs would lead back to the patient,
// so each SEG refers to a cleaned copy with fresh ones, which is written beside it.
func startSEG(e *export) writer {
	return writer{write: func(s *subject) error {
		clip := scan.Clip{Frames: s.Frames, FrameRate: s.FrameRate, Regions: s.Regions, Synthetic: s.Synthetic}
		if s.mmX > 0 {
			clip.Regions = []scan.Region{{Bounds: image.Rectangle{Max: s.Size}, MMPerPixelX: s.mmX, MMPerPixelY: s.mmY}}
		}
		clip.Frame = func(index int) (*frame.Frame, error) {
			if err := e.ctx.Err(); err != nil {
				return nil, err
			}
			return s.picture(index)
		}
		var copied scan.DICOMImage
		if err := e.out.picture(s.stem+".dcm", func(w io.Writer) (err error) {
			copied, err = scan.WriteAnonymousDICOM(w, clip)
			return err
		}); err != nil {
			return err
		}
		return e.out.mask(s.Case, s.stem, "_seg.dcm", func(w io.Writer) error { return scan.WriteSegmentation(w, s.segmentation(e.lib.Labels()), copied) })
	}}
}

// segmentation has no plane for an empty mask, unless all are empty: a SEG must have one.
func (s *subject) segmentation(all annotation.Labels) *scan.Segmentation {
	seg := &scan.Segmentation{Size: s.Size, MMPerPixelX: s.mmX, MMPerPixelY: s.mmY}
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
		instances, err := scan.SegmentedInstances(in.path(name))
		if in.ctx.Err() != nil {
			return nil
		}
		if err != nil && !errors.Is(err, scan.ErrNotSegmentation) {
			in.fail(err)
		}
		for n, instance := range instances {
			e := fileEntry(in.path(name), name)
			if e.instance = instance; len(instances) > 1 {
				e.source, e.names = fmt.Sprintf("%s, image %d of %d", e.source, n+1, len(instances)), nil
			}
			e.read = func(target *scan.Scan, _ int) (*drawing, error) { return readSEG(in.path(name), instance, target) }
			entries = append(entries, e)
		}
	}
	return entries
}

func readSEG(file, instance string, target *scan.Scan) (*drawing, error) {
	seg, err := scan.ReadSegmentation(file, instance)
	if err != nil {
		return nil, err
	}
	if err := checkSize(seg.Size, target); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	d := newDrawing()
	d.mmX, d.mmY = seg.MMPerPixelX, seg.MMPerPixelY
	for _, segment := range seg.Segments {
		d.labels[segment.ID] = annotation.Label(segment.Label)
	}
	for index := range target.Frames { // writers leave empty frames out
		d.frames[index] = annotation.Layers{}
	}
	for _, plane := range seg.Planes {
		if plane.Frame < 0 && target.Frames > 1 {
			return nil, fmt.Errorf("%s does not say which of its scan's %d frames each mask is for", file, target.Frames)
		}
		index, err := checkFrames(1, max(plane.Frame, 0), target)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		d.paint(index, plane.Segment, plane.Mask)
	}
	return d, nil
}
