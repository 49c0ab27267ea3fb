package exchange

import (
	"image"
	"io"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/edit"
	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/assets/sharedtest"
	"sonolens/segmenter/mask"
	"sonolens/viewer/scan"
)

func BenchmarkBUSI(b *testing.B) {
	root := b.TempDir()
	check(b, os.CopyFS(root, os.DirFS(sharedtest.Path(b, "busi"))))
	benchmarkFormats(b, root)
}

func BenchmarkCine(b *testing.B) {
	const frames = 1000
	root, size := b.TempDir(), image.Pt(640, 480)
	writeCine(b, filepath.Join(root, "cine.dcm"), size, frames)
	check(b, output.Write(filepath.Join(root, "cine_mask.nii.gz"), func(w io.Writer) error {
		return scan.WriteNIfTI(w, scan.Volume{Grid: scan.PlainGrid(size, frames), Slice: func(i int) (*image.Gray, error) {
			m := mask.New(size.X, size.Y)
			m.Disk(r2.Vec{X: 200 + float64(i)/5, Y: 240}, 90, true)
			return m.Gray(), nil
		}})
	}))
	benchmarkFormats(b, root)
}

func benchmarkFormats(b *testing.B, root string) {
	for _, format := range Formats() {
		b.Run(format.String(), func(b *testing.B) {
			dir := b.TempDir()
			b.Run("export", func(b *testing.B) {
				lib := openLibrary(b, root)
				for b.Loop() {
					wantProblems(b, must(Export(b.Context(), lib, edit.Standard{}, format, dir, nil)))
				}
			})
			b.Run("import", func(b *testing.B) {
				lib := openLibrary(b, root)
				for b.Loop() {
					importFrom(b, lib, format, dir)
					b.StopTimer()
					for _, c := range lib.Study.Cases {
						check(b, os.RemoveAll(filepath.Join(filepath.Dir(c.Path), study.AnnotationFolder)))
					}
					b.StartTimer()
				}
			})
		})
	}
}
