package dicom

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"
	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/viewer/scan/internal/source"
)

// Philips QLAB exports volumes with a frame for each moment, and counts their slices in private elements.
const qlabClass = "1.2.840.113543.6.6.1.3.10002"

var qlabSlices, qlabSliceStep = tag.Tag{Group: 0x3001, Element: 0x1001}, tag.Tag{Group: 0x3001, Element: 0x1003}

func (d dataset) qlabSlices() int {
	if d.class() != qlabClass {
		return 0
	}
	return d.integer(qlabSlices)
}

func (d dataset) class() string {
	return cmp.Or(d.text(tag.MediaStorageSOPClassUID), d.text(tag.SOPClassUID))
}

func (d dataset) frameGroups() []dataset { return d[tag.PerFrameFunctionalGroupsSequence].items }

// group finds a functional group of one frame, or else that of all. An image without any has their elements itself.
func (d dataset) group(frame int, t tag.Tag) dataset {
	if own := d.frameGroups(); frame < len(own) && own[frame].item(t) != nil {
		return own[frame].item(t)
	}
	if shared := d.item(tag.SharedFunctionalGroupsSequence).item(t); shared != nil {
		return shared
	}
	return d
}

// spacing is a frame's pixel size and the distance to the next slice, each 0 if it is not given.
func (d dataset) spacing(frame int) (mmX, mmY, mmZ float64) {
	if d.qlabSlices() > 0 {
		return 10 * d.double(tag.PhysicalDeltaX), 10 * d.double(tag.PhysicalDeltaY), 10 * d.double(qlabSliceStep)
	}
	measures := d.group(frame, tag.PixelMeasuresSequence)
	if size := measures.decimals(tag.PixelSpacing); len(size) == 2 && source.IsScale(size[0]) && source.IsScale(size[1]) {
		mmX, mmY = size[1], size[0]
	}
	if step := measures.decimal(tag.SpacingBetweenSlices); source.IsScale(math.Abs(step)) {
		mmZ = step
	}
	return mmX, mmY, mmZ
}

func vectors(numbers []float64, count int) []r3.Vec {
	if len(numbers) != 3*count || slices.ContainsFunc(numbers, func(n float64) bool { return math.IsNaN(n) || math.IsInf(n, 0) }) {
		return nil
	}
	var found []r3.Vec
	for xyz := range slices.Chunk(numbers, 3) {
		found = append(found, r3.Vec{X: xyz[0], Y: xyz[1], Z: xyz[2]})
	}
	return found
}

// position is the centre of a frame's first pixel: in the patient or, failing that, in the probe's volume.
func (d dataset) position(frame int) (r3.Vec, bool) {
	found := vectors(d.group(frame, tag.PlanePositionSequence).decimals(tag.ImagePositionPatient), 1)
	if found == nil {
		found = vectors(d.group(frame, tag.PlanePositionVolumeSequence).doubles(tag.ImagePositionVolume), 1)
	}
	if found == nil {
		return r3.Vec{}, false
	}
	return found[0], true
}

// orientation is the directions of a frame's rows and columns.
func (d dataset) orientation(frame int) (across, down r3.Vec, ok bool) {
	found := vectors(d.group(frame, tag.PlaneOrientationSequence).decimals(tag.ImageOrientationPatient), 2)
	if found == nil {
		found = vectors(d.group(frame, tag.PlaneOrientationVolumeSequence).doubles(tag.ImageOrientationVolume), 2)
	}
	if found == nil || r3.Norm(r3.Cross(found[0], found[1])) < 0.5 {
		return r3.Vec{X: 1}, r3.Vec{Y: 1}, false
	}
	return r3.Unit(found[0]), r3.Unit(found[1]), true
}

// stack counts the evenly spaced slices that the frames go through, once or several times. It is 0 if they do not.
func (d dataset) stack(frames int) (count int, step r3.Vec) {
	const tolerance = 0.1 // of a step; positions are written with few digits
	first, _ := d.position(0)
	away := func(frame int) r3.Vec {
		position, _ := d.position(frame)
		return r3.Sub(position, first)
	}
	nearest := r3.Norm(away(1))
	if frames < 2 || len(d.frameGroups()) != frames || !source.IsScale(nearest) {
		return 0, step
	}
	for count = 2; count < frames && r3.Norm(away(count)) > tolerance*nearest; {
		count++
	}
	step = r3.Scale(1/float64(count-1), away(count-1))
	for frame := range frames {
		if frames%count != 0 || r3.Norm(r3.Sub(away(frame), r3.Scale(float64(frame%count), step))) > tolerance*nearest {
			return 0, step
		}
	}
	return count, step
}

// placeFrames tells a volume from a cine, and gives a grid to whatever has a place in space. The regions must have been read.
func placeFrames(set dataset, src *source.Source) {
	across, down, _ := set.orientation(0)
	origin, isPlaced := set.position(0)
	_, _, mmZ := set.spacing(0)
	count, step := set.stack(src.Frames)
	if count == 0 {
		step = r3.Scale(cmp.Or(mmZ, 1), r3.Cross(across, down))
		if mmZ != 0 && src.FrameRate == 0 && src.Frames > 1 && !set.positionsVary() {
			count = src.Frames
		}
		count = cmp.Or(set.qlabSlices(), count)
	}
	if count < 2 && !isPlaced {
		return
	}
	src.Grid = source.PlainGrid(src.Size, src.Frames)
	src.Grid.Origin, src.Grid.Steps = origin, [3]r3.Vec{across, down, step}
	if len(src.Regions) > 0 {
		src.Grid = src.Grid.WithSpacing(src.Regions[0].MMPerPixelX, src.Regions[0].MMPerPixelY)
	}
	if count < 2 {
		return
	}
	if src.Grid.Axes[2] = count; count < src.Frames {
		src.Grid.Axes = append(src.Grid.Axes, src.Frames/count)
		if src.FrameRate > 0 {
			src.Grid.Seconds = 1 / src.FrameRate
		}
	}
	src.Slices, src.FrameRate = count, 0
}

func (d dataset) positionsVary() bool {
	first, _ := d.position(0)
	for frame := range d.frameGroups() {
		if position, _ := d.position(frame); position != first {
			return true
		}
	}
	return false
}

// pixelAspect is a pixel's height over its width, where the header gives that in place of a size.
func pixelAspect(set dataset) float64 {
	if ratio := set.decimals(tag.PixelAspectRatio); len(ratio) == 2 {
		return source.Aspect(ratio[1], ratio[0])
	}
	return 0
}

// aspectRatio is pixelAspect's inverse.
func aspectRatio(aspect float64) image.Point {
	const width = 3600 // so that the common ratios are exact
	return image.Pt(width, int(math.Round(aspect*width)))
}
