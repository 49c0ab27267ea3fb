package exchange

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sonolens/app/annotation"
	"sonolens/viewer/scan"
)

func TestImportSparesHandEdits(t *testing.T) {
	names := []string{"hand.png", "accepted.png", "model.png"}
	lib, dir := openLibrary(t, scans(t, names...)), t.TempDir()
	mine, theirs := annotation.Layers{1: box(1, 1, 5, 5)}, annotation.Layers{1: box(9, 9, 20, 20)}
	for i, origin := range []annotation.Origin{annotation.ByHand, annotation.ModelLabelled, annotation.ModelLabelled} {
		draw(t, document(lib, names[i]), 0, mine, origin)
		writePNG(t, filepath.Join(dir, names[i]), theirs[1].Gray())
	}
	check(t, document(lib, "accepted.png").SetReview(func(r *annotation.Review) { r.State = annotation.Done }))
	if result := importFrom(t, lib, PNG, dir); result.Kept != 2 || result.Cases != 1 || len(result.Notices) != 2 {
		t.Errorf("got %#v", result)
	}
	for i, want := range []annotation.Layers{mine, mine, theirs} {
		wantLayers(t, lib, names[i], 0, want)
	}
	wantProblems(t, must(Import(t.Context(), lib, PNG, dir, ImportOptions{Overwrite: true}, nil)))
	wantLayers(t, lib, "hand.png", 0, theirs)
	must(document(lib, "hand.png").Undo())
	wantLayers(t, lib, "hand.png", 0, mine)
}

func TestImportMatchesFilesOrSaysWhyNot(t *testing.T) {
	root := scans(t, "benign/both.png", "malignant/both.png", "benign/small.png", "benign/twice.png", "benign/two.png", "benign/other.png")
	writeCine(t, filepath.Join(root, "cine.dcm"), testSize, 3)
	lib, dir := openLibrary(t, root), scans(t, "benign/two.png")
	for _, name := range []string{
		"both_mask.png", "malignant/other_mask.png", "stranger_mask.png", "twice_mask.png", "twice_pred.png",
		"deep/Malignant/BOTH_mask.png", "benign/two_mask.png", "cine_mask.png",
	} {
		writePNG(t, filepath.Join(dir, name), box(1, 1, 5, 5).Gray())
	}
	writePNG(t, filepath.Join(dir, "benign/two_mask_1.png"), box(9, 9, 12, 12).Gray())
	writePNG(t, filepath.Join(dir, "small_mask.png"), image.NewGray(image.Rect(0, 0, 45, 67)))
	importFrom(t, lib, PNG, dir, "could be for benign/both.png or malignant/both.png", "other_mask.png matches no case", "stranger_mask.png matches no case",
		"is 45×67 but its scan is 67×45", "are both for benign/twice.png", "say which")
	wantLayers(t, lib, "malignant/both.png", 0, annotation.Layers{1: box(1, 1, 5, 5)})
	wantLayers(t, lib, "benign/two.png", 0, annotation.Layers{1: box(1, 1, 5, 5).Union(box(9, 9, 12, 12))})
	wantLayers(t, lib, "benign/both.png", 0, nil)
}

func TestVolumeOnAnotherGridIsRefused(t *testing.T) {
	root, dir := t.TempDir(), t.TempDir()
	flipped := tiltedGrid(3)
	flipped.Steps[1].Z *= -1
	for name, grid := range map[string]*scan.Grid{"flipped": flipped, "plain": scan.PlainGrid(testSize, 3), "short": tiltedGrid(2)} {
		writeVolume(t, filepath.Join(root, name+".nii.gz"), tiltedGrid(3), speckle(testSize))
		writeVolume(t, filepath.Join(dir, name+".nii.gz"), grid, annotation.Layers{2: box(1, 1, 5, 5)}.Map(testSize))
	}
	lib := openLibrary(t, root)
	importFrom(t, lib, NIfTI, dir, "orientation", "2 slices")
	wantLayers(t, lib, "plain.nii.gz", 2, annotation.Layers{2: box(1, 1, 5, 5)})
}

func TestLabelsMatchByNameAndNeverRenameSuppliedOnes(t *testing.T) {
	root, dir := scans(t, "a.png", "b.png"), t.TempDir()
	writePNG(t, filepath.Join(root, "b_mask.png"), annotation.Layers{1: box(0, 0, 2, 2), 2: box(4, 4, 6, 6)}.Map(testSize))
	lib := openLibrary(t, root)
	check(t, lib.SetLabel(annotation.Label{ID: 9, Name: "Cyst", Color: "#123456"}))
	var patch bytes.Buffer
	check(t, scan.EncodePNG(&patch, box(0, 0, 2, 1).Crop(image.Rect(0, 0, 3, 2)).Gray(), nil))
	writeText(t, filepath.Join(dir, "renamed.json"), fmt.Sprintf("\ufeff"+`{"imagePath": "..\\scans\\a.png", "shapes": [
		{"label": "cyst", "shape_type": "rectangle", "points": [[20.7, 20.2], [10.1, 10.9]]},
		{"label": "_background_", "points": [[12, 12], [14, 12], [14, 14], [12, 14]]},
		{"label": "duct", "shape_type": "mask", "points": [[30, 30], [32, 31]], "mask": %q},
		{"label": "lesion", "shape_type": "circle", "points": [[50, 20], [51, 20]]},
		{"label": "needle", "shape_type": "line", "points": [[0, 0], [9, 9]]}]}`, base64.StdEncoding.EncodeToString(patch.Bytes())))
	if result := importFrom(t, lib, Labelme, dir); len(result.Notices) != 2 || lib.Labels().ByID(3).Name != "duct" {
		t.Errorf("got %q and %v", result.Notices, lib.Labels())
	}
	wantLayers(t, lib, "a.png", 0, annotation.Layers{
		9: box(10, 10, 21, 21).Subtract(box(12, 12, 15, 15)), 3: box(30, 30, 32, 31), 1: box(49, 20, 52, 21).Union(box(50, 19, 51, 22)),
	})
}

func TestCOCOAsOthersWriteIt(t *testing.T) {
	lib, dir := openLibrary(t, scans(t, "a.png", "box.png", "cut.png", "null.png")), t.TempDir()
	writeText(t, filepath.Join(dir, "instances.json"), `{"categories": [{"id": 0, "name": "lesion"}],
		"images": [{"id": "A", "file_name": "JPEGImages/a.jpg", "width": 67.0, "height": 45}, {"id": 2, "file_name": "box.png"}, {"id": 3, "file_name": "cut.png"},
			{"id": 4, "file_name": "null.png"}],
		"annotations": [
			{"image_id": "A", "category_id": 0, "segmentation": [[10, 10, 20, 10, 20, 15, 10, 15]]},
			{"image_id": "A", "category_id": 0, "segmentation": {"size": [45, 67], "counts": [46.0, 2.0, 2967.0]}},
			{"image_id": 4, "category_id": 0, "segmentation": [[null, 10, 20, 10, 20, 15]]},
			{"image_id": 2, "category_id": 0, "segmentation": [], "bbox": [1, 1, 5, 5]},
			{"image_id": 3, "category_id": 0, "segmentation": {"size": [45, 67], "counts": [46, 2]}}]}`)
	importFrom(t, lib, COCO, dir, "a box alone", "do not add up", "not a list of numbers")
	wantLayers(t, lib, "a.png", 0, annotation.Layers{1: box(10, 10, 20, 15).Union(box(1, 1, 2, 3))})
}

func TestDamagedFilesNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	lib := openLibrary(t, scans(t, "a.png"))
	draw(t, document(lib, "a.png"), 0, annotation.Layers{1: box(3, 3, 30, 30), 2: box(40, 2, 44, 9)}, annotation.ByHand)
	for format, name := range map[Format]string{COCO: "annotations.json", Labelme: "a.json", NRRD: "a_mask.nrrd", DICOMSEG: "a_seg.dcm"} {
		dir := exportAll(t, lib, format)
		whole, refused := must(os.ReadFile(filepath.Join(dir, name))), 0
		for round := range 60 {
			damaged := slices.Clone(whole)
			if damaged[random.IntN(len(whole))] = "0129-e.\x00\xff"[random.IntN(9)]; round%10 == 0 {
				damaged = whole[:random.IntN(len(whole)-10)]
			}
			writeText(t, filepath.Join(dir, name), string(damaged))
			if result, err := Import(t.Context(), lib, format, dir, ImportOptions{}, nil); err != nil || len(result.Problems) > 0 {
				refused++
			} else if round%10 == 0 {
				t.Errorf("%s passed when cut to %d of %d bytes", name, len(damaged), len(whole))
			}
		}
		if refused <= 6 {
			t.Errorf("no changed byte of %s was noticed", name)
		}
	}
}
