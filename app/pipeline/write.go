package pipeline

import (
	"fmt"
	"image"
	"io"
	"path/filepath"
	"strings"

	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
	"sonolens/viewer/scan"
)

const ownMask = "a mask made with Sonolens"

// WriteMask saves a mask as a PNG of 255 on 0.
func WriteMask(path string, m *mask.Mask) error { return WritePNG(path, m.Gray(), ownMask) }

// CheckOutput refuses to write over a study's scan, or over a mask that came with one and is not from WriteMask.
func CheckOutput(s *study.Study, path string) error {
	if mark, _ := markOf(path); mark != ownMask && s.Sources()(path) {
		return fmt.Errorf("%s is a scan or a mask that came with one, and is never written to; choose another name", path)
	}
	return nil
}

// markOf returns what a picture's metadata says made it, and whether path holds a picture at all.
func markOf(path string) (mark string, isPicture bool) {
	file, err := scan.Open(path)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }()
	return file.Synthetic, true
}

// WritePNG saves a picture. synthetic, unless empty, goes into its metadata to say what made it.
func WritePNG(path string, picture image.Image, synthetic string) error {
	if !strings.EqualFold(filepath.Ext(path), ".png") {
		return fmt.Errorf("%s: the name must end in .png", path)
	}
	text := map[string]string{}
	if synthetic != "" {
		text[scan.SyntheticKey] = synthetic
	}
	return output.Write(path, func(w io.Writer) error { return scan.EncodePNG(w, picture, text) })
}
