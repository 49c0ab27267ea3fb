package edit

import (
	"fmt"
	"image"
	"os"
	"slices"
	"sync"

	"sonolens/app/annotation"
	"sonolens/app/study"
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

func readSupplied(path string, size image.Point) ([]scan.LabelMasks, error) {
	file, err := scan.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if file.Size != size {
		return nil, fmt.Errorf("%s is %d×%d but its scan is %d×%d", path, file.Size.X, file.Size.Y, size.X, size.Y)
	}
	frames, _, err := file.ReadLabels()
	return frames, err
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
