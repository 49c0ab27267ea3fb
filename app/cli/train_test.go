package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/app/pipeline"
	"sonolens/app/training"
	"sonolens/inference/train"
)

func TestFlagsChangeAPresetWhereverTheyStand(t *testing.T) {
	cmd, job := newTrainCommand(train.CycleGAN, "", "")
	apptest.Check(t, cmd.ParseFlags([]string{"--size", "128", "--from", "a", "--preset", "paper", "--hold-out=false", "--area", "whole"}))
	apptest.Check(t, applyTrainingPreset(cmd.Flags(), job, training.Paper))
	want := training.Reading{Area: pipeline.AreaChoice{Whole: true}, HideText: true, Patch: 450}
	if s := job.Settings; s.Size != 128 || s.Architecture != train.ResNet || s.Guided || job.Reading != want || len(job.From) != 1 {
		t.Errorf("the job is %+v", job)
	}
}

func TestATrainedSegmenterCanBeKeptAndUsedByName(t *testing.T) {
	folder, run := apptest.Study(t), t.TempDir()
	t.Setenv(app.HomeVariable, t.TempDir())
	mustFail(t, "holds no training run", "model", "keep", run)
	runJSON(t, "train", "unet", folder, "-o", run, "--size", "64", "--steps", "2", "--save-every", "1", "--title", "My Own", "--threads", "1")
	mustFail(t, "no checkpoint at step 3", "model", "keep", run, "--step", "3")
	if got := runJSON(t, "model", "keep", run, "--step", "1")["name"]; got != "my-own-1" {
		t.Fatalf("kept %v", got)
	}
	if info := runJSON(t, "model", "info", "my-own-1"); info["kind"] != "assistant" || !strings.Contains(info["card"].(string), "step 1 of 2") {
		t.Errorf("info is %v", info)
	}
	scan, _, _ := apptest.First(t, folder)
	runJSON(t, "segment", scan, "--assistant", "my-own-1", "--seed", "50,50", "-o", filepath.Join(t.TempDir(), "mask.png"))
	mustFail(t, "it is an assistant", "translate", scan, "--model", "my-own-1", "-o", filepath.Join(t.TempDir(), "out.png"))
}

func TestTheAcousticLossFollowsGuidanceUnlessAFlagSaysOtherwise(t *testing.T) {
	for line, wantRounds := range map[string]int{
		"": -1, "--guided=false": train.DefaultRounds, "--self-training 0 --guided=false": 0, "--guided=false --acoustic=false": -1,
		"--preset paper": -1, "--preset paper --acoustic": train.DefaultRounds,
	} {
		cmd, job := newTrainCommand(train.CycleGAN, "", "")
		addCycleGANFlags(cmd, job)
		apptest.Check(t, cmd.ParseFlags(strings.Fields(line)))
		apptest.Check(t, applyTrainingPreset(cmd.Flags(), job, training.Preset(cmd.Flag("preset").Value.String())))
		if s := withUnpairedDefaults(cmd.Flags(), job.Settings); s.Acoustic != (wantRounds >= 0) || s.Rounds != max(wantRounds, 0) || s.Validate() != nil {
			t.Errorf("%q gives %+v: %v", line, s, s.Validate())
		}
	}
}
