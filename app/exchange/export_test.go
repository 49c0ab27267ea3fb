package exchange

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/study"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

func TestRoundTripsAreExact(t *testing.T) {
	pristine := scans(t, "a.png", "a.bmp", "benign/x (1).png", "malignant/x (1).png", "groß_tumor.png", "empty.png", "full.png", "only.png", "none.png")
	writeCine(t, filepath.Join(pristine, "cine.dcm"), testSize, 5)
	writeVolume(t, filepath.Join(pristine, "heart.nii.gz"), tiltedGrid(3), speckle(testSize))
	writeVolume(t, filepath.Join(pristine, "beat.nii.gz"), tiltedGrid(2, 3), speckle(testSize))
	copyOf := func() string {
		root := t.TempDir()
		check(t, os.CopyFS(root, os.DirFS(pristine)))
		return root
	}
	labels := annotation.Labels{
		{ID: 1, Name: "tumour", Color: "#ff0000"}, {ID: 2, Name: `=Zyste "groß" \n`, Color: "#808080"}, {ID: 255, Name: strings.Repeat("long ", 20) + "name", Color: "#00ff7f"},
	}
	lib := openLibrary(t, copyOf())
	for _, label := range labels {
		check(t, lib.SetLabel(label))
	}
	for name, frames := range map[string]int{"a.png": 1, "a.bmp": 1, "benign/x (1).png": 1, "malignant/x (1).png": 1, "groß_tumor.png": 1, "cine.dcm": 5, "heart.nii.gz": 3, "beat.nii.gz": 6} {
		random := rand.New(rand.NewPCG(uint64(len(name)), uint64(name[len(name)-1])))
		for index := 0; index < frames; index += 1 + random.IntN(3) {
			draw(t, document(lib, name), index, randomLayers(random, []int{1, 2, 255}), annotation.ByHand)
		}
	}
	draw(t, document(lib, "empty.png"), 0, annotation.Layers{}, annotation.ByHand)
	draw(t, document(lib, "full.png"), 0, annotation.Layers{1: box(0, 0, testSize.X, testSize.Y)}, annotation.ByHand)
	draw(t, document(lib, "only.png"), 0, annotation.Layers{255: box(0, 0, 1, 1)}, annotation.ByHand)
	check(t, document(lib, "a.png").SetSetup(annotation.Setup{MMPerPixel: 0.0625}, 0))

	for _, format := range Formats() {
		if format == AttachedSEG { // which takes only DICOM
			continue
		}
		t.Run(format.String(), func(t *testing.T) {
			t.Parallel()
			fresh := openLibrary(t, copyOf())
			if result := importFrom(t, fresh, format, exportAll(t, lib, format)); result.Cases != len(lib.Study.Cases)-1 {
				t.Errorf("imported %v", result)
			}
			for _, c := range lib.Study.Cases {
				for index := range 6 {
					want := annotation.Layers{}
					for id, m := range must(document(lib, c.Name).Layers(index)) {
						label, _ := fresh.Labels().Named(labels.ByID(id).Name)
						if want[label.ID] = m; label.Color != labels.ByID(id).Color || label.ID != id && format != NNUNet {
							t.Errorf("label %d became %v", id, label)
						}
					}
					wantLayers(t, fresh, c.Name, index, want)
				}
			}
			if empty, none := document(fresh, "empty.png").Record(), document(fresh, "none.png").Record(); empty.Frames[0].Origin != annotation.Imported || len(none.Frames) > 0 {
				t.Error("an empty mask and no mask were not kept apart")
			}
			if mm := document(fresh, "a.png").Setup().MMPerPixel; mm != 0.0625 && format != YOLO {
				t.Errorf("the pixel size became %v", mm)
			}
		})
	}
}

func TestExportsOpenAsStudiesWithTheirLabels(t *testing.T) {
	lib, want := openLibrary(t, scans(t, "a.png")), annotation.Layers{1: box(1, 1, 5, 5), 2: box(9, 9, 10, 10)}
	draw(t, document(lib, "a.png"), 0, want, annotation.ByHand)
	for format, name := range map[Format]string{PNG: "a.png", NIfTI: "a.png", NRRD: "a.png", NNUNet: "imagesTr/a_0000.nii.gz", DICOMSEG: "a.dcm"} {
		dir := exportAll(t, lib, format)
		if name == "a.png" {
			writePNG(t, filepath.Join(dir, name), speckle(testSize))
		}
		wantLayers(t, openLibrary(t, dir), name, 0, want)
	}
}

func TestShapesSurviveTheirEncodings(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for round := range 200 {
		want := randomLayers(random, []int{1}).Union(testSize)
		fromRuns, fromPolygons, fromCentres := box(0, 0, 0, 0), box(0, 0, 0, 0), box(0, 0, 0, 0)
		for _, piece := range want.Pieces() {
			fromRuns.Union(must(fromColumnCounts(must(unpackCounts(packCounts(columnCounts(piece, testSize)))), testSize)))
			for _, corners := range outlines(piece, want) {
				fromPolygons.Union(must(labelmeShape{Label: "a", Points: corners}.fill(testSize)))
				fromCentres.Union(must(fillCOCOPolygons([]numbers{slices.Concat(corners...)}, testSize)))
			}
		}
		if !fromRuns.Equal(want) || !fromPolygons.Equal(want) || !fromCentres.Equal(want) {
			t.Fatalf("round %d: %d pixels became %d, %d and %d", round, want.Area(), fromRuns.Area(), fromPolygons.Area(), fromCentres.Area())
		}
	}
}

func TestMasksKeepSpacingAndPlace(t *testing.T) {
	root := scans(t, "table.png", "manual.png")
	writeText(t, filepath.Join(root, "cases.csv"), "file,mm_per_pixel\ntable.png,0.5\nmanual.png,0.5\n")
	writeCine(t, filepath.Join(root, "cine.dcm"), testSize, 2)
	writeVolume(t, filepath.Join(root, "beat.nii.gz"), tiltedGrid(2, 3), speckle(testSize))
	lib := openLibrary(t, root)
	for _, c := range lib.Study.Cases {
		draw(t, document(lib, c.Name), 0, annotation.Layers{1: box(1, 2, 3, 4)}, annotation.ByHand)
	}
	check(t, document(lib, "manual.png").SetSetup(annotation.Setup{MMPerPixel: 0.25}, 0))
	for format, ending := range map[Format]string{NIfTI: "_mask.nii.gz", NRRD: "_mask.nrrd"} {
		dir := exportAll(t, lib, format)
		for stem, want := range map[string]*scan.Grid{
			"table": scan.PlainGrid(testSize, 1).WithSpacing(0.5, 0.5), "manual": scan.PlainGrid(testSize, 1).WithSpacing(0.25, 0.25),
			"cine": scan.PlainGrid(testSize, 2).WithSpacing(0.2, 0.3), "beat": tiltedGrid(2, 3),
		} {
			file := must(scan.Open(filepath.Join(dir, stem+ending)))
			check(t, file.Close())
			off := r3.Norm(r3.Sub(file.Grid.Origin, want.Origin))
			for axis := range want.Steps {
				off = math.Max(off, r3.Norm(r3.Sub(file.Grid.Steps[axis], want.Steps[axis])))
			}
			if off > 1e-5 || !slices.Equal(file.Grid.Axes, want.Axes) {
				t.Errorf("%s%s lies on %v, want %v", stem, ending, file.Grid, want)
			}
		}
	}
}

func TestPNGIsAsBUSIHasIt(t *testing.T) {
	root := scans(t, "benign/a.png", "normal/b.png")
	writePNG(t, filepath.Join(root, "benign/a_mask.png"), box(1, 1, 5, 5).Gray())
	writePNG(t, filepath.Join(root, "benign/a_mask_1.png"), box(9, 9, 12, 12).Gray())
	writePNG(t, filepath.Join(root, "normal/b_mask.png"), box(0, 0, 0, 0).Gray())
	dir := exportAll(t, openLibrary(t, root), PNG)
	for name, want := range map[string]*image.Gray{"benign/a_mask.png": box(1, 1, 5, 5).Union(box(9, 9, 12, 12)).Gray(), "normal/b_mask.png": box(0, 0, 0, 0).Gray()} {
		if got := must(scan.ReadFrame(filepath.Join(dir, name), 0)).Image.(*image.Gray); !slices.Equal(got.Pix, want.Pix) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestExportLeavesTheStudyAsItCame(t *testing.T) {
	root := scans(t, "a.png", "b.png", "c.png")
	original := annotation.Layers{1: box(1, 1, 5, 5)}
	for _, name := range []string{"a_mask.png", "b_tumor.png", "masks/c.png"} {
		writePNG(t, filepath.Join(root, name), original[1].Gray())
	}
	link := filepath.Join(t.TempDir(), "link")
	if os.Symlink(root, link) != nil {
		link = root
	}
	lib := openLibrary(t, root)
	for _, c := range lib.Study.Cases {
		draw(t, document(lib, c.Name), 0, annotation.Layers{1: box(20, 20, 30, 30)}, annotation.ByHand)
	}
	for _, dir := range []string{root, link, filepath.Join(root, "gt"), filepath.Join(root, "masks")} {
		for _, format := range []Format{PNG, NIfTI, NRRD} {
			wantProblems(t, must(Export(t.Context(), lib, edit.Standard{}, format, dir, nil)), "another folder", "another folder", "another folder")
		}
	}
	for _, format := range []Format{Labelme, DICOMSEG} {
		wantProblems(t, must(Export(t.Context(), lib, edit.Standard{}, format, link, nil)), "another folder", "another folder", "another folder")
	}
	if !slices.EqualFunc(must(study.Open(root)).Cases, lib.Study.Cases, func(a, b study.Case) bool { return slices.Equal(a.MaskPaths, b.MaskPaths) }) {
		t.Error("the study has changed")
	}
	for _, c := range lib.Study.Cases {
		if !must(scan.ReadMask(c.MaskPaths[0])).Equal(original[1]) {
			t.Errorf("%s was written to", c.MaskPaths[0])
		}
	}
}

func TestBadCasesAreReportedAndTheRestTabled(t *testing.T) {
	root := scans(t, "=a.png", "damaged.png", "none.png", "small.png", "zero.png")
	writePNG(t, filepath.Join(root, "small_mask.png"), image.NewGray(image.Rect(0, 0, 9, 9)))
	writePNG(t, filepath.Join(root, "damaged_mask.png"), box(1, 1, 5, 5).Gray())
	writeText(t, filepath.Join(root, study.AnnotationFolder, "damaged.png", "tester.annotation.json"), "{")
	lib, dir := openLibrary(t, root), t.TempDir()
	d := document(lib, "=a.png")
	draw(t, d, 0, annotation.Layers{1: box(0, 0, 4, 5)}, annotation.ModelLabelled)
	check(t, d.SetSetup(annotation.Setup{MMPerPixel: 0.5}, 0))
	check(t, d.SetReview(func(r *annotation.Review) { r.Verdict, r.Note = "faithful", "@SUM(1,2)\n\"x\"" }))
	check(t, document(lib, "zero.png").SetReview(func(r *annotation.Review) { r.State = annotation.Done }))

	wantProblems(t, must(Export(t.Context(), lib, edit.Standard{Unaccepted: true}, PNG, dir, nil)), "is damaged", "is 9×9 but its scan is 67×45")
	var got []string
	for _, row := range must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(filepath.Join(dir, tableName)))))).ReadAll())[1:] {
		if row[len(row)-1] != row[0] {
			t.Errorf("the case is not the name in %q", row)
		}
		got = append(got, strings.TrimRight(strings.Join(row[:len(row)-1], ";"), ";"))
	}
	want := []string{
		"'=a.png;;to do;faithful;'@SUM(1,2)\n\"x\";model-labelled;0;lesion;20;5;0.5;0.5",
		"damaged.png;;;;;not exported", "none.png;;to do;;;no mask", "small.png;;;;;not exported", "zero.png;;done;;;hand;0;;0",
	}
	if files := must(filepath.Glob(filepath.Join(dir, "*.png"))); !slices.Equal(got, want) || len(files) != 2 {
		t.Errorf("the table is %q and the masks are %q", got, files)
	}
}

func TestPicturesHoldOnlyTheScanArea(t *testing.T) {
	lib := openLibrary(t, scans(t, "a.png"))
	area := image.Rect(10, 5, 60, 40)
	check(t, document(lib, "a.png").SetSetup(annotation.Setup{}.WithArea(area), 0))
	draw(t, document(lib, "a.png"), 0, annotation.Layers{1: box(20, 20, 30, 30)}, annotation.ByHand)
	for format, name := range map[Format]string{COCO: "images/a.png", Labelme: "a.png", NNUNet: "imagesTr/a_0000.nii.gz", DICOMSEG: "a.dcm"} {
		got, original := must(scan.ReadFrame(filepath.Join(exportAll(t, lib, format), name), 0)).Gray(frame.Luma), speckle(testSize)
		if got.Rect != original.Rect || got.GrayAt(9, 20).Y != 0 || got.GrayAt(30, 4).Y != 0 || got.GrayAt(30, 20) != original.GrayAt(30, 20) {
			t.Errorf("%s: the picture is not the scan area in its place", format)
		}
	}
}

func TestNNUNetKeepsTestsAndGroupsApart(t *testing.T) {
	root, table := t.TempDir(), "file,split,group\n"
	for i, name := range strings.Split("abcdefghijklmn", "") {
		writePNG(t, filepath.Join(root, name+".png"), speckle(testSize))
		writePNG(t, filepath.Join(root, name+"_mask.png"), annotation.Layers{3: box(1, 1, 5, 5), 7: box(8, 8, 9, 9)}.Map(testSize))
		table += name + ".png," + []string{"train", "test"}[i/12] + ",p" + string(rune('a'+i/2)) + "\n"
	}
	writeText(t, filepath.Join(root, "cases.csv"), table)
	lib := openLibrary(t, root)
	dir := exportAll(t, lib, NNUNet)
	var dataset struct {
		Labels      map[string]int
		NumTraining int
	}
	var folds []fold
	check(t, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, nnUNetDataset))), &dataset))
	check(t, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, nnUNetSplits))), &folds))
	if tests := must(os.ReadDir(filepath.Join(dir, "imagesTs"))); len(tests) != 2 || dataset.NumTraining != 12 || dataset.Labels["label 7"] != 2 || len(folds) != 5 {
		t.Fatalf("%d test cases, %+v, %v", len(tests), dataset, folds)
	}
	var validated []string
	for _, f := range folds {
		validated = append(validated, f.Val...)
		for _, name := range f.Val {
			if partner := string('a' + ((name[0] - 'a') ^ 1)); slices.Contains(f.Train, name) || slices.Contains(f.Train, partner) {
				t.Errorf("%s's group is on both sides of %v", name, f)
			}
		}
	}
	if slices.Sort(validated); strings.Join(validated, "") != "abcdefghijkl" {
		t.Errorf("the folds validate %q", validated)
	}
	writeText(t, filepath.Join(dir, "labelsTr", "m.nii.gz"), "left from before m was a test case")
	if _, err := Export(t.Context(), lib, edit.Standard{}, NNUNet, dir, nil); err == nil || !strings.Contains(err.Error(), "m.nii.gz") {
		t.Errorf("a stray training file gave %v", err)
	}
}

func TestExportUnderAnotherNameSaysWhoseEditsItLacks(t *testing.T) {
	lib := openLibrary(t, scans(t, "a.png"))
	draw(t, document(lib, "a.png"), 0, annotation.Layers{1: box(1, 1, 5, 5)}, annotation.ByHand)
	check(t, lib.Flush())
	result := must(Export(t.Context(), edit.NewReader(lib.Study, must(lib.Store.As("testr"))), edit.Standard{}, PNG, t.TempDir(), nil))
	if !strings.Contains(strings.Join(result.Notices, ""), `["tester"]`) {
		t.Errorf("the notices are %q", result.Notices)
	}
}

func TestCancelledExportSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Export(ctx, openLibrary(t, scans(t, "a.png")), edit.Standard{}, COCO, t.TempDir(), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
