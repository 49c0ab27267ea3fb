package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app"
	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/output"
	"sonolens/app/preset"
)

const releasedScan = "study/simulated 1 benign.png"

// inReleased moves the test into a copy of what version 0.1.0 stored.
func inReleased(t *testing.T) {
	folder := t.TempDir()
	apptest.Check(t, os.CopyFS(folder, os.DirFS("testdata/released")))
	t.Chdir(folder)
	t.Setenv(app.HomeVariable, filepath.Join(folder, "home"))
}

func wantText(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s: %s, want %s", what, text, want)
	}
}

func TestReleasedAnnotationsOpenWholeAndThenFollowARename(t *testing.T) {
	inReleased(t)
	before := contents(t, "study")
	wantText(t, "labels", succeeds(t, "labels study")["labels"], "[map[color:#56b4e9 id:1 name:lesion] map[color:#112233 id:2 name:node]]")
	store, err := annotation.OpenStore("")
	apptest.Check(t, err)
	wantText(t, "bookmark", store.LoadBookmark(output.Resolved("study")), "simulated 2 malignant.png")
	after := contents(t, "study")
	for name, content := range before {
		if after[name] != content {
			t.Errorf("opening changed %s", name)
		}
	}
	apptest.Check(t, os.Rename(releasedScan, "study/a.png"))
	review, measured := firstIn(succeeds(t, "review study"), "cases"), succeeds(t, "measure study/a.png")
	wantText(t, "review", []any{review["state"], review["verdict"], review["note"]}, "[done false lesion see again]")
	wantText(t, "mask and caliper", []any{firstIn(measured, "lesions")["area"], firstIn(measured, "calipers")["value"]}, "[38.25 25]")
	wantText(t, "setup", succeeds(t, "prepare study/a.png"), "map[filled_pixels:32 mm_per_pixel:0.5 scan_area:1,1,62,62]")
	wantText(t, "second label", strings.Contains(fmt.Sprint(runJSON(t, "measure", "study/simulated 2 malignant.png")), "label:node"), "true")
	wantText(t, "agreement", fmt.Sprintf("%.3f", succeeds(t, "agreement study")["mean_dice"]), "0.681")
	wantText(t, "consensus", succeeds(t, "evaluate study --reference consensus -o o"+scoring)["scored"], "1")
}

func TestReleasedSettingsPresetsModelsAndQuizzesOpenWhole(t *testing.T) {
	inReleased(t)
	settings := app.LoadSettings()
	habits := settings.Habits
	wantText(t, "settings", []any{settings.Annotator, settings.Recent, habits.Width, habits.Height, habits.Comparison, habits.MaskStyle, habits.BrushRadius},
		"[first [[/data/study]] 1400 900 wipe outline 7]")
	mine, err := preset.Find("mine")
	apptest.Check(t, err)
	wantText(t, "preset", []any{mine.Params, mine.Size}, "[alpha 250, sigma 2.5, threshold 0.7, balloon 1, smoothing 1, iterations 100, radius 5 64]")
	if card := succeeds(t, "model info kept-2")["card"].(string); !strings.HasPrefix(card, "# kept") {
		t.Errorf("the card is %q", card)
	}
	succeeds(t, "translate study -o o --model kept-2")
	reader := firstIn(succeeds(t, "quiz results quiz"), "participants")
	wantText(t, "quiz", []any{reader["name"], reader["real_as_synthetic"], reader["synthetic_as_real"]}, "[reader 1 1]")
}

func TestReleasedRunsRepeatInTheirOwnFolders(t *testing.T) {
	inReleased(t)
	succeeds(t, "compare-runs evaluation evaluation --method scan,blank")
	for command, folder := range map[string]string{"evaluate": "evaluation", "sweep": "sweep", "repeatability": "repeatability"} {
		if status, _, message := line(fmt.Sprintf("%s study -o %s --from %[2]s/%[2]s.json", command, folder)); status != 0 || !strings.Contains(message, "The scores are the same") {
			t.Errorf("%s exited with %d: %s", command, status, message)
		}
	}
	succeeds(t, "train unet study -o run --steps 2 --size 64 --batch 1 --threads 1")
	runJSON(t, "segment", releasedScan, "--seed", "30,30", "--method", "gac", "-o", "outline.png")
}
