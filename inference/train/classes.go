package train

import (
	"image"
	"maps"
	"slices"

	"sonolens/inference"
	"sonolens/segmenter/mask"
)

// Label is one of the things that a segmenter tells apart.
type Label = inference.Label

// WithLabels returns an example that knows which part of its mask has which label.
func (e Example) WithLabels(parts map[int]*mask.Mask) Example {
	e.labels = map[int]*image.Gray{}
	for id, part := range parts {
		if e.labels[id] = e.lesions; len(parts) > 1 {
			e.labels[id] = shares(part, e.lesions.Rect.Size())
		}
	}
	return e
}

// LabelsOf lists the labels that some scans tell apart, without names.
func LabelsOf(scans []Example) (labels []Label) {
	met := map[int]*image.Gray{}
	for _, scan := range scans {
		maps.Copy(met, scan.labels)
	}
	for _, id := range slices.Sorted(maps.Keys(met)) {
		labels = append(labels, Label{ID: id})
	}
	return labels
}

// NameLabels gives the labels the names that the exported model will have for them, and returns them.
func (t *Trainer) NameLabels(name func(id int) string) []Label {
	for i := range t.labels {
		t.labels[i].Name = name(t.labels[i].ID)
	}
	return t.labels
}

// classes is nil for a network that gives one mask.
func (t *Trainer) classes() []Label {
	if t.settings.Classes == 0 {
		return nil
	}
	return t.labels
}

// channel returns one channel of a batch of one, sharing its values.
func (a array) channel(i int) array {
	return array{Dims: []int{a.Dims[1], 1, a.Dims[2], a.Dims[3]}, Data: a.Data}.item(i)
}

// sampleMasks fills a blank batch of one with a view of each class's mask, or of the joined one if there are no classes.
func (e Example) sampleMasks(masks array, v view, classes []Label) {
	if classes == nil {
		v.sample(masks.Data, masks.Dims[3], e.lesions)
	}
	for i, class := range classes {
		if plane := e.labels[class.ID]; plane != nil {
			v.sample(masks.channel(i).Data, masks.Dims[3], plane)
		}
	}
}

// wholeMasks shows a scan's masks unchanged, in the networks' range.
func (t *Trainer) wholeMasks(scan Example) array {
	masks := newArray(1, t.settings.maskChannels(), t.settings.Size, t.settings.Size)
	scan.sampleMasks(masks, wholeView(), t.classes())
	return signed(masks)
}
