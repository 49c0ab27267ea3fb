package dicom

import (
	"io"
	"strings"

	"github.com/suyashkumar/dicom/pkg/charset"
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
	head := make([]byte, preambleLength+len(magic))
	if n, _ := r.ReadAt(head, 0); !Matches(head[:n]) {
		return Exam{}
	}
	f := &file{}
	defer func() { _ = f.close() }()
	_ = f.readElements(r, length, keep{maxKeptBytes, wantedOfExam}) // these come early, so they are there even if the rest is damaged
	coding, _ := charset.ParseSpecificCharacterSet(strings.Split(f.set.text(tag.SpecificCharacterSet), `\`))
	text := func(t tag.Tag) string {
		if coding.Ideographic == nil {
			return strings.ToValidUTF8(f.set.text(t), "")
		}
		decoded, _ := coding.Ideographic.String(f.set.text(t)) // what does not decode is replaced
		return decoded
	}
	return Exam{text(tag.PatientName), text(tag.PatientID), f.set.text(tag.StudyInstanceUID), f.set.text(tag.StudyDate), text(tag.StudyDescription)}
}
