package pipeline

import (
	"fmt"
	"image"
	"io"
	"path/filepath"
	"strings"

	"sonolens/app/output"
	"sonolens/segmenter/mask"
	"sonolens/viewer/scan"
)

// PNG is the content of a picture's file. synthetic, unless empty, goes into its metadata to say what made it.
func PNG(picture image.Image, synthetic string) output.Content {
	return func(w io.Writer) error { return scan.EncodePNG(w, picture, scan.PNGFacts{Synthetic: synthetic}.Text()) }
}

// WritePNG saves a picture under a name that the user chose.
func WritePNG(path string, mark output.Mark, content output.Content) error {
	if !strings.EqualFold(filepath.Ext(path), ".png") {
		return fmt.Errorf("%s: the name must end in .png", path)
	}
	return output.File(path, mark, content)
}

// WriteMask saves a mask as a PNG of 255 on 0.
func WriteMask(path string, m *mask.Mask) error {
	return WritePNG(path, output.Result, PNG(m.Gray(), ""))
}

// WriteDICOM saves translations as a derived DICOM file, under a name that the user chose.
func WriteDICOM(path string, clip scan.Clip) error {
	return output.File(path, output.Translation, derivedDICOM(clip))
}

func derivedDICOM(clip scan.Clip) output.Content {
	return func(w io.Writer) error { return scan.WriteDerivedDICOM(w, clip) }
}
