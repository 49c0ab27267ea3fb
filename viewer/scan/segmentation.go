package scan

import (
	"io"

	"sonolens/viewer/scan/dicom"
	"sonolens/viewer/scan/internal/source"
)

// The parts of a DICOM segmentation, and the image that one refers to.
type (
	Segmentation = dicom.Segmentation
	Segment      = dicom.Segment
	SegmentPlane = dicom.SegmentPlane
	DICOMImage   = dicom.Image
)

// ErrNotSegmentation is wrapped for any file that is not a DICOM segmentation.
var ErrNotSegmentation = dicom.ErrNotSegmentation

// WriteAnonymousDICOM is WriteDerivedDICOM for frames that need not be synthetic.
func WriteAnonymousDICOM(w io.Writer, clip Clip) (DICOMImage, error) {
	return dicom.WriteAnonymous(w, clip)
}

// WriteSegmentation writes a binary DICOM segmentation of an image that WriteAnonymousDICOM wrote.
func WriteSegmentation(w io.Writer, seg *Segmentation, of DICOMImage) error {
	return dicom.WriteSegmentation(w, seg, of)
}

// SegmentedInstances lists the UIDs of the images that a DICOM segmentation's frames refer to. One may be empty.
func SegmentedInstances(path string) ([]string, error) {
	if InstanceUID(path) == "" {
		return nil, named(path, ErrNotSegmentation)
	}
	return readFile(path, dicom.SegmentedInstances)
}

// ReadSegmentation reads the masks that a DICOM segmentation has for one of those images.
func ReadSegmentation(path, instance string) (*Segmentation, error) {
	return readFile(path, func(r io.ReaderAt, length int64) (*Segmentation, error) {
		return dicom.ReadSegmentation(r, length, instance)
	})
}

// InstanceUID is the UID of a DICOM file, or empty for any other. It can identify a patient: match by it, but never show it.
func InstanceUID(path string) string {
	uid, _ := readFile(path, func(r io.ReaderAt, length int64) (string, error) { return dicom.InstanceUID(r, length), nil })
	return uid
}

func readFile[T any](path string, read func(r io.ReaderAt, length int64) (T, error)) (result T, err error) {
	file, length, err := source.OpenFile(path)
	if err == nil {
		defer func() { _ = file.Close() }()
		result, err = read(file, length)
	}
	if err != nil {
		return result, named(path, err)
	}
	return result, nil
}
