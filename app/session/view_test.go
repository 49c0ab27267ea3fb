package session

import (
	"bytes"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"testing"

	"sonolens/app/apptest"
	"sonolens/assets/sharedtest"
	"sonolens/viewer"
	"sonolens/viewer/scan"
)

func TestTheWarningStaysOnAPlayingCineAndIsInAnExportsPixels(t *testing.T) {
	path := filepath.Join(apptest.Study(t), "cine.dcm")
	apptest.Cine(t, path, 8)
	d := drive(t, path) // whose model cannot assess itself, and so always has a warning
	d.Play()
	d.loop.Until(t, func() bool {
		if panes := d.Panes(); panes[1].Warning == "" || panes[0].Warning != "" {
			t.Fatalf("frame %d has the warnings %q and %q", d.FrameIndex(), panes[0].Warning, panes[1].Warning)
		}
		return d.FrameIndex() > 3
	})
	d.Pause()
	d.settle()

	count := func(export func(path string), c color.NRGBA) int {
		path := filepath.Join(t.TempDir(), "picture.png")
		export(path)
		d.settle()
		picture, err := scan.ReadFrame(path, 0)
		apptest.Check(t, err)
		right := picture.Crop(image.Rect(picture.Size().X/2, 0, picture.Size().X, picture.Size().Y))
		return bytes.Count(right.RGBA().Pix, []byte{c.R, c.G, c.B, c.A})
	}
	plain := func(path string) { d.ExportTranslation(path, false) }
	for _, c := range []color.NRGBA{viewer.SyntheticColor, viewer.WarningColor} {
		if inView, inPlain := count(d.ExportView, c), count(plain, c); inView < 10 || inPlain > 0 {
			t.Errorf("the view has %d pixels of %v, and the plain translation %d", inView, c, inPlain)
		}
	}
}

func TestSliceAndTimeMoveApart(t *testing.T) {
	apptest.Study(t)
	folder := t.TempDir()
	apptest.Check(t, os.CopyFS(folder, os.DirFS(sharedtest.Path(t, "volumes"))))
	d := drive(t, filepath.Join(folder, "img4d_11f.nii.gz"))
	d.ShowPosition(Position{Slice: 20, Time: 3})
	d.StepFrames(d.TimeStep())
	d.StepSlices(-1)
	if d.settle(); d.Extent() != (Position{38, 11}) || d.FrameIndex() != 4*38+19 {
		t.Fatalf("at frame %d of %+v", d.FrameIndex(), d.Extent())
	}
	d.Play()
	d.loop.Until(t, func() bool { return d.PositionOf(d.FrameIndex()).Time != 4 })
	if slice := d.PositionOf(d.FrameIndex()).Slice; slice != 19 {
		t.Errorf("playing moved to slice %d", slice)
	}
}

func TestAPinnedScanStaysWhileAnotherIsOpened(t *testing.T) {
	d := drive(t, apptest.Study(t))
	first := d.Panes()[0].Picture
	d.TogglePin()
	d.Step(1)
	d.settle()
	if panes := d.Panes(); len(panes) != 1 || bytes.Equal(panes[0].Picture.Pix, first.Pix) || !bytes.Equal(d.Pinned().Panes()[0].Picture.Pix, first.Pix) {
		t.Error("the two scans are not side by side")
	}
	if d.TogglePin(); len(d.Panes()) != 2 {
		t.Error("the translation did not come back")
	}
}
