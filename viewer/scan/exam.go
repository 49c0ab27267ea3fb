package scan

import (
	"io"

	"sonolens/viewer/scan/dicom"
)

// Exam is what a DICOM header says of the patient and the examination.
type Exam = dicom.Exam

// ExamOf is zero for a file that is not DICOM, or cannot be read.
func ExamOf(path string) Exam {
	exam, _ := readFile(path, func(r io.ReaderAt, length int64) (Exam, error) { return dicom.ReadExam(r, length), nil })
	return exam
}
