package training

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sonolens/app/models"
	"sonolens/inference/train"
)

// Keep puts a checkpoint's network among the user's models, with a card that says how it was made.
// A run has a reverse generator only for its latest checkpoint, and that is kept with it.
func (job Job) Keep(checkpoint Checkpoint) (models.Entry, error) {
	recipe, err := os.ReadFile(job.path(recipeFile))
	if err != nil {
		return models.Entry{}, err
	}
	card := fmt.Sprintf("# %s\n\nTrained by `sonolens train %s` on the scans in %s, and kept at step %d of %d.\n"+
		"**For research, not diagnosis.** It has not been scored: `sonolens evaluate` does that.\n\n```json\n%s```\n",
		job.Title, job.Settings.Kind, filepath.Base(job.Scans), checkpoint.Step, job.Settings.Steps(), recipe)
	entry, err := models.Keep(checkpoint.Model, fmt.Sprint(job.Title, " ", checkpoint.Step), card)
	if err != nil || !slices.Contains(job.Settings.Kind.Directions(), train.ToScan) {
		return entry, err
	}
	if latest, _ := job.Checkpoint(0); latest != checkpoint {
		return entry, nil
	}
	return entry, models.KeepReverse(entry, job.path(modelFiles[train.ToScan]))
}
