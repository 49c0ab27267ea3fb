package annotation

import (
	"errors"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"sonolens/app/study"
	"sonolens/segmenter/mask"
)

var size = image.Pt(70, 40)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func randomLayers(random *rand.Rand) Layers {
	layers := Layers{}
	for _, id := range []int{1, 2, 200}[:1+random.IntN(3)] {
		layers = layers.With(id, mask.FromFunc(size.X, size.Y, func(int, int) bool { return random.IntN(3) == 0 }))
	}
	return layers
}

// saveRandom loads a case's record and saves it with a new mask on one frame.
func saveRandom(t *testing.T, store *Store, c study.Case, seed uint64) (Layers, Receipt) {
	t.Helper()
	record, _ := store.Load(c, size)
	layers := randomLayers(rand.New(rand.NewPCG(seed, 0)))
	record.Frames[0] = Frame{Layers: layers, Origin: ByHand}
	receipt, err := store.Save(c, record)
	check(t, err)
	return layers, receipt
}

func expectMask(t *testing.T, store *Store, c study.Case, want Layers) {
	t.Helper()
	if record, err := store.Load(c, size); err != nil || !record.Frames[0].Layers.Equal(want) {
		t.Errorf("%s has another mask, or %v", c.Path, err)
	}
}

func newCase(t *testing.T) (*Store, study.Case) {
	return must(NewStore("Zoë", t.TempDir())), study.Case{Path: filepath.Join(t.TempDir(), "study", "a.png")}
}

func TestRecordsComeBackWholeAndLeaveNoOldMasks(t *testing.T) {
	store, c := newCase(t)
	random := rand.New(rand.NewPCG(1, 1))
	record := must(store.Load(c, size))
	for range 15 {
		record.Frames[random.IntN(4)] = Frame{Layers: randomLayers(random), Origin: Carried}
		delete(record.Frames, random.IntN(6))
		record.Review = Review{Flagged, "missed lesion", "=1+1\n<b>“é”"}
		record.Log(Event{Tool: "brush"})
		receipt := must(store.Save(c, record))

		loaded := must(must(store.As("Zoë")).Load(c, size))
		if loaded.Review != record.Review || len(loaded.Frames) != len(record.Frames) || loaded.History[0].Count != record.History[0].Count {
			t.Fatalf("loaded %+v", loaded)
		}
		for index, f := range record.Frames {
			if !loaded.Frames[index].Layers.Equal(f.Layers) || loaded.Frames[index].Origin != Carried {
				t.Fatalf("frame %d differs", index)
			}
		}
		if files := must(os.ReadDir(filepath.Dir(receipt.Path))); len(files) != len(record.Frames)+1 || receipt.Notice != "" {
			t.Fatalf("%d frames are in %v; notice %q", len(record.Frames), files, receipt.Notice)
		}
	}
}

func TestAnnotationsMoveWithTheFolderAndTellStemsApart(t *testing.T) {
	store, png := newCase(t)
	folder := filepath.Dir(png.Path)
	first, _ := saveRandom(t, store, png, 1)
	second, _ := saveRandom(t, store, study.Case{Path: filepath.Join(folder, "a.jpg")}, 2)
	check(t, store.SaveBookmark(folder, "a.jpg"))
	moved := folder + " renamed"
	check(t, os.Rename(folder, moved))
	elsewhere := must(NewStore("Zoë", t.TempDir()))
	expectMask(t, elsewhere, study.Case{Path: filepath.Join(moved, "a.png")}, first)
	expectMask(t, elsewhere, study.Case{Path: filepath.Join(moved, "a.jpg")}, second)
	if name := elsewhere.LoadBookmark(moved); name != "a.jpg" {
		t.Errorf("bookmark = %q", name)
	}
}

func TestAnUnwritableFolderSavesToTheSpare(t *testing.T) {
	store, c := newCase(t)
	// A file in the folder's way stops root too, which permissions do not.
	obstacle := filepath.Join(filepath.Dir(c.Path), study.AnnotationFolder)
	check(t, os.MkdirAll(filepath.Dir(obstacle), 0o777))
	check(t, os.WriteFile(obstacle, nil, 0o666))
	layers, receipt := saveRandom(t, store, c, 1)
	if !strings.Contains(receipt.Notice, "Saving in "+store.spare) {
		t.Errorf("notice = %q", receipt.Notice)
	}
	expectMask(t, store, c, layers)

	check(t, os.Remove(obstacle))
	layers, receipt = saveRandom(t, store, c, 2)
	if !strings.HasPrefix(receipt.Path, obstacle) || receipt.Notice != "" {
		t.Errorf("once it could be written: %+v", receipt)
	}
	expectMask(t, store, c, layers)
}

func TestADamagedRecordGivesUpItsMasksAndIsKept(t *testing.T) {
	store, c := newCase(t)
	layers, receipt := saveRandom(t, store, c, 1)
	whole := must(os.ReadFile(receipt.Path))
	check(t, os.WriteFile(receipt.Path, whole[:len(whole)/2], 0o666))
	if record, err := store.Load(c, size); !errors.Is(err, ErrDamaged) || !record.Frames[0].Layers.Equal(layers) {
		t.Fatalf("the mask was not recovered: %v", err)
	}
	later, receipt := saveRandom(t, store, c, 2)
	kept := must(filepath.Glob(receipt.Path + ".kept-*"))
	if len(kept) != 1 || len(must(os.ReadFile(kept[0]))) != len(whole)/2 || !strings.Contains(receipt.Notice, kept[0]) {
		t.Errorf("kept %q with notice %q", kept, receipt.Notice)
	}
	expectMask(t, store, c, later)
}

func TestADamagedMaskIsNamed(t *testing.T) {
	store, c := newCase(t)
	_, receipt := saveRandom(t, store, c, 1)
	picture := must(filepath.Glob(filepath.Join(filepath.Dir(receipt.Path), "*.png")))[0]
	check(t, os.Truncate(picture, 60))
	if _, err := store.Load(c, size); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), picture) {
		t.Errorf("error = %v", err)
	}
}

func TestANewerFileIsNeverTouched(t *testing.T) {
	store, c := newCase(t)
	_, receipt := saveRandom(t, store, c, 1)
	const newer = `{"format_version": 2, "frames": "in a new way"}`
	check(t, os.WriteFile(receipt.Path, []byte(newer), 0o666))
	record, loadErr := store.Load(c, size)
	_, saveErr := store.Save(c, record)
	if !errors.Is(loadErr, ErrNewer) || !errors.Is(saveErr, ErrNewer) || string(must(os.ReadFile(receipt.Path))) != newer {
		t.Errorf("load: %v; save: %v", loadErr, saveErr)
	}
}

func TestAChangeFromAnotherMachineIsKept(t *testing.T) {
	here, c := newCase(t)
	saveRandom(t, here, c, 1)
	stale := must(here.Load(c, size))
	theirs, _ := saveRandom(t, must(NewStore("Zoë", t.TempDir())), c, 2)
	receipt := must(here.Save(c, stale))
	saveRandom(t, here, c, 3)

	kept := must(filepath.Glob(receipt.Path + ".kept-*"))
	if len(kept) != 1 || receipt.Notice == "" {
		t.Fatalf("kept %q with notice %q", kept, receipt.Notice)
	}
	check(t, os.Rename(kept[0], receipt.Path))
	expectMask(t, here, c, theirs)
}

func TestOneWindowAtATimeForEachAnnotator(t *testing.T) {
	store, c := newCase(t)
	release := must(store.Lock(c.Path))
	if _, err := must(store.As("Zoë")).Lock(c.Path); err == nil {
		t.Error("a second window got the lock")
	}
	must(must(store.As("second reader")).Lock(c.Path))()
	release()
	must(store.Lock(c.Path))()
}

func TestSaverKeepsWhatAFullDiskRefuses(t *testing.T) {
	var full atomic.Bool
	var written atomic.Int32
	full.Store(true)
	saver := NewSaver(func(SaveStatus) {})
	for version := range int32(3) {
		saver.Queue("case", func() (Receipt, error) {
			if full.Load() {
				return Receipt{}, errors.New("no space left on device")
			}
			written.Add(version)
			return Receipt{}, nil
		})
	}
	if err := saver.Flush(); err == nil || saver.Unsaved() != 1 {
		t.Errorf("error %v with %d unsaved", err, saver.Unsaved())
	}
	full.Store(false)
	if err := saver.Close(); err != nil || saver.Unsaved() != 0 || written.Load() != 2 {
		t.Errorf("error %v; versions written add up to %d", err, written.Load())
	}
}

// The files under testdata were written by format version 1, and must open in every later release.
func TestFormatVersion1Opens(t *testing.T) {
	root := must(filepath.Abs(filepath.Join("testdata", "version1")))
	store, c := must(NewStore("reader", "")), study.Case{Path: filepath.Join(root, "scan.png")}
	record, setup, labels := must(store.Load(c, image.Pt(64, 64))), must(store.LoadSetup(c)), must(store.LoadLabels(&study.Study{Root: root}))
	area, _ := setup.ChosenArea()
	if record.Review != (Review{Done, "faithful", "clear margin"}) || len(record.Frames[0].Layers) != 2 || record.History[0].Tool != "add a file" ||
		area != image.Rect(2, 3, 62, 63) || setup.MMPerPixel != 0.5 || setup.FillMask(record.Size()).Area() != 6 || labels.ByID(2).Name != "node" {
		t.Errorf("read %+v\n%+v\n%+v", record, setup, labels)
	}
}
