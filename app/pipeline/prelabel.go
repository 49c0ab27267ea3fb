package pipeline

import (
	"cmp"
	"context"
	"sync/atomic"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/study"
	"sonolens/inference"
)

// Prelabelling says which further cases Prelabel takes.
type Prelabelling struct {
	WithSupplied bool // those that came with masks
	Replace      bool // those that a model has labelled already
}

func (p Prelabelling) takes(c study.Case, summary annotation.Summary) bool {
	for _, f := range summary.Frames {
		if !p.Replace || f.Origin != annotation.ModelLabelled {
			return false
		}
	}
	// A supplied mask that has been pre-labelled once was meant to be.
	return summary.State == annotation.ToDo && (len(c.MaskPaths) == 0 || p.WithSupplied || len(summary.Frames) > 0)
}

// Prelabel gives model-labelled masks, one for each of the network's classes, to the first frame of every case that is still
// to do and has not been edited. It tells labelled of each case that it changes, and returns their number.
func Prelabel(ctx context.Context, library *edit.Library, assistant *inference.Assistant, options Prelabelling,
	labelled func(caseIndex int, record *annotation.Record), progress func(done, total int),
) (int, []error) {
	if err := cmp.Or(library.ReadOnly(), assistant.CheckUnprompted()); err != nil {
		return 0, []error{err}
	}
	labelling := LabelsFor(assistant.Model(), library.Labels())
	cases := library.Study.Cases
	summaries, _ := library.Store.Summaries(cases) // an unreadable record is reported at its visit
	var count atomic.Int64
	problems := batch.ForEach(ctx, len(cases), progress, func(i int) error {
		if !options.takes(cases[i], summaries[i]) {
			return nil
		}
		in, err := LoadInput(cases[i], 0)
		if err != nil {
			return err
		}
		found, err := Find(assistant, in, inference.Prompt{})
		if err != nil {
			return err
		}
		for _, id := range found.Layers.IDs() {
			if _, err := labelling.Adopt(library, id); err != nil {
				return err
			}
		}
		layers := labelling.Place(found.Layers)
		event := annotation.Event{Tool: "pre-label", Prompt: PromptOf(assistant, inference.Prompt{})}
		if len(layers) == 1 {
			event.Label = layers.IDs()[0]
		}
		return library.Visit(cases[i], in.Frame.Size(), func(doc *edit.Document) error {
			if doc.Problem != nil || doc.Record().State != annotation.ToDo {
				return doc.Problem
			}
			changed, err := doc.SetPrelabel(0, layers, found.Certainty, event)
			if count.Add(int64(changed)); changed > 0 && labelled != nil {
				labelled(i, doc.Record())
			}
			return err
		})
	})
	return int(count.Load()), problems
}
