package training

import (
	"encoding/json"
	"fmt"
	"slices"

	"sonolens/app/models"
	"sonolens/inference/train"
)

// Keep puts a checkpoint's network among the user's models, with a card that says how it was made.
// A run has a reverse generator only for its latest checkpoint, and that is kept with it.
func (job Job) Keep(checkpoint Checkpoint) (models.Entry, error) {
	// A card travels with its model, so it names no folder: one may be a patient's.
	settings, err := json.MarshalIndent(struct {
		train.Settings
		Reading
	}{job.Settings, job.Reading}, "", "  ")
	if err != nil {
		return models.Entry{}, err
	}
	card := fmt.Sprintf("# %s\n\nTrained by `sonolens train %s`, and kept at step %d of %d. Add here what data it learned from, and their terms.\n"+
		"**For research, not diagnosis.** It has not been scored: `sonolens evaluate` does that.\n\n```json\n%s\n```\n",
		job.Title, job.Settings.Kind, checkpoint.Step, job.Settings.Steps(), settings)
	entry, err := models.Keep(checkpoint.Model, fmt.Sprint(job.Title, " ", checkpoint.Step), card)
	if err != nil || !slices.Contains(job.Settings.Kind.Directions(), train.ToScan) {
		return entry, err
	}
	if latest, _ := job.Checkpoint(0); latest != checkpoint {
		return entry, nil
	}
	return entry, models.KeepReverse(entry, job.path(modelFiles[train.ToScan]))
}
