package exchange

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/viewer/scan"
)

func TestALesionInsideAnOrganSurvivesInEitherOrder(t *testing.T) {
	shapes := []string{
		`{"image_id": 1, "category_id": 1, "segmentation": [[20, 20, 30, 20, 30, 25, 20, 25]]}`,
		`{"image_id": 1, "category_id": 2, "segmentation": [[5, 5, 60, 5, 60, 40, 5, 40]]}`,
	}
	for first := range shapes {
		lib, dir := openLibrary(t, scans(t, "a.png")), t.TempDir()
		writeText(t, filepath.Join(dir, "a.json"), fmt.Sprintf(`{"categories": [{"id": 1, "name": "nodule"}, {"id": 2, "name": "gland"}],
			"images": [{"id": 1, "file_name": "a.png"}], "annotations": [%s, %s]}`, shapes[first], shapes[1-first]))
		importFrom(t, lib, COCO, dir)
		wantLayers(t, lib, "a.png", 0, annotation.Layers{1: box(20, 20, 30, 25), 2: box(5, 5, 60, 40).Subtract(box(20, 20, 30, 25))})
	}
}

func TestNamesMatchAcrossUnicodeFormsAndRenamings(t *testing.T) {
	const hash = ".rf.0123456789abcdef0123456789abcdef"
	lib, dir := openLibrary(t, scans(t, "caf\u00e9.png", "benign (1).png", "benign (2).png", "benign (12).png", "x.1.png")), t.TempDir()
	for _, name := range []string{"cafe\u0301_mask.png", "benign-1-_png" + hash + "_mask.png", "0a1b2c3d-benign_2_mask.png", "x-1_png" + hash + "_mask.png"} {
		writePNG(t, filepath.Join(dir, name), box(1, 1, 5, 5).Gray())
	}
	if result := importFrom(t, lib, PNG, dir); result.Cases != 4 {
		t.Errorf("imported %v", result)
	}
	wantLayers(t, lib, "benign (12).png", 0, nil)
}

func TestXAnyLabelingsRotation(t *testing.T) {
	lib, dir := openLibrary(t, scans(t, "a.png")), t.TempDir()
	writeText(t, filepath.Join(dir, "a.json"), `{"shapes": [
		{"label": "lesion", "shape_type": "rotation", "direction": 0.785, "points": [[10, 9], [11, 10], [10, 11], [9, 10]]}]}`)
	importFrom(t, lib, Labelme, dir)
	wantLayers(t, lib, "a.png", 0, annotation.Layers{1: box(9, 10, 12, 11).Union(box(10, 9, 11, 12))})
}

func TestYOLOAsOthersWriteIt(t *testing.T) {
	row := func(class int, more string) string {
		return fmt.Sprintf("%d %[2]f %[3]f %[4]f %[3]f %[4]f %[5]f %[2]f %[5]f%s\r\n", class, 10.0/67, 5.0/45, 30.0/67, 25.0/45, more)
	}
	for file, names := range map[string]string{"data.yaml": "nc: 2\nnames: ['cyst', 'mass']\n", "set.yml": "names:\n  1: mass\n  0: cyst\n", "classes.txt": "cyst\r\nmass\r\n"} {
		lib, dir := openLibrary(t, scans(t, "a.png", "box.png", "empty.png", "pixels.png", "unknown.png")), t.TempDir()
		for name, text := range map[string]string{
			file: names, "README.roboflow.txt": "caf\xe9", "valid/labels/a.txt": "0 0.5 0.5 0.1 0.1\n" + row(1, " 0.93"), "train/labels/empty.txt": "",
			"train/labels/box.txt": "0 0.5 0.5 0.1 0.1", "train/labels/pixels.txt": "0 10 5 30 5 30 25", "train/labels/unknown.txt": row(2, ""),
		} {
			writeText(t, filepath.Join(dir, name), text)
		}
		result := importFrom(t, lib, YOLO, dir, "a box alone", "from 0 to 1", "class 2 has no name")
		if wantLayers(t, lib, "a.png", 0, annotation.Layers{2: box(10, 5, 30, 25)}); result.Cases != 2 || lib.Labels().ByID(2).Name != "mass" {
			t.Errorf("%s: %v, with the labels %v", file, result, lib.Labels())
		}
	}
}

func TestOnlyAnAttachedSegmentationRefersToTheOriginal(t *testing.T) {
	root := scans(t, "picture.png")
	cine := filepath.Join(root, "cine.dcm")
	writeCine(t, cine, testSize, 3)
	lib, want := openLibrary(t, root), annotation.Layers{1: box(1, 1, 5, 5)}
	draw(t, document(lib, "cine.dcm"), 2, want, annotation.ByHand)
	attached, uid := exportAll(t, lib, AttachedSEG), []byte(scan.NamesOf(cine).Instance)
	for dir, refers := range map[string]bool{attached: true, exportAll(t, lib, DICOMSEG): false} {
		if bytes.Contains(must(os.ReadFile(filepath.Join(dir, "cine_seg.dcm"))), uid) != refers {
			t.Errorf("it refers to the original: %t", !refers)
		}
	}
	other := t.TempDir()
	writeText(t, filepath.Join(other, "renamed.dcm"), string(must(os.ReadFile(cine))))
	fresh := openLibrary(t, other)
	importFrom(t, fresh, AttachedSEG, attached)
	wantLayers(t, fresh, "renamed.dcm", 2, want)

	draw(t, document(lib, "picture.png"), 0, want, annotation.ByHand)
	wantProblems(t, must(Export(t.Context(), lib, edit.Standard{}, AttachedSEG, t.TempDir(), nil)), "only to standard DICOM")
}

func TestThereAreAlwaysFiveFoldsAndTheFirstIsTheStudysOwn(t *testing.T) {
	for count := 2; count < 9; count++ {
		var groups []*group
		for i := range count {
			groups = append(groups, &group{samples: []string{fmt.Sprint(i), fmt.Sprint(i, "b")}, validation: i == 1})
		}
		folds, validated := makeFolds(groups), map[string]bool{}
		for _, f := range folds {
			for _, name := range f.Val {
				validated[name] = true
			}
			if len(f.Val)%2 != 0 || len(f.Val) == 0 || len(f.Train) == 0 || len(f.Train)+len(f.Val) != 2*count {
				t.Errorf("%d groups: a fold is %v", count, f)
			}
		}
		if len(folds) != nnUNetFolds || fmt.Sprint(folds[0].Val) != "[1 1b]" || len(validated) != 2*count {
			t.Errorf("%d groups: the folds are %v", count, folds)
		}
	}
}
