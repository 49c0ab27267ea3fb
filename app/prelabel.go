package app

import (
	"context"
	"sync/atomic"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

const (
	// lesionBlue lies between the blue of the translations' tissue and that of their lesions.
	lesionBlue = 155
	// leastLesion is the share of the scan area under which a pale patch is taken for a glint.
	leastLesion = 0.003
)

// LesionColored is the pixels that a translation paints as lesion.
func LesionColored(translation *Translation) *mask.Mask {
	blue := translation.Picture.Gray(frame.Blue)
	size := translation.Picture.Size()
	return mask.FromFunc(size.X, size.Y, func(x, y int) bool { return blue.Pix[y*size.X+x] >= lesionBlue })
}

// PaleMasses finds the patches that a translation paints as lesion.
func PaleMasses(in *Input, translation *Translation) *mask.Mask {
	pale := LesionColored(translation)
	masses := mask.New(pale.W, pale.H)
	for _, piece := range pale.Smooth(2).FillHoles().Pieces() {
		if float64(piece.Area()) >= leastLesion*float64(in.Area.Dx()*in.Area.Dy()) {
			masses.SetPiece(piece, true)
		}
	}
	return masses
}

// Prelabel gives a model-labelled mask to the first frame of every case that is still to do and has
// not been edited. Cases that came with masks keep them, unless withSupplied is set.
// It tells labelled of each case that it changes, and returns their number.
func Prelabel(ctx context.Context, library *edit.Library, translator *inference.Translator, withSupplied bool,
	labelled func(caseIndex int, record *annotation.Record), progress func(done, total int),
) (int, []error) {
	if err := library.ReadOnly(); err != nil {
		return 0, []error{err}
	}
	cases := library.Study.Cases
	summaries, _ := library.Store.Summaries(cases) // an unreadable record is reported at its visit
	var count atomic.Int64
	problems := ForEach(ctx, len(cases), progress, func(i int) error {
		if summaries[i].State != annotation.ToDo || len(summaries[i].Frames) > 0 || len(cases[i].MaskPaths) > 0 && !withSupplied {
			return nil
		}
		in, err := LoadInput(cases[i], 0)
		if err != nil {
			return err
		}
		translation, err := Translate(translator, in)
		if err != nil {
			return err
		}
		layers := annotation.Layers{}.With(1, PaleMasses(in, translation))
		event := annotation.Event{Tool: "pre-label", Label: 1, Model: translation.Model.Name, ModelSHA256: translation.Model.SHA256}
		return library.Visit(cases[i], in.Frame.Size(), func(doc *edit.Document) error {
			if doc.Problem != nil || doc.Record().State != annotation.ToDo {
				return doc.Problem
			}
			changed, err := doc.SetFrames(map[int]annotation.Layers{0: layers}, annotation.ModelLabelled, event)
			if count.Add(int64(changed)); changed > 0 && labelled != nil {
				labelled(i, doc.Record())
			}
			return err
		})
	})
	return int(count.Load()), problems
}
