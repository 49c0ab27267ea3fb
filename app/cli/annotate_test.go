package cli

import (
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/assets/sharedtest"
	"sonolens/inference/onnxtest"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

func firstIn(result map[string]any, list string) map[string]any {
	return result[list].([]any)[0].(map[string]any)
}

func TestTwoAnnotatorsAndTheirConsensus(t *testing.T) {
	folder := apptest.Study(t)
	path, truth, _ := apptest.First(t, folder)
	runJSON(t, "edit", path, "grow", "--annotator", "first")
	runJSON(t, "edit", path, "shrink", "--annotator", "second")
	runJSON(t, "review", path, "--state", "done", "--verdict", "false-lesion", "--note", "see again", "--annotator", "first")
	if listed := runJSON(t, "review", folder, "--only", "done", "--search", "AGAIN", "--annotator", "first"); len(listed["cases"].([]any)) != 1 || firstIn(listed, "cases")["verdict"] != "false lesion" {
		t.Errorf("listed %v", listed)
	}
	if dice := runJSON(t, "agreement", folder, "--consensus")["mean_dice"]; dice != apptest.Dice(t, truth.Grow(1), truth.Shrink(1)) {
		t.Errorf("agreement = %v", dice)
	}
	runJSON(t, "prepare", path, "--mm-per-pixel", "0.5")
	if lesion := firstIn(runJSON(t, "measure", path, "--annotator", "consensus"), "lesions"); lesion["unit"] != "mm" || lesion["area"] != float64(truth.Shrink(1).Area())/4 {
		t.Errorf("the consensus measures %v", lesion)
	}
	mustFail(t, "not one of: fill holes", "edit", path, "melt")
	mustFail(t, "no label called", "edit", path, "grow", "--label", "node")
	mustFail(t, "not like #56b4e9", "labels", folder, "--name", "node", "--color", "red")
	mustFail(t, "file name", "edit", path, "grow", "--annotator", "../x")
}

func TestCarryAndRenderACine(t *testing.T) {
	folder := apptest.Study(t)
	cine, start, video := filepath.Join(folder, "cine.dcm"), filepath.Join(t.TempDir(), "start.png"), filepath.Join(t.TempDir(), "cine.mp4")
	apptest.Check(t, pipeline.WriteMask(start, apptest.Cine(t, cine, 4)[0]))
	mustFail(t, "no mask to carry", "carry", cine, "--to", "3")
	runJSON(t, "edit", cine, "--add", start)
	if changed := runJSON(t, "carry", cine, "--to", "3")["frames_changed"]; changed != 3.0 {
		t.Errorf("%v frames changed", changed)
	}
	plot := filepath.Join(t.TempDir(), "area.svg")
	areas := runJSON(t, "areas", cine, "--plot", plot)["areas"].([]any)
	last := areas[len(areas)-1].(map[string]any)
	if len(areas) != 4 || last["seconds"] != 0.06 || math.Abs(last["area_mm2"].(float64)-0.04*last["area_px"].(float64)) > 1e-6 || output.MarkOf(plot) != output.Result {
		t.Errorf("areas = %v", areas)
	}
	runJSON(t, "carry", cine, "--from", "0", "--to", "3", "--sigma", "2") // a setting of the contour's chooses it
	mustFail(t, "--sigma has no effect", "carry", cine, "--to", "3", "--sigma", "2", "--refine", "none")
	mustFail(t, "two key frames", "carry", cine, "--fill")
	if caliper := firstIn(runJSON(t, "measure", cine, "--frame", "3", "--caliper", "0,0,30,40"), "calipers"); math.Abs(caliper["value"].(float64)-10) > 1e-9 {
		t.Errorf("caliper = %v", caliper)
	}
	runJSON(t, "prepare", cine, "--area", "10,10,200,100")
	runJSON(t, "render", cine, "--compare", "wipe", "-o", video, "--model", onnxtest.Negative(t))
	if info := runJSON(t, "info", video); fmt.Sprint(info["width"], info["height"], info["frames"]) != "200 138 4" {
		t.Errorf("the video is %v", info)
	}
}

func TestPrelabelLeavesSuppliedMasksUnlessAsked(t *testing.T) {
	folder := apptest.Study(t)
	for i, want := range []float64{0, 3, 0} {
		if labelled := runJSON(t, "prelabel", folder, fmt.Sprint("--with-masks=", i > 0))["labelled"]; labelled != want {
			t.Errorf("run %d labelled %v", i, labelled)
		}
	}
}

func TestARenderedViewLeavesOutANameTypedOnTheScan(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	path, view, seen := sharedtest.Path(t, "dicom/ybrFull-RLE.dcm"), filepath.Join(t.TempDir(), "view.png"), filepath.Join(t.TempDir(), "seen.png")
	runJSON(t, "render", path, "--compare", "scan", "-o", view)
	runJSON(t, "prepare", path, "-o", seen)
	brightest := func(path string) uint8 {
		f, err := scan.ReadFrame(path, 0)
		apptest.Check(t, err)
		return slices.Max(f.Crop(image.Rect(25, 320, 70, 338)).Gray(frame.Luma).Pix)
	}
	if brightest(seen) < 200 || brightest(view) > 130 {
		t.Errorf("where the name is, the brightest pixel went from %d to %d", brightest(seen), brightest(view))
	}
}
