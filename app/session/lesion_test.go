package session

import (
	"image"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
)

// prelabelled is a study without masks whose first case has a model's.
func prelabelled(t *testing.T) (d *driver, truth *mask.Mask, seed image.Point) {
	folder := apptest.Study(t)
	_, truth, seed = apptest.First(t, folder)
	apptest.DropMasks(t, folder)
	d = drive(t, folder)
	d.setMask(truth, annotation.ModelLabelled)
	return d, truth, seed
}

// finishAndRead presses F, and returns the first case as the disk has it.
func (d *driver) finishAndRead() *annotation.Record {
	d.Conclude(annotation.Done)
	d.settle()
	apptest.Check(d.tb, d.Flush())
	stored, err := d.loader.library.Store.Load(d.Study().Cases[0], apptest.Size)
	apptest.Check(d.tb, err)
	return stored
}

func TestAnErasedStripeStaysErased(t *testing.T) {
	d, _, seed := prelabelled(t)
	d.drag(seed)
	d.settle()
	d.SetTool(EraserTool)
	d.SetBrushRadius(2)
	d.drag(image.Pt(seed.X+12, 0), image.Pt(seed.X+12, apptest.Size.Y))
	d.SetTool(ClickTool)
	d.drag(seed.Sub(image.Pt(10, 0)))
	d.settle()
	shown := d.onScreen()
	if saved := d.finishAndRead().Frames[0]; !saved.Layers.Equal(shown) || shown[1].At(seed.X+12, seed.Y) || len(saved.Lesions) != 1 {
		t.Errorf("%d pixels were shown, and %d saved in %d lesions", shown[1].Area(), saved.Layers[1].Area(), len(saved.Lesions))
	}
}

func TestRightClicksTakeAwayTheWrongPartsOfAPrelabelAndNothingElse(t *testing.T) {
	d, truth, seed := prelabelled(t)
	lobe, blob, wrong := image.Pt(seed.X, truth.Bounds().Max.Y+16), image.Pt(20, 180), truth.Clone()
	wrong.Stroke(mask.Centre(seed), mask.Centre(lobe), 12, true)
	wrong.Disk(mask.Centre(blob), 9, true)
	d.setMask(wrong, annotation.ModelLabelled)
	d.Apply(edit.Smooth)
	smoothed := d.Mask()
	for _, at := range []image.Point{lobe, blob} {
		d.dragWith(true, at)
		if d.settle(); d.Mask().At(at.X, at.Y) {
			t.Errorf("%v is still in the mask: %s", at, d.Message())
		}
	}
	top, shown := image.Rect(0, 0, apptest.Size.X, seed.Y), d.onScreen()
	if d.LesionCount() != 1 || !d.Mask().Crop(top).Equal(smoothed.Crop(top)) || apptest.Dice(t, truth, d.Mask()) < 0.9 {
		t.Errorf("%d lesions are left, with Dice %.2f, or the far side moved", d.LesionCount(), apptest.Dice(t, truth, d.Mask()))
	}
	if !d.finishAndRead().Frames[0].Layers.Equal(shown) {
		t.Error("another mask was saved than was shown")
	}
}

func TestFinishingAcceptsNothingUnseenAndCanBeUndone(t *testing.T) {
	d, truth, seed := prelabelled(t)
	d.drag(seed)
	if d.Conclude(annotation.Done); d.Index() != 0 {
		t.Fatal("it finished before the outline appeared")
	}
	d.Cancel()
	d.HideLesion(1, true)
	if d.Conclude(annotation.Done); d.Index() != 0 || d.Lesion(0).Hidden {
		t.Fatal("it finished with a lesion hidden")
	}
	if stored := d.finishAndRead(); stored.State != annotation.Done || !stored.Frames[0].Layers[1].Equal(truth) {
		t.Fatalf("the case is %s", stored.State)
	}
	d.GiveVerdict("faithful")
	d.settle()
	d.SetTool(BrushTool)
	d.drag(seed)
	if d.CountIn(annotation.Done) != 2 || d.loader.library.Open(d.Study().Cases[1], apptest.Size).Record().State != annotation.ToDo {
		t.Error("a verdict did not finish its case, or accepted its mask")
	}
	for _, want := range []int{2, 1, 0} {
		d.Undo()
		if d.settle(); d.Index() != want || d.CountIn(annotation.Done) != want {
			t.Fatalf("undoing led to case %d with %d done, not %d", d.Index(), d.CountIn(annotation.Done), want)
		}
	}
}

func TestTheListRelabelsLocksAndDeletesWholeLesions(t *testing.T) {
	d, truth, seed := prelabelled(t)
	d.SetLabel(annotation.Label{ID: 2, Name: "cyst", Color: "#112233"})
	if d.Relabel(1, 2); len(d.layers()) != 1 || !d.layers()[2].Equal(truth) {
		t.Fatal("relabelling left pixels behind")
	}
	d.ChooseLabel(1)
	d.drag(seed)
	if d.settle(); d.LesionCount() != 1 || d.Lesion(0).Label.ID != 1 {
		t.Fatalf("outlining it under another label left %d lesions", d.LesionCount())
	}
	number, before := d.Lesion(0).Number, d.Mask()
	d.LockLesion(number, true)
	d.SetTool(EraserTool)
	d.drag(seed)
	d.Apply(edit.Grow)
	if d.DeleteLesion(number); !d.Mask().Equal(before) {
		t.Error("a locked lesion changed")
	}
	d.LockLesion(number, false)
	if d.DeleteLesion(number); !d.Mask().Empty() {
		t.Error("it was not deleted")
	}
}

func TestAPolygonsCornersMoveAfterItIsClosed(t *testing.T) {
	d, _, _ := prelabelled(t)
	d.Apply(edit.Clear)
	d.SetTool(PolygonTool)
	for _, corner := range []image.Point{{20, 20}, {60, 20}, {60, 60}, {20, 60}} {
		d.drag(corner)
	}
	d.Accept()
	d.drag(image.Pt(60, 60), image.Pt(100, 60))
	d.drag(image.Pt(20, 40), image.Pt(10, 40)) // a new corner
	d.dragWith(true, image.Pt(60, 20))
	if area := d.Mask().Area(); d.LesionCount() != 1 || math.Abs(float64(area)-1800) > 60 {
		t.Errorf("%d lesions of %d pixels", d.LesionCount(), area)
	}
}

func TestACellOfTheGridGivesItsContourAndItsDice(t *testing.T) {
	folder := apptest.Study(t)
	_, _, seed := apptest.First(t, folder)
	d := drive(t, folder)
	d.SetTool(ContourTool)
	d.tune(func(c *Contour) { c.ShowGrid = true })
	d.drag(seed)
	d.settle()
	grid, areas := d.Grid(), map[int]bool{}
	for _, cell := range grid.Cells {
		d.UseCell(cell)
		d.settle()
		if scores, _ := d.Scores(); !d.Mask().Equal(cell.mask) || scores.Dice != cell.Dice || d.Grid() != grid {
			t.Fatalf("alpha %v and sigma %v promise Dice %.3f and give %.3f", cell.Alpha, cell.Sigma, cell.Dice, scores.Dice)
		}
		areas[d.Mask().Area()] = true
	}
	if len(areas) < len(grid.Cells)/2 {
		t.Errorf("the cells have only %d different areas", len(areas))
	}
}

func TestEllipsesAnglesArrowsAndText(t *testing.T) {
	path := filepath.Join(apptest.Study(t), "cine.dcm")
	apptest.Cine(t, path, 2)
	d := drive(t, path)
	d.SetTool(EllipseTool)
	d.drag(image.Pt(50, 50), image.Pt(150, 50))
	d.drag(image.Pt(100, 75))
	d.SetTool(AngleTool)
	d.drag(image.Pt(200, 100), image.Pt(200, 150))
	d.drag(image.Pt(150, 150))
	for tool, at := range map[*Tool]image.Point{ArrowTool: {20, 150}, TextTool: {20, 100}} {
		d.SetTool(tool)
		d.drag(at, at.Add(image.Pt(20, 20)))
		d.TypeCaption(" cyst ")
		d.Accept()
	}
	d.SetTool(TextTool)
	d.drag(image.Pt(220, 20)) // and no text
	d.Accept()
	calipers := d.shown.doc.Record().Calipers
	if got := strings.Join(d.Measurements(), "; "); got != "20.0 × 10.0 mm, 157.1 mm², perimeter 48.4 mm; 90.0°" || len(calipers) != 4 || calipers[2].Text+calipers[3].Text != "cystcyst" {
		t.Errorf("%s, of %+v", got, calipers)
	}
}

func TestAnotherReadersOutlineIsShownOnRequestAndCanBeTaken(t *testing.T) {
	d, truth, _ := prelabelled(t)
	d.Apply(edit.Grow)
	theirs := d.Mask()
	d.SetAnnotator("second")
	d.settle()
	d.setMask(truth, annotation.ByHand)
	before := len(d.Overlay().Shapes)
	d.ShowReaders(true)
	readers := d.Readers()
	if shapes := d.Overlay().Shapes; len(readers) != 1 || readers[0].Dice != apptest.Dice(t, truth, theirs) || len(shapes) != before+1 || !shapes[before].Mask.Equal(theirs) {
		t.Fatalf("readers = %+v", readers)
	}
	d.SetLook(pipeline.Look{Style: pipeline.Hidden})
	if d.UseReader(readers[0].Name); !d.Mask().Equal(theirs) || d.Look().Style == pipeline.Hidden {
		t.Error("their mask was not taken, or not shown")
	}
}
