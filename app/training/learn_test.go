package training

import (
	"image"
	"slices"
	"strings"
	"testing"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/models"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/inference/train"
)

func TestFinishedCasesTeachTheAssistantTheirLabels(t *testing.T) {
	start := NewJob(train.UNet, Compact)
	start.Settings.Size, start.Settings.LesionSteps, start.Settings.Batch, start.Settings.Prompts = 64, 1, 2, true
	start.Scans, start.Output, start.Threads = twoLabelStudy(t, 12), t.TempDir(), 1
	start.Warn, start.OnStep = func(string) {}, func(train.Record, int) {}
	untaught := must(start.Run(t.Context())).Model

	library := edit.NewLibrary(must(study.Open(start.Scans)), must(annotation.OpenStore("")), nil)
	defer func() { must(0, library.Close()) }()
	finish := func(cases []study.Case) {
		for _, c := range cases {
			must(0, library.Visit(c, image.Pt(64, 64), func(doc *edit.Document) error {
				return doc.SetReview(func(review *annotation.Review) { review.State = annotation.Done })
			}))
		}
	}
	tuning := Tuning{Library: library, Assistant: inference.Options{Model: untaught}, Steps: 70, Threads: 1, Warn: start.Warn, Progress: func(int, int) {}}
	cases := library.Study.Cases
	finish(cases[:4])
	if _, err := tuning.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "4 cases are done") {
		t.Errorf("four finished cases gave %v", err)
	}

	finish(cases[4:10])
	gain := must(tuning.Run(t.Context()))
	if gain.Learned != 8 || gain.HeldOut != 2 || gain.Before > 0.5 || gain.After < 0.8 || !slices.Contains(models.List(), gain.Kept) {
		t.Fatalf("%+v", gain)
	}
	assistant := must(inference.OpenAssistant(inference.Options{Model: gain.Kept.Path}))
	defer func() { _ = assistant.Close() }()
	if count, problems := pipeline.Prelabel(t.Context(), library, assistant, pipeline.Prelabelling{WithSupplied: true}, nil, nil); count != 2 || len(problems) > 0 {
		t.Fatalf("pre-labelled %d cases: %v", count, problems)
	}
	must(0, library.Flush())
	if ids := must(library.Store.Load(cases[11], image.Pt(64, 64))).Frames[0].Layers.IDs(); !slices.Equal(ids, []int{1, 3}) {
		t.Errorf("the pre-label has labels %v", ids)
	}
	summaries, _ := library.Store.Summaries(cases)
	listed := edit.LeastCertain().Select(cases, summaries)
	if len(listed) != 2 || *summaries[listed[0]].Frames[0].Certainty > *summaries[listed[1]].Frames[0].Certainty {
		t.Errorf("listed %v", listed)
	}
}
