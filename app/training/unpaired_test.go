package training

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sonolens/inference/train"
)

func phasesOf(t *testing.T, job Job) (phases []string) {
	job.OnStep = func(record train.Record, _ int) { phases = append(phases, record.Phase) }
	must(job.Run(t.Context()))
	return slices.Compact(phases)
}

func unpairedJob(t *testing.T) Job {
	job := tinyJob(t)
	job.Settings = job.Settings.WithGuidance(false)
	job.Settings.LesionSteps, job.Settings.Rounds, job.Settings.WarmSteps, job.Settings.Batch = 2, 1, 1, 2
	return job
}

func TestAFolderWithNoMasksOrClassesGivesATranslator(t *testing.T) {
	job := unpairedJob(t)
	for _, path := range must(filepath.Glob(filepath.Join(job.Scans, "*_mask.png"))) {
		must(0, os.Remove(path))
	}
	tissue := TissueJob{Photographs: job.Scans, Output: t.TempDir(), Count: 2, Size: 64, Warn: job.Warn, Progress: func(int, int) {}}
	must(0, tissue.Run(t.Context()))
	job.Tissue = tissue.Output
	if got, want := phasesOf(t, job), []string{"drawn-lesions", "self-training-1", "warm"}; !slices.Equal(got, want) {
		t.Errorf("phases are %v, want %v", got, want)
	}
	if log := must(job.ReadValidations()); len(log.Rows) > 0 {
		t.Errorf("scans without masks were scored: %+v", log)
	}
}

func TestValidationMasksScoreAnUnpairedRunAndChooseNothing(t *testing.T) {
	job := unpairedJob(t)
	job.Settings.WarmSteps = 0
	phasesOf(t, job)
	if log := must(job.ReadValidations()); len(log.Rows) != 1 || log.Rows[0].Scans != 1 || log.Best != 0 {
		t.Errorf("the log is %+v", log)
	}
}

func TestGreyTargetsNeedNoLesionsAndResume(t *testing.T) {
	job := unpairedJob(t)
	job.Tissue, job.Settings.Size = job.Scans, 96 // a size that a lesion branch could not have
	if got := phasesOf(t, job); !slices.Equal(got, []string{"warm"}) {
		t.Errorf("phases are %v", got)
	}
	if again := must(job.Run(t.Context())); again.ResumedAt != 1 {
		t.Errorf("repeating it gave %+v", again)
	}
}
