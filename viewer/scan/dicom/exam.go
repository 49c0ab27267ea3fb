package dicom

import (
	"io"

	"github.com/suyashkumar/dicom/pkg/tag"
)

// Exam says whose scan a file is, and of which examination. It must reach no file that Sonolens writes for others.
type Exam struct {
	PatientName, PatientID                string // the name as stored: FAMILY^Given
	StudyUID, StudyDate, StudyDescription string
}

var wantedOfExam = map[tag.Tag]interest{
	tag.TransferSyntaxUID: wantedValue, tag.SpecificCharacterSet: wantedValue, tag.PatientName: wantedValue, tag.PatientID: wantedValue,
	tag.StudyInstanceUID: wantedValue, tag.StudyDate: wantedValue, tag.StudyDescription: wantedValue,
}

// ReadExam is zero for a file that is not DICOM.
func ReadExam(r io.ReaderAt, length int64) Exam {
	set := earlyElements(r, length, wantedOfExam)
	text := func(t tag.Tag) string { return set.decoded(set.text(t)) }
	return Exam{text(tag.PatientName), text(tag.PatientID), set.text(tag.StudyInstanceUID), set.text(tag.StudyDate), text(tag.StudyDescription)}
}
