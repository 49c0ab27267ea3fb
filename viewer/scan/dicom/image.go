package dicom

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"strings"

	"github.com/suyashkumar/dicom/pkg/charset"
	"github.com/suyashkumar/dicom/pkg/tag"

	"sonolens/viewer/scan/internal/source"
)

// Names are the UIDs of an image, and of the frame of reference that its position is in.
type Names struct{ Instance, FrameOfReference string }

// Image is what it takes to refer to an image.
type Image struct {
	Names
	study, series, class string
	frames               int
	loss                 source.Loss
	patient              attributes // with the study's; what a new series must share with the image
}

// ofPatientAndStudy are the elements by which an archive files a series.
var ofPatientAndStudy = []tag.Tag{
	tag.PatientName, tag.PatientID, tag.IssuerOfPatientID, tag.PatientBirthDate, tag.PatientSex, tag.StudyDate, tag.StudyTime,
	tag.StudyID, tag.AccessionNumber, tag.ReferringPhysicianName, tag.StudyDescription,
}

var wantedOfNames = map[tag.Tag]interest{
	tag.TransferSyntaxUID: wantedValue, tag.SOPInstanceUID: wantedValue, tag.MediaStorageSOPInstanceUID: wantedValue, tag.FrameOfReferenceUID: wantedValue,
}

func (d dataset) names() Names {
	return Names{cmp.Or(d.text(tag.SOPInstanceUID), d.text(tag.MediaStorageSOPInstanceUID)), d.text(tag.FrameOfReferenceUID)}
}

// earlyElements reads those that are there even if the rest is damaged. It is nil for a file that is not DICOM.
func earlyElements(r io.ReaderAt, length int64, wanted map[tag.Tag]interest) dataset {
	head := make([]byte, preambleLength+len(magic))
	if n, _ := r.ReadAt(head, 0); !Matches(head[:n]) {
		return nil
	}
	f := &file{}
	defer func() { _ = f.close() }()
	_ = f.readElements(r, length, keep{maxKeptBytes, wanted})
	return f.set
}

// ReadNames is zero for a file that is not DICOM.
func ReadNames(r io.ReaderAt, length int64) Names {
	return earlyElements(r, length, wantedOfNames).names()
}

// decoded reads text of this data set, or of an item in it, in its character set.
func (d dataset) decoded(text string) string {
	coding, _ := charset.ParseSpecificCharacterSet(strings.Split(d.text(tag.SpecificCharacterSet), `\`))
	if coding.Ideographic == nil {
		return strings.ToValidUTF8(text, "")
	}
	decoded, _ := coding.Ideographic.String(text) // what does not decode is replaced
	return decoded
}

// ReadImage reads how to refer to an image as its archive has it.
func ReadImage(r io.ReaderAt, length int64) (Image, error) {
	kinds := maps.Clone(wanted)
	maps.Copy(kinds, wantedOfNames)
	for _, t := range append([]tag.Tag{tag.SpecificCharacterSet, tag.StudyInstanceUID, tag.SeriesInstanceUID}, ofPatientAndStudy...) {
		kinds[t] = wantedValue
	}
	set := earlyElements(r, length, kinds)
	found := Image{
		Names: set.names(), study: set.text(tag.StudyInstanceUID), series: set.text(tag.SeriesInstanceUID), class: set.class(),
		frames: int(set.decimal(tag.NumberOfFrames)), loss: loss(set, findSyntax(set.text(tag.TransferSyntaxUID))), patient: attributes{},
	}
	if found.Instance == "" || found.study == "" || found.series == "" || set.qlabSlices() > 0 {
		return found, errors.New("a segmentation can be attached only to standard DICOM with the UIDs of its study, series and instance")
	}
	if set.group(0, tag.PlanePositionSequence).decimals(tag.ImagePositionPatient) == nil || found.FrameOfReference == "" {
		found.FrameOfReference = newUID() // the positions will be of our own making
	}
	for _, t := range ofPatientAndStudy {
		if text := set.text(t); text != "" {
			found.patient[t] = set.decoded(text)
		}
	}
	return found, nil
}
