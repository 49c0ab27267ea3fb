package edit

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
)

var testSize = image.Pt(90, 60)

func testLibrary(tb testing.TB, folder, annotator string, report func(annotation.SaveStatus)) *Library {
	tb.Helper()
	store, err := annotation.NewStore(annotator, filepath.Join(folder, "spare"))
	if err != nil {
		tb.Fatal(err)
	}
	s := &study.Study{Root: folder}
	for _, name := range []string{"a.png", "b.png", "c.png"} {
		s.Cases = append(s.Cases, study.Case{Name: name, Path: filepath.Join(folder, name)})
	}
	library := NewLibrary(s, store, report)
	tb.Cleanup(func() { _ = library.Close() })
	return library
}

// scribble changes one label of one frame at random.
func scribble(record *annotation.Record, random *rand.Rand) (annotation.Layers, annotation.Event) {
	event := annotation.Event{Tool: "brush", Frame: random.IntN(3), Label: 1 + random.IntN(2)}
	layers := record.Frames[event.Frame].Layers
	m := layers.Of(event.Label, testSize).Clone()
	from := image.Pt(random.IntN(testSize.X), random.IntN(testSize.Y))
	m.Stroke(mask.Centre(from), r2.Vec{X: 90 * random.Float64(), Y: 60 * random.Float64()}, 3, !m.At(from.X, from.Y))
	return layers.With(event.Label, m), event
}

func sameMasks(a, b *annotation.Record) bool {
	for index, f := range a.Frames {
		if other := b.Frames[index]; other.Origin != f.Origin || !other.Layers.Equal(f.Layers) {
			return false
		}
	}
	return len(a.Frames) == len(b.Frames)
}

func TestSixHundredStepsUndoAndRedoAcrossFramesAndCases(t *testing.T) {
	library, random := testLibrary(t, t.TempDir(), "me", nil), rand.New(rand.NewPCG(1, 2))
	open := func(i int) *Document { return library.Open(library.Study.Cases[i], testSize) }
	states := []*annotation.Record{open(0).Record()}
	for range 600 {
		layers, event := scribble(open(0).Record(), random)
		if err := open(0).SetLayers(layers, annotation.ByHand, event); err != nil {
			t.Fatal(err)
		}
		states = append(states, open(0).Record())
	}
	open(1)
	runtime.GC()
	for step := 599; step >= 0; step-- {
		if _, err := open(0).Undo(); err != nil || !sameMasks(open(0).Record(), states[step]) {
			t.Fatalf("undoing to step %d: %v", step, err)
		}
	}
	if _, err := open(0).Undo(); !errors.Is(err, ErrNoStep) {
		t.Errorf("past the start: %v", err)
	}
	for step := 1; step <= 600; step++ {
		if _, err := open(0).Redo(); err != nil || !sameMasks(open(0).Record(), states[step]) {
			t.Fatalf("redoing step %d: %v", step, err)
		}
	}
}

func boxLayers(left, right int) annotation.Layers {
	m := mask.New(testSize.X, testSize.Y)
	m.Rectangle(image.Rect(left, 0, right, 10), true)
	return annotation.Layers{1: m}
}

func TestAutomaticMasksNeverReplaceHandEdits(t *testing.T) {
	library := testLibrary(t, t.TempDir(), "me", nil)
	doc := library.Open(library.Study.Cases[0], testSize)
	if err := doc.SetLayers(boxLayers(0, 5), annotation.ByHand, annotation.Event{Frame: 1}); err != nil {
		t.Fatal(err)
	}
	for i, origin := range []annotation.Origin{annotation.ModelLabelled, annotation.Carried, annotation.Consensus} {
		count, err := doc.SetFrames(map[int]annotation.Layers{0: boxLayers(i, 20), 1: boxLayers(i, 20)}, origin, annotation.Event{})
		if frames := doc.Record().Frames; err != nil || count != 1 || !frames[1].Layers.Equal(boxLayers(0, 5)) || frames[0].Origin != origin {
			t.Errorf("%s changed %d frames: %v", origin, count, err)
		}
	}
}

func TestASecondWindowCannotEdit(t *testing.T) {
	folder := t.TempDir()
	testLibrary(t, folder, "me", nil)
	second := testLibrary(t, folder, "me", nil)
	doc := second.Open(second.Study.Cases[0], testSize)
	if err := doc.SetLayers(boxLayers(0, 5), annotation.ByHand, annotation.Event{}); err == nil || len(doc.Record().Frames) > 0 {
		t.Errorf("error = %v", err)
	}
}

func TestAgreementAndConsensus(t *testing.T) {
	folder := t.TempDir()
	var library *Library
	for name, layers := range map[string]annotation.Layers{"a": boxLayers(0, 10), "b": boxLayers(5, 15), "c": boxLayers(8, 30), "unreviewed": boxLayers(50, 60)} {
		origin := annotation.ByHand
		if name == "unreviewed" {
			origin = annotation.ModelLabelled
		}
		library = testLibrary(t, folder, name, nil)
		if err := library.Visit(library.Study.Cases[0], testSize, func(d *Document) error { return d.SetLayers(layers, origin, annotation.Event{}) }); err != nil {
			t.Fatal(err)
		}
	}
	panel, err := library.Panel(library.Study.Cases[0], testSize)
	if err != nil {
		t.Fatal(err)
	}
	opinions, err := panel.Opinions(library.Study.Cases[0], 0)
	if agreements := opinions.Agreements(testSize); err != nil || len(agreements) != 3 || agreements[0] != (Agreement{"a", "b", 0.5}) {
		t.Fatalf("agreements %v: %v", agreements, err)
	}
	if consensus := opinions.Consensus(testSize); !consensus.Equal(boxLayers(5, 15)) {
		t.Errorf("the consensus covers %v", consensus[1].Bounds())
	}
}

func TestOnlyTheCasesEditedLastStayInMemory(t *testing.T) {
	folder := t.TempDir()
	library, random := testLibrary(t, folder, "ann", nil), rand.New(rand.NewPCG(5, 5))
	open := func(i int) *Document {
		name := fmt.Sprint(i, ".png")
		return library.Open(study.Case{Name: name, Path: filepath.Join(folder, name)}, testSize)
	}
	var records []*annotation.Record
	for i := range MaxUndoCases + 1 {
		d := open(i)
		layers, event := scribble(d.Record(), random)
		if err := d.SetLayers(layers, annotation.ByHand, event); err != nil {
			t.Fatal(err)
		}
		records = append(records, d.Record())
	}
	if runtime.GC(); !sameMasks(records[0], open(0).Record()) {
		t.Error("an edit was lost before it was written")
	}
	if err := library.Flush(); err != nil {
		t.Fatal(err)
	}
	runtime.GC()
	if _, err := open(0).Undo(); !errors.Is(err, ErrNoStep) || !sameMasks(records[0], open(0).Record()) {
		t.Errorf("the oldest case is still held, or lost its mask: %v", err)
	}
	if _, err := open(1).Undo(); err != nil {
		t.Error(err)
	}
}
