package session

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/suyashkumar/dicom"
	"github.com/suyashkumar/dicom/pkg/tag"

	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/edit"
	"sonolens/app/output"
)

// clinic is a folder whose files' names mix two made-up patients, with one file that is cut short.
func clinic(t *testing.T) string {
	folder := filepath.Join(apptest.Study(t), "clinic")
	for name, exam := range map[string][3]string{
		"1 ZORBLAT.dcm": {"ZORBLAT^Quenna", "7788991", "20240301"},
		"2.dcm":         {"MIVOLE^Tarn", "5511223", "20230505"},
		"3.dcm":         {"ZORBLAT^Quenna", "7788991", "20220110"},
	} {
		path := filepath.Join(folder, name)
		apptest.Cine(t, path, 3)
		set, err := dicom.ParseFile(path, nil, dicom.SkipProcessingPixelDataValue())
		apptest.Check(t, err)
		for i, field := range []tag.Tag{tag.PatientName, tag.PatientID, tag.StudyDate} {
			element, err := set.FindElementByTag(field)
			apptest.Check(t, err)
			element.Value, _ = dicom.NewValue([]string{exam[i]})
		}
		var named bytes.Buffer
		apptest.Check(t, dicom.Write(&named, set, dicom.SkipVRVerification(), dicom.SkipValueTypeVerification()))
		apptest.Check(t, os.WriteFile(path, named.Bytes(), 0o666))
	}
	apptest.Check(t, os.WriteFile(filepath.Join(folder, "4.png"), []byte("\x89PNG\r\n\x1a\n"), 0o666))
	return folder
}

func (d *driver) titles() string {
	var titles []string
	for _, row := range d.Rows() {
		titles = append(titles, d.Title(row))
	}
	return strings.Join(titles, " | ")
}

func TestTheListGroupsSearchesAndHidesPatients(t *testing.T) {
	d := drive(t, clinic(t))
	if got := d.titles(); got != "4 | ZORBLAT Quenna · 7788991 | 3 | 2024-03-01 | 1 ZORBLAT | MIVOLE Tarn · 5511223 | 2" {
		t.Errorf("the list is %s", got)
	}
	if d.Facts(1).Frames != 3 || !d.Facts(3).Unreadable {
		t.Errorf("the badges are %+v and %+v", d.Facts(1), d.Facts(3))
	}
	var visited []int
	d.Select(3)
	for range 4 {
		d.settle()
		d.Conclude(annotation.Done)
		visited = append(visited, d.Index())
	}
	if !slices.Equal(visited, []int{2, 0, 1, 1}) {
		t.Errorf("F went through %v", visited)
	}
	if d.SetFilter(edit.Filter{Text: "quenna 2022"}); !slices.Equal(d.Listed(), []int{2}) {
		t.Errorf("the search found %v", d.Listed())
	}

	d.SetFilter(edit.Filter{})
	d.Select(0)
	d.settle()
	for _, private := range []bool{false, true} {
		d.SetPrivate(private)
		header, err := d.Source().Header(private)
		apptest.Check(t, err)
		for _, text := range []string{d.titles(), d.CaseTitle(), fmt.Sprint(header)} {
			if strings.Contains(text, "ZORBLAT") == private || strings.Contains(text, "7788991") == private {
				t.Errorf("with private %v it says %s", private, text)
			}
		}
	}
}

// inflated joins a PDF's compressed streams.
func inflated(t *testing.T, path string) (all []byte) {
	content, err := os.ReadFile(path)
	apptest.Check(t, err)
	for stream := range bytes.SplitSeq(content, []byte("stream\n")) {
		if reader, err := zlib.NewReader(bytes.NewReader(stream)); err == nil {
			text, _ := io.ReadAll(reader)
			all = append(all, text...)
		}
	}
	return all
}

func TestAReportHasMeasurementsVerdictAndNoteButNoPatient(t *testing.T) {
	d, path := drive(t, clinic(t)), filepath.Join(t.TempDir(), "report.pdf")
	d.Select(0)
	d.settle()
	d.ShowFrame(2)
	d.settle()
	d.SetTool(CaliperTool)
	d.drag(image.Pt(10, 10), image.Pt(40, 50))
	d.SetReview(annotation.Review{Note: "Zorblat's cyst (old) \\ is 囊"})
	d.GiveVerdict("missed lesion")
	d.settle()
	d.ReportStudy(path)
	d.settle()
	if output.MarkOf(path) != output.Result || !strings.Contains(d.Notice(), "4.png") || !strings.Contains(d.Log()[len(d.Log())-2].Text, "font") {
		t.Fatalf("%s; %s", d.Message(), d.Notice())
	}
	pages := inflated(t, path)
	says := func(text string) bool {
		var wide []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			wide = append(wide, byte(unit>>8), byte(unit))
		}
		return bytes.Contains(pages, wide)
	}
	for text, want := range map[string]bool{
		"distance: 10.0 mm": true, "Frame 3 of 3": true, "missed lesion": true, "s cyst": true, "could not be read": true,
		"ZORBLAT": false, "Zorblat": false, "7788991": false,
	} {
		if says(text) != want {
			t.Errorf("%q is in the report: %v", text, !want)
		}
	}
}
