package exchange

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"math"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
	"sonolens/viewer/scan"
)

// noFrame is the first frame of an entry whose name gives none.
const noFrame = -1

// maxCoordinate is far outside any picture, and keeps arithmetic on a shape exact.
const maxCoordinate = 1 << 20

var errBoxAlone = errors.New("it has no segmentation, and a box alone is not a mask")

// An entry is what a file holds for one scan, before it has been matched with a case.
type entry struct {
	source  string          // for messages
	names   []string        // what the scan may be called, likeliest first, with forward slashes
	dicom   scan.DICOMNames // the scan's UIDs, if the file gives them
	further bool            // it adds a lesion to another entry's
	read    func(target *pipeline.Source, firstFrame int) (*drawing, error)
}

// A drawing is an entry's masks under the file's own values.
type drawing struct {
	frames   map[int]annotation.Layers
	labels   map[int]annotation.Label // what the file says of a value, with the ID that it would like
	mmX, mmY float64
	overlaps bool
	ignores  bool // it marks pixels as "ignore", which a study has no label for
	boxes    int  // annotations that were left out for having only a box
}

func newDrawing() *drawing {
	return &drawing{frames: map[int]annotation.Layers{}, labels: map[int]annotation.Label{}}
}

// paint gives a shape's pixels to a value, or to the background for 0. The drawing keeps shape.
func (d *drawing) paint(frameIndex, value int, shape *mask.Mask) {
	layers := d.frames[frameIndex]
	if value != 0 {
		d.overlaps = scan.Paint(layers, value, shape) || d.overlaps
		return
	}
	maps.DeleteFunc(layers, func(_ int, m *mask.Mask) bool { return m.Subtract(shape).Empty() })
}

// startFrame begins the drawing of one picture, whose size the file gives unless it is zero.
func startFrame(width, height float64, target *scan.Scan, firstFrame int) (d *drawing, frameIndex int, err error) {
	if width != 0 || height != 0 {
		if err := checkSize(image.Pt(int(width), int(height)), target); err != nil {
			return nil, 0, err
		}
	}
	if frameIndex, err = checkFrames(1, firstFrame, target); err != nil {
		return nil, 0, err
	}
	d = newDrawing()
	d.frames[frameIndex] = annotation.Layers{}
	return d, frameIndex, nil
}

func checkSize(size image.Point, target *scan.Scan) error {
	if size != target.Size {
		return fmt.Errorf("the mask is %d×%d but its scan is %d×%d", size.X, size.Y, target.Size.X, target.Size.Y)
	}
	return nil
}

// checkFrames returns the frame of the scan at which count frames of masks start.
func checkFrames(count, firstFrame int, target *scan.Scan) (int, error) {
	switch {
	case firstFrame == noFrame && count == 1 && target.Frames > 1:
		return 0, fmt.Errorf("its scan has %d frames; say which by a name like NAME_frame0000", target.Frames)
	case firstFrame == noFrame && count != target.Frames:
		return 0, fmt.Errorf("it has %d frames but its scan has %d", count, target.Frames)
	case firstFrame+count > target.Frames:
		return 0, fmt.Errorf("it reaches frame %d but its scan ends at frame %d", firstFrame+count-1, target.Frames-1)
	}
	return max(firstFrame, 0), nil
}

func checkCoordinates(coordinates numbers) error {
	for _, number := range coordinates {
		if math.Abs(number) > maxCoordinate {
			return errors.New("a point lies far outside the picture")
		}
	}
	return nil
}
