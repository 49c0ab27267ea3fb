// Package pdf writes what a reader made of one case or of many as a PDF: pictures, measurements, verdicts and notes.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
	"sonolens/viewer/measure"
)

// The limits of a report, which is made in memory.
const (
	MaxCases  = 1000
	MaxFrames = 12 // of each case

	pictureWidth = 1600
)

// Report asks for one. It names cases by their aliases, and has nothing of their headers.
type Report struct {
	Library *edit.Library
	Cases   []study.Case
	// View has the look and the networks. Its Frame is shown of each case that has it, beside those that were worked on.
	View pipeline.View
}

// section is one case, ready for the page.
type section struct {
	name    string
	review  annotation.Review
	frames  []shownFrame
	omitted int
	problem string // why it has no frames
}

type shownFrame struct {
	title        string
	jpeg         []byte
	size         image.Point
	measurements []string
}

// Write saves the report, unless err says why not. A case that cannot be read is listed as such, and is among the problems.
func (r Report) Write(ctx context.Context, path string, progress func(done, total int)) (problems []error, err error) {
	switch {
	case !strings.EqualFold(filepath.Ext(path), ".pdf"):
		return nil, fmt.Errorf("%s: the name must end in .pdf", path)
	case len(r.Cases) == 0 || len(r.Cases) > MaxCases:
		return nil, fmt.Errorf("a report has from 1 to %d cases, not %d; choose them by state or by a search", MaxCases, len(r.Cases))
	}
	if err := errors.Join(output.Check(path, output.Result), r.Library.Study.SaveKey()); err != nil {
		return nil, err
	}
	sections := make([]section, len(r.Cases))
	problems = batch.ForEach(ctx, len(r.Cases), progress, func(i int) error {
		sections[i].name = r.Cases[i].Alias
		err := pipeline.VisitCase(r.Library, r.Cases[i], func(source *pipeline.Source, doc *edit.Document) error {
			return r.read(&sections[i], source, doc)
		})
		if err != nil {
			sections[i].frames, sections[i].problem = nil, "This case could not be read." // the cause may name a patient's folder
		}
		return err
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if len(problems) == len(r.Cases) {
		return nil, errors.Join(problems...)
	}
	pages := layOut(sections, r.Library.Store.Annotator(), r.View.Translator != nil)
	if pages.lostLetters {
		problems = append(problems, errors.New("the report's font has Latin, Greek and Cyrillic letters; the others are shown as ?"))
	}
	return problems, output.File(path, output.Result, pages.Output)
}

func (r Report) read(into *section, source *pipeline.Source, doc *edit.Document) error {
	record, view := doc.Record(), r.View
	view.Source, view.Doc, view.Labels = source, doc, r.Library.Labels()
	into.review = record.Review
	into.review.Note = r.Library.Study.Redact(doc.Case, record.Note)
	indices := framesOf(record, min(view.Frame, source.Frames-1))
	into.omitted = max(len(indices)-MaxFrames, 0)
	for _, index := range slices.Sorted(slices.Values(indices[:len(indices)-into.omitted])) {
		picture, err := view.Picture(index, false)
		if err != nil {
			return err
		}
		f := shownFrame{size: picture.Rect.Size()}
		if source.Frames > 1 {
			f.title = fmt.Sprintf("Frame %d of %d", index+1, source.Frames)
		}
		if f.jpeg, err = compress(picture); err != nil {
			return err
		}
		if err := r.measure(&f, source, doc, index); err != nil {
			return err
		}
		into.frames = append(into.frames, f)
	}
	return nil
}

// framesOf lists the asked frame, then those that were measured, and then those with a person's mask.
func framesOf(record *annotation.Record, asked int) []int {
	indices := []int{asked}
	add := func(index int) {
		if !slices.Contains(indices, index) {
			indices = append(indices, index)
		}
	}
	for _, caliper := range record.Calipers {
		add(caliper.Frame)
	}
	for _, index := range slices.Sorted(maps.Keys(record.Frames)) {
		if edit.IsProtected(record.Frames[index].Origin) {
			add(index)
		}
	}
	return indices
}

func compress(picture *image.RGBA) ([]byte, error) {
	var compressed bytes.Buffer
	if size := picture.Rect.Size(); size.X > pictureWidth {
		picture = frame.New(picture).Resize(image.Pt(pictureWidth, max(size.Y*pictureWidth/size.X, 1))).RGBA()
	}
	err := jpeg.Encode(&compressed, picture, &jpeg.Options{Quality: 92})
	return compressed.Bytes(), err
}

var origins = map[annotation.Origin]string{
	annotation.Supplied: "came with the scan", annotation.Imported: "imported", annotation.Carried: "carried from another frame",
	annotation.ModelLabelled: "model-labelled", annotation.Consensus: "consensus",
}

func (r Report) measure(f *shownFrame, source *pipeline.Source, doc *edit.Document, index int) error {
	lesions, err := doc.Lesions(index)
	scale, record := source.Scale(doc.Setup()), doc.Record()
	for _, lesion := range lesions.All {
		if len(lesion.Pixels) == 0 {
			continue
		}
		line := fmt.Sprintf("%s #%d: %v", r.Library.Labels().ByID(lesion.Label).Name, lesion.Number, measure.Piece(mask.Piece(lesion.Pixels), scale))
		if origin := origins[record.Frames[index].Origin]; origin != "" {
			line += " (" + origin + ")"
		}
		f.measurements = append(f.measurements, line)
	}
	for _, caliper := range record.Calipers {
		if caliper.Frame == index && caliper.Kind.Measures() {
			f.measurements = append(f.measurements, fmt.Sprintf("%s: %v", caliper.Kind, pipeline.Measure(caliper, scale)))
		}
	}
	return err
}
