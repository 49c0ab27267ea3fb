package training

import (
	"fmt"
	"os"
	"path/filepath"

	"sonolens/app/models"
)

// Keep puts a checkpoint's network among the user's models, with a card that says how it was made.
func (job Job) Keep(checkpoint Checkpoint) (models.Entry, error) {
	recipe, err := os.ReadFile(job.path(recipeFile))
	if err != nil {
		return models.Entry{}, err
	}
	card := fmt.Sprintf("# %s\n\nTrained by `sonolens train %s` on the scans in %s, and kept at step %d of %d.\n"+
		"**For research, not diagnosis.** It has not been scored: `sonolens evaluate` does that.\n\n```json\n%s```\n",
		job.Title, job.Settings.Kind, filepath.Base(job.Scans), checkpoint.Step, job.Settings.Steps(), recipe)
	return models.Keep(checkpoint.Model, fmt.Sprint(job.Title, " ", checkpoint.Step), card)
}
