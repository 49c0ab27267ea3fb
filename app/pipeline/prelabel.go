package pipeline

import (
	"cmp"
	"context"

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
	// Journal is for its Shard and Merge. A shard needs a library from edit.NewShard.
	Journal batch.Journal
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

// prelabelled is what Prelabel did to one case.
type prelabelled struct {
	Changed int   `json:"changed"`
	Labels  []int `json:"labels"` // those that the network found, by its own numbers
	Failed  bool  `json:"failed"`
}

// Prelabel gives model-labelled masks, one for each of the network's classes, to the first frame of every case that is still
// to do and has not been edited. It tells labelled of each case that it changes, and returns their number.
// An error of the run as a whole, which for a shard is batch.ErrShardDone, comes first.
func Prelabel(ctx context.Context, library *edit.Library, assistant *inference.Assistant, options Prelabelling,
	labelled func(caseIndex int, record *annotation.Record), progress func(done, total int),
) (count int, problems []error) {
	if err := cmp.Or(library.ReadOnly(), assistant.CheckUnprompted()); err != nil {
		return 0, []error{err}
	}
	labelling := LabelsFor(assistant.Model(), library.Labels())
	cases := library.Study.Cases
	summaries, _ := library.Store.Summaries(cases) // an unreadable record is reported at its visit
	if options.Journal.IsSharded() {
		options.Journal.Folder = library.Store.WritableFolder(library.Study.Root)
	}
	// The journal lies with the annotations, which have the scans' own names too.
	work := StudyWork[prelabelled](library.Study.WithRealNames(), options.Journal, progress,
		"prelabel", ModelRecipe(assistant.Model()), library.Store.Annotator(), options.WithSupplied, options.Replace)
	work.Do = func(i int) (prelabelled, error) {
		if !options.takes(cases[i], summaries[i]) {
			return prelabelled{}, nil
		}
		result, err := prelabelCase(library, assistant, labelling, cases[i], func(record *annotation.Record) {
			if labelled != nil {
				labelled(i, record)
			}
		})
		result.Failed = err != nil
		return result, err
	}
	work.Intact = func(i int, result prelabelled) bool {
		return result.Failed || len(summaries[i].Frames) > 0 || !options.takes(cases[i], summaries[i])
	}
	work.Finish = func(results []prelabelled) (err error) {
		for _, result := range results {
			err = cmp.Or(err, labelling.adoptAll(library, result.Labels)) // a shard stores none
		}
		return err
	}
	results, problems, err := work.Run(ctx)
	for _, result := range results {
		count += result.Changed
	}
	if err != nil {
		problems = append([]error{err}, problems...)
	}
	return count, problems
}

func prelabelCase(library *edit.Library, assistant *inference.Assistant, labelling Labelling, c study.Case, changed func(*annotation.Record)) (result prelabelled, err error) {
	in, err := LoadInput(c, 0)
	if err != nil {
		return result, err
	}
	found, err := Find(assistant, in, inference.Prompt{})
	if err != nil {
		return result, err
	}
	if err := labelling.adoptAll(library, found.Layers.IDs()); err != nil {
		return result, err
	}
	result.Labels = found.Layers.IDs()
	layers := labelling.Place(found.Layers)
	event := annotation.Event{Tool: "pre-label", Prompt: PromptOf(assistant, inference.Prompt{})}
	if len(layers) == 1 {
		event.Label = layers.IDs()[0]
	}
	err = library.Visit(c, in.Frame.Size(), func(doc *edit.Document) (err error) {
		if doc.Problem != nil || doc.Record().State != annotation.ToDo {
			return doc.Problem
		}
		if result.Changed, err = doc.SetPrelabel(0, layers, found.Certainty, event); result.Changed > 0 {
			changed(doc.Record())
		}
		return err
	})
	return result, err
}

func (l Labelling) adoptAll(library *edit.Library, ids []int) error {
	for _, id := range ids {
		if _, err := l.Adopt(library, id); err != nil {
			return err
		}
	}
	return nil
}
