package scan

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/viewer/scan/dicom"
	"sonolens/viewer/scan/internal/source"
	"sonolens/viewer/scan/picture"
	"sonolens/viewer/scan/video"
	"sonolens/viewer/scan/volume"
)

// headLength is enough of a file's start to tell every format.
const headLength = 2048

type reader struct {
	matches func(head []byte) bool
	open    func(file *os.File, length int64) (*source.Source, error)
}

// DICOM comes first, as its preamble may hold another format's header.
var readers = []reader{
	{dicom.Matches, func(file *os.File, length int64) (*source.Source, error) { return dicom.Open(file, length) }},
	{picture.Matches, picture.Open},
	{video.Matches, video.Open},
	{volume.MatchesNRRD, volume.OpenNRRD},
	{volume.MatchesNIfTI, volume.OpenNIfTI},
	{volume.MatchesMetaImage, volume.OpenMetaImage},
}

// Longer extensions stand before those they end with.
var (
	scanExtensions = []string{
		".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".dcm", ".dicom",
		".nii.gz", ".nii", ".nrrd", ".nhdr", ".mha", ".mhd", ".mp4", ".m4v", ".mov", ".avi",
	}
	strayExtensions = []string{".raw", ".zraw", ".gz", ".json", ".csv", ".txt", ".xml", ".md", ".html", ".pdf", ".zip", ".tmp"}
)

func openSource(file *os.File, length int64) (*source.Source, error) {
	r, err := findReader(file)
	if err != nil {
		return nil, err
	}
	return r.open(file, length)
}

func findReader(file *os.File) (reader, error) {
	head := make([]byte, headLength)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return reader{}, err
	}
	for _, r := range readers {
		if r.matches(head[:n]) {
			return r, nil
		}
	}
	return reader{}, errors.New("not a known format (PNG, JPEG, TIFF, BMP, WebP, DICOM, NIfTI, NRRD, MetaImage, MP4, AVI)")
}

// Recognize reports whether a file belongs in a list of scans: by its extension if that is a known one,
// else by its first bytes. Hidden files, DICOMDIR and the data files of volume headers do not.
func Recognize(path string) bool {
	name := filepath.Base(path)
	switch {
	case strings.HasPrefix(name, "."), strings.EqualFold(Stem(name), "DICOMDIR"):
		return false
	case extension(name, scanExtensions) != "":
		return true
	case extension(name, strayExtensions) != "":
		return false
	}
	file, _, err := source.OpenFile(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	_, err = findReader(file)
	return err == nil
}

// Stem is a file's base name without its known extension. A name such as a DICOM UID keeps its dots.
func Stem(path string) string {
	name := filepath.Base(path)
	return name[:len(name)-len(extension(name, scanExtensions))]
}

// extension gives the first of known that ends name, in any case, or "".
func extension(name string, known []string) string {
	i := slices.IndexFunc(known, func(ext string) bool {
		return len(name) > len(ext) && strings.EqualFold(name[len(name)-len(ext):], ext)
	})
	if i < 0 {
		return ""
	}
	return known[i]
}
