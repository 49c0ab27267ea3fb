package session

import (
	"image"
	"path/filepath"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/models"
	"sonolens/inference/onnxtest"
)

func TestEachClickTakesTheLabelOfTheSegmentersFind(t *testing.T) {
	folder, scan := t.TempDir(), image.NewGray(image.Rect(0, 0, 192, 128))
	dark, bright := image.Rect(40, 40, 90, 90), image.Rect(90, 40, 130, 90)
	for i := range scan.Pix {
		switch at := image.Pt(i%192, i/192); {
		case at.In(dark):
			scan.Pix[i] = 30
		case at.In(bright):
			scan.Pix[i] = 220
		default:
			scan.Pix[i] = uint8(120 + i%7)
		}
	}
	apptest.WritePNG(t, filepath.Join(folder, "a.png"), scan)
	d := drive(t, folder)
	job := models.Addition{Model: onnxtest.New(1, 1, onnxtest.Free, onnxtest.Free).Tones().Save(t), Stated: map[string]string{"labels": "dark,bright"}}
	d.AddModel(job, d.SetAssistant, func(err error) { t.Fatal(err) })
	if d.settle(); d.prepared != (preparation{d.shown.key, d.assistant}) {
		t.Fatalf("the scan was not read ahead: %s", d.Notice())
	}
	for _, click := range []image.Point{{100, 60}, {80, 80}} {
		d.drag(click)
		d.settle()
	}
	layers, labels := d.layers(), d.Labels()
	if len(layers) != 2 || layers[1].Bounds() != dark || layers[2].Bounds() != bright || labels.ByID(1).Name != "dark" || labels.ByID(2).Name != "bright" {
		t.Errorf("the mask has labels %v of %v", layers.IDs(), labels)
	}
}
