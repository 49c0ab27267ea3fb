package annotation

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"testing"

	"sonolens/app"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
)

func TestWhatWasDrawnOnASequenceAsStoredIsTurnedWithItOnce(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	path := filepath.Join(t.TempDir(), "a.mha")
	header := fmt.Sprintf("ObjectType = Image\nNDims = 3\nDimSize = %d %d 1\nElementType = MET_UCHAR\nUltrasoundImageOrientation = MN\nElementDataFile = LOCAL\n", size.X, size.Y)
	check(t, os.WriteFile(path, append([]byte(header), make([]byte, size.X*size.Y)...), 0o600))
	c, store := must(study.Open(path)).Cases[0], must(OpenStore("ann"))
	top, bottom := image.Rect(5, 2, 20, 10), image.Rect(5, 30, 20, 38)
	drawn := mask.New(size.X, size.Y)
	drawn.Rectangle(top, true)
	record := must(store.Load(c, size))
	record.Frames[0], record.Calipers = Frame{Layers: Layers{1: drawn}, Origin: ByHand}, []Caliper{{From: Point{5, 2}, To: Point{9, 9}}}
	for _, receipt := range []Receipt{must(store.Save(c, record)), must(store.SaveSetup(c, Setup{}.WithArea(top).WithFill(drawn)))} {
		asReleased := bytes.Replace(must(os.ReadFile(receipt.Path)), []byte(`"upright": true,`), nil, 1)
		check(t, os.WriteFile(receipt.Path, asReleased, 0o600))
	}
	for range 2 {
		record, setup := must(store.Load(c, size)), must(store.LoadSetup(c))
		area, _ := setup.ChosenArea()
		if got := record.Frames[0].Layers[1].Bounds(); got != bottom || area != bottom || setup.FillMask(size).Bounds() != bottom || record.Calipers[0].From != (Point{5, 37}) {
			t.Fatalf("the mask lies in %v and the area is %v, with calipers %v", got, area, record.Calipers)
		}
		must(store.Save(c, record))
		must(store.SaveSetup(c, setup))
	}
}
