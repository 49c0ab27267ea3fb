// Package exchange writes a study's masks in other programs' formats, and reads theirs.
package exchange

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
)

// Format is a way of laying out masks in a folder.
type Format string

// The formats.
const (
	PNG      Format = "png"
	NIfTI    Format = "nifti"
	NRRD     Format = "nrrd"
	COCO     Format = "coco"
	Labelme  Format = "labelme"
	NNUNet   Format = "nnunet"
	YOLO     Format = "yolo"
	DICOMSEG Format = "dicom-seg"
	// AttachedSEG joins the original scan in its archive, and so names the patient.
	AttachedSEG Format = "dicom-seg-attached"
)

// Formats lists every format.
func Formats() []Format {
	return []Format{PNG, NIfTI, NRRD, COCO, Labelme, YOLO, NNUNet, DICOMSEG, AttachedSEG}
}

func (f Format) String() string { return string(f) }

// codec is a format's two directions.
type codec struct {
	start func(*export) writer
	list  func(*inbox) []entry
}

func (f Format) codec() (codec, error) {
	found, ok := map[Format]codec{
		PNG:         {startPNG, listMaskFiles(".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")},
		NIfTI:       {startNIfTI, listMaskFiles(".nii.gz", ".nii")},
		NRRD:        {startNRRD, listMaskFiles(".nrrd", ".nhdr")},
		COCO:        {startCOCO, listCOCO},
		Labelme:     {startLabelme, listLabelme},
		NNUNet:      {startNNUNet, listNNUNet},
		YOLO:        {startYOLO, listYOLO},
		DICOMSEG:    {startSEG, listSEG},
		AttachedSEG: {startAttachedSEG, listSEG},
	}[f]
	if !ok {
		return codec{}, fmt.Errorf("there is no format %q", f)
	}
	return found, nil
}

// Result is what an export or an import did. One bad case does not stop the rest.
type Result struct {
	Cases      int      // whose masks were written or taken in
	Frames     int      // of those cases
	Kept       int      // frames that an import left alone because they were edited by hand
	Unaccepted int      // frames that an export left out because nobody has accepted their masks
	Notices    []string // what the user should know, though nothing failed
	Problems   []error  // one for each case or file that failed
}

func (r Result) String() string {
	text := counted(r.Cases, "case")
	if r.Frames > r.Cases {
		text += " (" + counted(r.Frames, "frame") + ")"
	}
	if len(r.Problems) > 0 {
		text += ", with " + counted(len(r.Problems), "problem")
	}
	return text
}

// MarshalJSON gives the problems as their messages.
func (r Result) MarshalJSON() ([]byte, error) {
	problems := []string{}
	for _, problem := range r.Problems {
		problems = append(problems, problem.Error())
	}
	return json.Marshal(map[string]any{
		"cases": r.Cases, "frames": r.Frames, "kept": r.Kept, "unaccepted": r.Unaccepted,
		"notices": append([]string{}, r.Notices...), "problems": problems,
	})
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// notices gathers a result's notices from any goroutine.
type notices struct {
	adding sync.Mutex
	lines  []string
}

func (n *notices) notice(format string, args ...any) {
	n.adding.Lock()
	defer n.adding.Unlock()
	n.lines = append(n.lines, fmt.Sprintf(format, args...))
}

func (n *notices) sorted() []string { return slices.Compact(slices.Sorted(slices.Values(n.lines))) }
