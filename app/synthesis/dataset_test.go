package synthesis

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sonolens/app"
	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/inference/synth/heart"
	"sonolens/inference/synth/heart/hearttest"
	"sonolens/inference/synth/tee"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

func smallJob(t *testing.T, hearts string, views ...string) Job {
	t.Helper()
	job := DefaultJob()
	job.Hearts, job.Count, job.Size = mustOpen(t, hearts), 3, 128
	job.Views, _ = ChooseViews(tee.Views(), views)
	return job
}

func mustRun(t *testing.T, job Job) (folder string, files map[string]string) {
	t.Helper()
	folder, files = t.TempDir(), map[string]string{}
	if _, err := job.Run(t.Context(), folder); err != nil {
		t.Fatal(err)
	}
	root := os.DirFS(folder)
	_ = fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, _ error) error {
		if data, err := fs.ReadFile(root, name); err == nil {
			files[name] = string(data)
		}
		return nil
	})
	return folder, files
}

func put(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestASeedDecidesEveryByte(t *testing.T) {
	job := smallJob(t, "", "a4c", "2")
	_, first := mustRun(t, job)
	if _, second := mustRun(t, job); len(first) != 16 || !maps.Equal(first, second) {
		t.Errorf("two runs differ, or %d files are not 16", len(first))
	}
	const picture = "images/a4c_0002.png"
	job.Views, job.Count = job.Views[1:], 2
	if _, fewer := mustRun(t, job); fewer[picture] != first[picture] {
		t.Error("a picture depends on what else was asked for")
	}
	job.Seed++
	if _, other := mustRun(t, job); other[picture] == first[picture] {
		t.Error("another seed gives the same picture")
	}
}

func TestTheOutputIsAStudyThatExportsWhole(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	job := smallJob(t, "", "me-4ch", "me-bicaval")
	job.Size, job.HeartSeeds = 256, Seeds{7, 8}
	folder, _ := mustRun(t, job)
	s, err := study.Open(folder)
	if err != nil || len(s.Cases) != 6 || s.Warnings != nil {
		t.Fatal(s, err)
	}
	store, _ := annotation.OpenStore("reader")
	if labels, err := store.LoadLabels(s); err != nil || labels.ByID(int(heart.LV)).Name != "LV cavity" {
		t.Errorf("labels %v: %v", labels, err)
	}
	for i, c := range s.Cases {
		if c.Class != job.Views[i/3].Name || c.Group != fmt.Sprintf("schematic-%d", 7+i%3%2) || c.MMPerPixel < 0.3 || c.MMPerPixel > 0.8 {
			t.Errorf("case %+v", c)
		}
		layers, err := edit.Supplied(c, image.Pt(256, 256), 0)
		if err != nil || slices.ContainsFunc(job.Views[i/3].Shows, func(p heart.Part) bool { return layers[int(p)] == nil }) {
			t.Errorf("%s has labels %v: %v", c.Name, slices.Sorted(maps.Keys(layers)), err)
		}
		source, err := pipeline.OpenSource(c)
		if err != nil {
			t.Fatal(err)
		}
		in, err := source.Input(0, annotation.Setup{}.ForSharing())
		if err = errors.Join(err, source.Close()); err != nil || !bytes.Equal(in.Prepared.Gray(frame.Luma).Pix, in.Frame.Gray(frame.Luma).Pix) {
			t.Errorf("an export would change %s: %v", c.Name, err)
		}
	}
}

type generatorFunc func(*frame.Frame) (*frame.Frame, error)

func (g generatorFunc) Translate(f *frame.Frame) (*frame.Frame, error) { return g(f) }

func (generatorFunc) Model() inference.Model { return inference.Model{} }

func TestAGeneratorThatBlackensLabelsIsReported(t *testing.T) {
	for erased, generator := range map[bool]generatorFunc{
		false: func(f *frame.Frame) (*frame.Frame, error) { return f, nil },
		true:  func(f *frame.Frame) (*frame.Frame, error) { return frame.New(image.NewGray(f.Bounds())), nil },
	} {
		job := smallJob(t, "", "a4c")
		job.Generator = generator
		result, err := job.Run(t.Context(), t.TempDir())
		if err != nil || (result.Erased == result.Images) != erased || strings.Contains(result.Warning(), "blackened") != erased {
			t.Errorf("%+v, %v", result, err)
		}
	}
}

func TestAGeneratorsPictureIsCroppedToTheCone(t *testing.T) {
	job := smallJob(t, "", "a4c")
	job.Generator = generatorFunc(func(f *frame.Frame) (*frame.Frame, error) {
		grey := image.NewGray(f.Bounds())
		grey.Pix = bytes.Repeat([]byte{77}, len(grey.Pix))
		return frame.New(grey), nil
	})
	folder, _ := mustRun(t, job)
	f, err := scan.ReadFrame(filepath.Join(folder, "images", "a4c_0001.png"), 0)
	if err != nil || f.Values(image.Pt(64, 64))[0] != 77 || f.Values(image.Pt(5, 5))[0] != 0 {
		t.Error("the cone is not grey on black:", err)
	}
}

func TestARunThatStopsLeavesNothingAndAFullFolderIsRefused(t *testing.T) {
	job, folder := smallJob(t, "", "all"), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	job.Progress = func(int, int) { cancel() }
	if _, err := job.Run(ctx, folder); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
	own := filepath.Join(folder, "images", "mine.png")
	put(t, own, nil)
	if _, err := job.Run(t.Context(), folder); err == nil || !strings.Contains(err.Error(), "already holds") {
		t.Error(err)
	}
	if _, err := os.Stat(own); err != nil {
		t.Error(err)
	}
}

func TestAPlaneThatMissesAStructureIsReported(t *testing.T) {
	job := smallJob(t, "", "me-2ch")
	job.Ranges[tee.Rotation] = tee.Range{Low: 45, High: 45}
	folder := t.TempDir()
	result, err := job.Run(t.Context(), folder)
	if index, _ := os.ReadFile(filepath.Join(folder, IndexFile)); err != nil || result.Incomplete != 3 || !bytes.Contains(index, []byte(",laa,")) {
		t.Errorf("%+v, %v:\n%s", result, err, index)
	}
}

func TestEachKindOfFolderIsRecognised(t *testing.T) {
	blocks, root := hearttest.Blocks(), t.TempDir()
	in := func(names ...string) string { return filepath.Join(root, filepath.Join(names...)) }
	taller, binary := blocks, hearttest.Format{Tetrahedra: true, Binary: true}
	taller.Steps[2].Z *= 1.2
	put(t, in("model", "01.vtk"), hearttest.VTK(blocks, binary))
	put(t, in("model", "02.vtk"), hearttest.VTK(taller, binary))
	put(t, in("cohort", "a.vtk"), hearttest.VTK(blocks, binary))
	put(t, in("cohort", "b.VTK"), hearttest.VTK(blocks, hearttest.Format{}))
	for tag := range uint8(10) {
		part := blocks
		part.Tags = bytes.Map(func(r rune) rune { return map[bool]rune{true: r}[r == rune(tag+1)] }, blocks.Tags)
		put(t, in("parts", fmt.Sprintf("%02d_part.vtk", tag+1)), hearttest.VTK(part, hearttest.Format{Binary: true, Untagged: true}))
	}
	header := "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 14 12 15\nspacings: 4 4 4\nencoding: raw\n\n"
	put(t, in("volumes", "v.nrrd"), append([]byte(header), blocks.Tags...))
	for folder, want := range map[string]string{"model": "model-2", "cohort": "b", "parts": "parts", "volumes": "v"} {
		if h := mustMake(t, mustOpen(t, in(folder)), 2); h.Name != want || h.At(h.Centre(heart.RA)) != heart.RA || h.Length() < 30 || h.Length() > 50 {
			t.Errorf("%s gives heart %s, %v mm long", folder, h.Name, h.Length())
		}
	}

	failure := func(folder, view string) string {
		job := DefaultJob()
		job.Views, _ = ChooseViews(tee.Views(), []string{view})
		var err error
		if job.Hearts, err = OpenHearts(t.Context(), in(folder)); err == nil {
			_, err = job.Run(t.Context(), t.TempDir())
		}
		return fmt.Sprint(err)
	}
	put(t, in("cohort", "c.vtk"), hearttest.VTK(blocks, binary)[:50_000])
	put(t, in("atlas", atlasPoints), []byte("0 0 0"))
	if err := os.Remove(in("parts", "09_part.vtk")); err != nil {
		t.Fatal(err)
	}
	for got, want := range map[string]string{
		failure("cohort", "a4c"):  "c.vtk: CELLS: the file is cut short",
		failure("parts", "a4c"):   "parts: it lacks tag 9 (aortic valve)",
		failure("volumes", "a2c"): "view a2c: heart v lacks tag 11 (LA appendage)",
		failure("atlas", "a4c"):   atlasMomenta,
	} {
		if !strings.Contains(got, want) || got == "<nil>" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
