package edit

import (
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"sync"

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
	key := fmt.Sprint(size)
	for _, path := range c.MaskPaths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		key += fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano())
	}
	if frames := suppliedVolumes.find(key); frames != nil {
		return frames, nil
	}
	var frames []annotation.Layers
	for _, path := range c.MaskPaths {
		read, err := readSupplied(path, size)
		if err != nil {
			return nil, err
		}
		for i, layers := range read {
			if i == len(frames) {
				frames = append(frames, layers)
			} else {
				frames[i] = Overlay(frames[i], layers)
			}
		}
	}
	if len(frames) > 1 {
		suppliedVolumes.keep(key, frames)
	}
	return frames, nil
}

// Tracings reads the first frame of each mask file that came with a case, with its labels joined.
func Tracings(c study.Case, size image.Point) ([]*mask.Mask, error) {
	var tracings []*mask.Mask
	for _, path := range c.MaskPaths {
		frames, err := readSupplied(path, size)
		if err != nil {
			return nil, err
		}
		tracings = append(tracings, annotation.Layers(frames[0]).Union(size))
	}
	return tracings, nil
}

func readSupplied(path string, size image.Point) ([]scan.LabelMasks, error) {
	file, err := scan.Open(path)
	if errors.Is(err, scan.ErrNoImage) {
		return readSuppliedSegmentation(path, size)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if err := checkSuppliedSize(path, file.Size, size); err != nil {
		return nil, err
	}
	frames, _, err := file.ReadLabels()
	return frames, err
}

// readSuppliedSegmentation takes each segment's number for its label.
func readSuppliedSegmentation(path string, size image.Point) ([]scan.LabelMasks, error) {
	instances, err := scan.SegmentedInstances(path)
	if err != nil {
		return nil, err
	}
	seg, err := scan.ReadSegmentation(path, instances[0])
	if err != nil {
		return nil, err
	}
	if err := checkSuppliedSize(path, seg.Size, size); err != nil {
		return nil, err
	}
	frames := []scan.LabelMasks{{}}
	for _, plane := range seg.Planes {
		if len(instances) > 1 || plane.Segment < 1 || plane.Segment > annotation.MaxLabel {
			return nil, fmt.Errorf("%s is not of one image, with segments from 1 to %d; import it as dicom-seg", path, annotation.MaxLabel)
		}
		index := max(plane.Frame, 0)
		for len(frames) <= index {
			frames = append(frames, scan.LabelMasks{})
		}
		frames[index] = Overlay(frames[index], annotation.Layers{plane.Segment: plane.Mask})
	}
	return frames, nil
}

func checkSuppliedSize(path string, found, size image.Point) error {
	if found != size {
		return fmt.Errorf("%s is %d×%d but its scan is %d×%d", path, found.X, found.Y, size.X, size.Y)
	}
	return nil
}

// Overlay returns under with the pixels of over added, each to its label.
func Overlay(under, over annotation.Layers) annotation.Layers {
	for id, m := range over {
		if old := under[id]; old != nil {
			m = old.Clone().Union(m)
		}
		under = under.With(id, m)
	}
	return under
}

// suppliedVolumes keeps the last masks of many frames, which must be read whole, for stepping through them.
var suppliedVolumes volumeCache

type volumeCache struct {
	using  sync.Mutex
	recent [2]cachedVolume
}

type cachedVolume struct {
	key    string
	frames []annotation.Layers
}

func (c *volumeCache) find(key string) []annotation.Layers {
	c.using.Lock()
	defer c.using.Unlock()
	at := slices.IndexFunc(c.recent[:], func(v cachedVolume) bool { return v.key == key })
	if at < 0 {
		return nil
	}
	c.recent[0], c.recent[at] = c.recent[at], c.recent[0]
	return c.recent[0].frames
}

func (c *volumeCache) keep(key string, frames []annotation.Layers) {
	c.using.Lock()
	defer c.using.Unlock()
	c.recent = [2]cachedVolume{{key, frames}, c.recent[0]}
}
