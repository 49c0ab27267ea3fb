package edit

import (
	"cmp"
	"fmt"
	"image"
	"maps"
	"os"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"sonolens/app/annotation"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
	"sonolens/viewer/scan"
)

// Supplied reads the mask that came with a frame of a case, with its labels. It is nil if there is none.
func Supplied(c study.Case, size image.Point, frameIndex int) (annotation.Layers, error) {
	frames, err := SuppliedFrames(c, size)
	if err != nil || frameIndex >= len(frames) {
		return nil, err
	}
	return frames[frameIndex], nil
}

// SuppliedFrames is Supplied for every frame that came with a mask. The result is shared, and must not be changed.
func SuppliedFrames(c study.Case, size image.Point) ([]annotation.Layers, error) {
	key := fmt.Sprintf("%s %v %p", c.Path, size, c.MaskKey)
	for _, path := range c.MaskPaths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		key += fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano())
	}
	if frames, kept := suppliedVolumes.Get(key); kept {
		return frames, nil
	}
	var frames []annotation.Layers
	for _, path := range c.MaskPaths {
		read, err := ReadMasks(c, size, path)
		if err != nil {
			return nil, err
		}
		for i, layers := range read.Frames {
			if i == len(frames) {
				frames = append(frames, layers)
			} else {
				frames[i] = Overlay(frames[i], layers)
			}
		}
	}
	if len(frames) > 1 {
		suppliedVolumes.Add(key, frames)
	}
	return frames, nil
}

// Tracings reads the first frame of each mask file that came with a case, with its labels joined.
func Tracings(c study.Case, size image.Point) ([]*mask.Mask, error) {
	var tracings []*mask.Mask
	for _, path := range c.MaskPaths {
		read, err := ReadMasks(c, size, path)
		if err != nil {
			return nil, err
		}
		tracings = append(tracings, read.Union(0))
	}
	return tracings, nil
}

// Ignored is what the masks that came with a case, and have just been read, mark as neither lesion nor background, by frame.
func Ignored(c study.Case, size image.Point) (map[int]*mask.Mask, error) {
	if !c.MaskKey.MetIgnored() { // as in most studies, whose masks are then not read again
		return nil, nil
	}
	ignored := map[int]*mask.Mask{}
	for _, path := range c.MaskPaths {
		read, err := ReadMasks(c, size, path)
		if err != nil {
			return nil, err
		}
		for i, m := range read.Ignored {
			ignored[i] = m.Clone().Union(cmp.Or(ignored[i], m))
		}
	}
	return ignored, nil
}

// ReadMasks reads a file of masks onto a case's scan, which has the given size, under the study's labels.
func ReadMasks(c study.Case, size image.Point, path string) (*scan.Masks, error) {
	masks, err := scan.ReadMasks(path, c.MaskKey)
	if err != nil {
		return nil, err
	}
	if masks.IsPlain() { // as most are, which saves opening the scan
		return masks.On(scan.Space{Size: size, Frames: 1})
	}
	file, err := scan.Open(c.Path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return masks.On(file.Space())
}

// ReadMaskFor reads the mask that a file has for one frame of a case, with its labels together. A lone picture serves any frame.
func ReadMaskFor(c study.Case, size image.Point, frameIndex int, path string) (*mask.Mask, error) {
	masks, err := ReadMasks(c, size, path)
	switch {
	case err != nil:
		return nil, err
	case len(masks.Frames) == 1:
		return masks.Union(0), nil
	case frameIndex >= len(masks.Frames):
		return nil, fmt.Errorf("%s has no mask for frame %d", path, frameIndex)
	}
	return masks.Union(frameIndex), nil
}

// Overlay returns under with the pixels of over added, each to its label. A lesion keeps its own inside an organ.
func Overlay(under, over annotation.Layers) annotation.Layers {
	joined := annotation.Layers{}
	for id, m := range under {
		joined[id] = m.Clone()
	}
	for _, id := range slices.Sorted(maps.Keys(over)) {
		scan.Paint(joined, id, over[id].Clone())
	}
	return joined
}

// withSuppliedNames gives the labels that nobody has named the names and colours that the study's masks have for them.
func withSuppliedNames(labels annotation.Labels, key *scan.Key) annotation.Labels {
	for _, supplied := range key.Labels() {
		if unnamed := annotation.DefaultLabel(supplied.ID); labels.ByID(supplied.ID) == unnamed {
			supplied.Color = cmp.Or(supplied.Color, unnamed.Color)
			labels, _ = labels.With(annotation.Label(supplied)) // a name that is taken stays with its label
		}
	}
	return labels
}

// suppliedVolumes keeps the last masks of many frames, which must be read whole, for stepping through them.
var suppliedVolumes, _ = lru.New[string, []annotation.Layers](2) // the size is positive
