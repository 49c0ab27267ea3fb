package training

import (
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app"
	"sonolens/app/models"
	"sonolens/inference"
)

func TestKeepBringsTheReverseGeneratorOfThatStep(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	job := tinyJob(t)
	job.SaveEvery = 4
	reverse := must(inference.Describe(must(job.Run(t.Context())).Reverse))
	latest, earlier := must(job.Keep(must(job.Checkpoint(0)))), must(job.Keep(must(job.Checkpoint(4))))
	if kept, err := inference.Describe(models.Resolve(latest.Name + "-reverse")); err != nil || kept.SHA256 != reverse.SHA256 {
		t.Errorf("kept %+v, or %v", kept.Name, err)
	}
	if card := must(models.Card(latest.Name)); strings.Contains(card, filepath.Dir(job.Scans)) || !strings.Contains(card, `"seed"`) {
		t.Errorf("the card names a folder, or lacks the settings: %s", card)
	}
	if _, err := inference.Describe(models.Resolve(earlier.Name + "-reverse")); err == nil {
		t.Error("an earlier step was given the latest reverse generator")
	}
}
