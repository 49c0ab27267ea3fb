package cli

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/image/font/gofont/goregular"

	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// sharpest is the greatest step in brightness from one pixel of a box to the next across it.
func sharpest(f *frame.Frame, box image.Rectangle) (most int) {
	gray := f.Gray(frame.Luma)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			step := int(gray.GrayAt(x+1, y).Y) - int(gray.GrayAt(x, y).Y)
			most = max(most, step, -step)
		}
	}
	return most
}

func TestLargeSidewaysGreyAndEnlargedNamesAreRemoved(t *testing.T) {
	inCase(t, "lettering")
	apptest.WritePNG(t, "study/enlarged.png", sure(scan.ReadFrame("study/grey.png", 0)).Resize(image.Pt(1200, 960)).Image)
	for name, text := range map[string]image.Rectangle{
		"grey": image.Rect(9, 53, 227, 65), "large": image.Rect(9, 58, 258, 97), "sideways": image.Rect(54, 174, 66, 391), "enlarged": image.Rect(27, 159, 681, 195),
	} {
		source := sure(pipeline.OpenSource(sure(study.Open("study/" + name + ".png")).Cases[0]))
		in := sure(source.Input(0, annotation.Setup{}.ForSharing()))
		if before, after := sharpest(in.Frame, text), sharpest(in.Prepared, text); 3*after > before {
			t.Errorf("%s: its strokes step by %d, and still by %d", name, before, after)
		}
		sure(0, source.Close())
	}
}

func TestShortWordsAreRemovedFromExports(t *testing.T) {
	inCase(t, "text-short-words")
	runLine(t, "export study --format coco -o out")
	for _, name := range []string{"a", "b", "c"} {
		for pixel := range slices.Chunk(sure(scan.ReadFrame("out/images/"+name+".png", 0)).RGBA().Pix, 4) {
			if int(pixel[0])-int(pixel[2]) > 40 {
				t.Fatalf("%s still has yellow ink: %v", name, pixel)
			}
		}
	}
}

func TestHarshSpeckleIsNoLettering(t *testing.T) {
	inCase(t, "text-fill-erases-speckle")
	runLine(t, "export study --format coco -o out")
	if !slices.Equal(sure(scan.ReadFrame("out/images/a.png", 0)).RGBA().Pix, sure(scan.ReadFrame("study/a.png", 0)).RGBA().Pix) {
		t.Error("the picture has changed")
	}
}

func TestTrainLetteringResumes(t *testing.T) {
	inCase(t, "void-255")
	sure(0, os.WriteFile(filepath.Join("grey", "go.ttf"), goregular.TTF, 0o666))
	const line = "train lettering study --fonts grey -o run --steps 2 --device cpu"
	if first, again := runLine(t, line), runLine(t, line); first["resumed_at"] != 0.0 || again["resumed_at"] != 2.0 || sure(os.Stat("run/lettering.onnx")).Size() > 1<<20 {
		t.Errorf("the runs gave %v and %v", first, again)
	}
	mustFail(t, "holds no TrueType", "train", "lettering", "study", "--fonts", "palette", "-o", "other")
}
