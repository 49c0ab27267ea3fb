package scan

import (
	"image"
	"io"

	"sonolens/viewer/scan/picture"
)

// EncodePNG writes img quickly, with one text chunk for each entry of text.
func EncodePNG(w io.Writer, img image.Image, text map[string]string) error {
	return picture.EncodePNG(w, img, text)
}
