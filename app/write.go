package app

import (
	"fmt"
	"image"
	"io"
	"path/filepath"
	"strings"

	"sonolens/app/safefile"
	"sonolens/segmenter/mask"
	"sonolens/viewer/scan"
)

// WriteMask saves a mask as a PNG of 255 on 0.
func WriteMask(path string, m *mask.Mask) error { return WritePNG(path, m.Gray(), "") }

// WritePNG saves a picture. synthetic, unless empty, goes into its metadata to say what made it.
func WritePNG(path string, picture image.Image, synthetic string) error {
	if !strings.EqualFold(filepath.Ext(path), ".png") {
		return fmt.Errorf("%s: the name must end in .png", path)
	}
	text := map[string]string{}
	if synthetic != "" {
		text[scan.SyntheticKey] = synthetic
	}
	return safefile.Write(path, func(w io.Writer) error { return scan.EncodePNG(w, picture, text) })
}
