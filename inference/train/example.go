package train

import (
	"crypto/sha256"
	"encoding/hex"
	"image"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Example is one training picture, kept small and square. It is never changed once made.
type Example struct {
	planes  []*image.Gray
	lesions *image.Gray
}

// NewScan prepares a scan for training at the given size. Without a mask it has no lesions.
func NewScan(scan *frame.Frame, lesions *mask.Mask, size int) Example {
	// Kept a little larger than it is used, to make up for the blur of resampling it again.
	return newExample(scan, lesions, size*5/4, frame.Luma)
}

// NewTissue prepares a picture of tissue for training at the given size.
func NewTissue(picture *frame.Frame, lesions *mask.Mask, size int) Example {
	return newExample(picture, lesions, size, frame.Red, frame.Green, frame.Blue)
}

func newExample(picture *frame.Frame, lesions *mask.Mask, side int, channels ...frame.Channel) Example {
	square := image.Pt(side, side)
	example := Example{lesions: image.NewGray(image.Rectangle{Max: square})}
	if lesions != nil {
		example.lesions = frame.New(lesions.Gray()).Resize(square).Gray(frame.Luma)
	}
	picture = picture.Resize(square)
	for _, channel := range channels {
		example.planes = append(example.planes, picture.Gray(channel))
	}
	return example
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
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
