package train

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"image"
	"maps"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Example is one training picture, kept small and square. It is never changed once made.
type Example struct {
	planes  []*image.Gray
	lesions *image.Gray
	coarse  *image.Gray   // a scan at half the size, where it is kept large
	full    []*image.Gray // a scan's own pixels, for a full-resolution generator

	labels       map[int]*image.Gray // the parts of lesions, by ID; nil if they are not told apart
	promptedOnly bool
	finding      Finding

	implanter *implanter // of which this is a ground, if any
	implanted bool       // a lesion is drawn into each view
}

// PromptedOnly returns an example whose mask a segmenter learns to outline when asked, and never to find by itself.
func (e Example) PromptedOnly() Example {
	e.promptedOnly = true
	return e
}

// NewScan prepares a scan for training at the given size. Without a mask it has no lesions.
func NewScan(scan *frame.Frame, lesions *mask.Mask, size int) Example {
	// Kept a little larger than it is used, to make up for the blur of resampling it again.
	return newExample(scan, lesions, size*5/4, frame.Luma)
}

// NewFullScan is NewScan for a full-resolution generator. It also keeps the scan's own pixels, up to three times the size.
func NewFullScan(scan *frame.Frame, lesions *mask.Mask, size int) Example {
	example, own := NewScan(scan, lesions, size), scan.Size()
	kept := image.Pt(min(max(own.X, size), 3*size), min(max(own.Y, size), 3*size))
	example.full = []*image.Gray{scan.Resize(kept).Gray(frame.Luma)}
	return example
}

// NewRigidScan is NewScan for a run that never resamples it again, and so sees its speckle as sharp as the finished network will.
func NewRigidScan(scan *frame.Frame, lesions *mask.Mask, size int) Example {
	return newExample(scan, lesions, size, frame.Luma)
}

// NewDetailedScan is NewScan for a segmenter, which also looks closely at parts of it.
func NewDetailedScan(scan *frame.Frame, lesions *mask.Mask, size int) Example {
	example := newExample(scan, lesions, size*5/2, frame.Luma)
	example.coarse = NewScan(scan, nil, size).planes[0]
	return example
}

// NewTissue prepares a picture of tissue for training at the given size.
func NewTissue(picture *frame.Frame, lesions *mask.Mask, size int) Example {
	return newExample(picture, lesions, size, frame.Red, frame.Green, frame.Blue)
}

// shares is how much of each pixel a mask covers, at another size.
func shares(m *mask.Mask, size image.Point) *image.Gray {
	return frame.New(m.Gray()).Resize(size).Gray(frame.Luma)
}

func newExample(picture *frame.Frame, lesions *mask.Mask, side int, channels ...frame.Channel) Example {
	square := image.Pt(side, side)
	example := Example{lesions: image.NewGray(image.Rectangle{Max: square})}
	if lesions != nil {
		example.lesions = shares(lesions, square)
	}
	picture = picture.Resize(square)
	for _, channel := range channels {
		example.planes = append(example.planes, picture.Gray(channel))
	}
	return example
}

// withoutColour keeps one plane of each picture if all of them are grey, and reports whether they are.
func withoutColour(pictures []Example) ([]Example, bool) {
	grey := slices.Clone(pictures)
	for i, picture := range pictures {
		for _, plane := range picture.planes[1:] {
			if !bytes.Equal(plane.Pix, picture.planes[0].Pix) {
				return pictures, false
			}
		}
		grey[i].planes = picture.planes[:1]
	}
	return grey, len(grey) > 0
}

// AllGrey reports whether there are pictures, and none has any colour.
func AllGrey(pictures []Example) bool {
	_, grey := withoutColour(pictures)
	return grey
}

// digest identifies training data, so that a run is never resumed on other pictures.
func digest(sets ...[]Example) string {
	hash := sha256.New()
	for _, set := range sets {
		for _, example := range set {
			for _, plane := range example.planes {
				hash.Write(plane.Pix)
			}
			hash.Write(example.lesions.Pix)
			for _, id := range slices.Sorted(maps.Keys(example.labels)) {
				if len(example.labels) > 1 {
					hash.Write(example.labels[id].Pix)
				}
			}
			if example.finding != Unknown {
				hash.Write([]byte{byte(example.finding)})
			}
			if example.promptedOnly {
				hash.Write([]byte("prompted only"))
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
