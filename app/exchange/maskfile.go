package exchange

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/viewer/scan"
)

// maskEnding is what people add to a scan's name for its mask. A number or "other" marks a further lesion.
var maskEnding = regexp.MustCompile(`(?i)(?:[_.-](mask|tumou?r|other|seg|segmentation|label|labels|gt|pred)_?(\d*))+$`)

// listMaskFiles lists pictures or volumes of label values.
func listMaskFiles(extensions ...string) func(*inbox) []entry {
	return func(in *inbox) []entry {
		var entries, unmarked []entry
		for _, name := range in.endingIn(extensions...) {
			if e := in.maskFile(name, nil); len(e.names) > 1 {
				entries = append(entries, e)
			} else {
				unmarked = append(unmarked, e)
			}
		}
		// A dark scan can pass for a mask, so where some files say that they are masks, the rest are not.
		if len(entries) == 0 {
			return in.withoutScans(unmarked)
		}
		if len(unmarked) > 0 {
			in.notice("passed over %s not named as a mask, such as %s", counted(len(unmarked), "file"), unmarked[0].source)
		}
		return in.withoutScans(entries)
	}
}

// Pascal VOC's SegmentationObject has a colour for each lesion, beside the masks of labels in SegmentationClass.
var imageFolder = regexp.MustCompile(`(?i)^(images?|imgs?|scans|imagest[rs]|jpegimages|segmentationobject)$`)

// withoutScans drops the study's own scans, and copies of them in a folder that is named for images.
func (in *inbox) withoutScans(entries []entry) []entry {
	return slices.DeleteFunc(entries, func(e entry) bool {
		return in.scans[output.Resolved(e.source)] || len(e.names) == 1 && imageFolder.MatchString(path.Base(path.Dir(e.names[0])))
	})
}

// maskFile is the entry of one file. With labels, its values are known to be theirs.
func (in *inbox) maskFile(name string, labels map[int]annotation.Label) entry {
	e := fileEntry(in.path(name), name)
	e.read = func(target *pipeline.Source, firstFrame int) (*drawing, error) {
		file, err := scan.Open(e.source)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		key := target.Case.MaskKey
		if labels != nil {
			file.Labelled, key = true, scan.NewKey(func() []string { return nil })
			for value, label := range labels {
				if label.Name == study.IgnoreLabel {
					key.Ignore = value
				}
			}
		}
		masks, err := file.Masks(key)
		if err == nil && firstFrame == noFrame {
			masks, err = masks.On(target.Space())
		}
		if err != nil {
			return nil, err
		}
		d, err := drawMasks(masks, target.Scan, firstFrame)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.source, err)
		}
		if labels != nil {
			d.labels = labels
		}
		return d, nil
	}
	return e
}

// drawMasks checks that masks cover their scan, or a part of it from firstFrame.
func drawMasks(masks *scan.Masks, target *scan.Scan, firstFrame int) (*drawing, error) {
	firstFrame, err := checkFrames(len(masks.Frames), firstFrame, target)
	if err = cmp.Or(checkSize(masks.Space.Size, target), err); err != nil {
		return nil, err
	}
	d := newDrawing()
	d.mmX, d.mmY, d.overlaps, d.ignores = masks.MMPerPixelX, masks.MMPerPixelY, masks.Overlapped, len(masks.Ignored) > 0
	for i, layers := range masks.Frames {
		d.frames[firstFrame+i] = layers
	}
	for _, label := range masks.Labels {
		d.labels[label.ID] = annotation.Label(label)
	}
	return d, nil
}

// fileEntry is an entry that may be named as its scan is, or with a mask's ending.
func fileEntry(source, name string) entry {
	stem := withoutExtension(name)
	e := entry{source: source, names: []string{stem}}
	if ending := maskEnding.FindStringSubmatch(stem); ending != nil {
		e.further = ending[2] != "" || strings.EqualFold(ending[1], "other")
		// A scan's own name may end as a mask's does, so the endings come off one at a time.
		for cut := len(stem) - 1; cut >= len(stem)-len(ending[0]); cut-- {
			if at := maskEnding.FindStringIndex(stem[cut:]); at != nil && at[0] == 0 {
				e.names = append(e.names, stem[:cut])
			}
		}
	}
	return e
}
