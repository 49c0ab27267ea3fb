package pipeline_test

import (
	"math/rand/v2"
	"testing"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/inference"
)

func TestANetworksLabelsNeverMergeOrRenameAStudys(t *testing.T) {
	names := []string{"lesion", "label 2", "cavity", "wall", "atrium"}
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var labels annotation.Labels
		var model inference.Model
		for range random.IntN(4) {
			label := annotation.DefaultLabel(1 + random.IntN(4))
			label.Name = names[random.IntN(len(names))]
			labels, _ = labels.With(label) // a name that is taken is left out
		}
		ids := random.Perm(4)
		for i, name := range random.Perm(len(names))[:1+random.IntN(4)] {
			model.Labels = append(model.Labels, inference.Label{ID: 1 + ids[i], Name: names[name]})
		}
		labelling, used, after := pipeline.LabelsFor(model, labels), map[int]bool{}, labels
		for _, own := range model.Labels {
			label := labelling.Of(own.ID)
			before, unnamed := labels.ByID(label.ID).Name, annotation.DefaultLabel(label.ID).Name
			var err error
			if after, err = after.With(label); err != nil || used[label.ID] || before != label.Name && before != unnamed {
				t.Fatalf("seed %d: %v among %v became %v: %v", seed, model.Labels, labels, labelling, err)
			}
			if same, found := labels.Named(own.Name); found && same != label {
				t.Fatalf("seed %d: %v is not matched with %v", seed, own, same)
			}
			used[label.ID] = true
		}
	}
}
