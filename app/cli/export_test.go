package cli

import (
	"image"
	"image/color"
	"path/filepath"
	"testing"

	"github.com/disintegration/imaging"

	"sonolens/app"
)

func TestExportThenImport(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	root, out := t.TempDir(), t.TempDir()
	picture := imaging.Paste(imaging.New(40, 30, color.Black), imaging.New(5, 5, color.White), image.Pt(9, 9))
	for _, name := range []string{"a.png", "a_mask.png"} {
		if err := imaging.Save(picture, filepath.Join(root, name)); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range [][]string{{"export", root, "-o", out}, {"import", root, out, "--annotator", "second"}} {
		if got := runJSON(t, append(args, "--format", "dicom-seg")...); got["cases"] != 1.0 {
			t.Errorf("%q gave %v", args, got)
		}
	}
	mustFail(t, "never written to", "export", root, "--format", "png", "-o", root, "--annotator", "second")
	mustFail(t, "holds no masks in the coco format", "import", root, out, "--format", "coco")
	mustFail(t, "is not one of: png, nifti", "export", root, "--format", "voc", "-o", out)
}
