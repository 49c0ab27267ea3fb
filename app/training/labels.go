package training

import (
	"fmt"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/study"
	"sonolens/inference/train"
)

// tellsLabelsApart reports whether the run learns each label as itself. A click asks for one outline, so prompts join them.
func (job Job) tellsLabelsApart() bool {
	return job.Settings.Kind == train.UNet && !job.Reading.JoinLabels && (!job.Settings.Prompts || job.Reading.Label != 0)
}

// joinLabels adds a study's labels to those of the studies before it, and refuses a number that they name differently.
func joinLabels(known annotation.Labels, store *annotation.Store, s *study.Study) (annotation.Labels, error) {
	library := edit.NewReader(s, store)
	defer func() { _ = library.Close() }() // it has written nothing
	for _, label := range library.Labels() {
		before, unnamed := known.ByID(label.ID), annotation.DefaultLabel(label.ID).Name
		switch {
		case label.Name == unnamed:
		case before.Name == unnamed:
			known = known.Merge(annotation.Labels{label})
		case study.NameKey(before.Name) != study.NameKey(label.Name):
			return nil, fmt.Errorf("label %d is %q in %s and %q in another study; renumber it, or learn all labels as one (--join-labels)",
				label.ID, label.Name, s.Root, before.Name)
		}
	}
	return known, nil
}

// nameLabels says what is learned, since a study's second label may be a surprise.
func (job Job) nameLabels(trainer *train.Trainer, known annotation.Labels) error {
	learned := trainer.NameLabels(func(id int) string { return known.ByID(id).Name })
	if job.Reading.Label != 0 && job.tellsLabelsApart() && len(learned) == 0 {
		return fmt.Errorf("no training scan has label %d", job.Reading.Label)
	}
	var names []string
	for _, label := range learned {
		names = append(names, label.Name)
	}
	if len(names) > 1 {
		job.Warn("each of these labels is learned as itself: " + strings.Join(names, ", "))
	}
	return nil
}
