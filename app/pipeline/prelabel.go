package pipeline

import (
	"context"
	"sync/atomic"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/inference"
)

// Prelabel gives a model-labelled mask to the first frame of every case that is still to do and has
// not been edited. Cases that came with masks keep them, unless withSupplied is set.
// It tells labelled of each case that it changes, and returns their number.
func Prelabel(ctx context.Context, library *edit.Library, assistant *inference.Assistant, withSupplied bool,
	labelled func(caseIndex int, record *annotation.Record), progress func(done, total int),
) (int, []error) {
	if err := library.ReadOnly(); err != nil {
		return 0, []error{err}
	}
	cases := library.Study.Cases
	summaries, _ := library.Store.Summaries(cases) // an unreadable record is reported at its visit
	var count atomic.Int64
	problems := batch.ForEach(ctx, len(cases), progress, func(i int) error {
		if summaries[i].State != annotation.ToDo || len(summaries[i].Frames) > 0 || len(cases[i].MaskPaths) > 0 && !withSupplied {
			return nil
		}
		in, err := LoadInput(cases[i], 0)
		if err != nil {
			return err
		}
		found, err := Predict(assistant, in, inference.Prompt{})
		if err != nil {
			return err
		}
		layers := annotation.Layers{}.With(1, found)
		event := annotation.Event{Tool: "pre-label", Label: 1, Prompt: PromptOf(assistant, inference.Prompt{})}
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
