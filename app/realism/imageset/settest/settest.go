// Package settest writes small labelled sets of pictures, for tests.
package settest

import (
	"fmt"
	"hash/crc32"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
)

// Set describes pictures of a dark disk on a noisy ground, two to a patient, each with the disk as its mask.
type Set struct {
	Name      string
	Count     int
	Size      image.Point // 64×64 if zero
	Noise     int         // grey levels
	Generator string      // for the table
	Synthetic string      // for the files' metadata
}

// Write makes the set's folder, whose files are images/p001_a.png, images/p001_b.png and so on.
func (s Set) Write(tb testing.TB) string {
	tb.Helper()
	tb.Setenv(app.HomeVariable, tb.TempDir())
	if s.Size == (image.Point{}) {
		s.Size = image.Pt(64, 64)
	}
	folder, table := filepath.Join(tb.TempDir(), s.Name), "file,patient,generator\n"
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(s.Name))), 1))
	for i := range s.Count {
		disk := mask.New(s.Size.X, s.Size.Y)
		centre := s.Size.Div(3).Add(image.Pt(random.IntN(s.Size.X/3), random.IntN(s.Size.Y/3)))
		disk.Disk(mask.Centre(centre), float64(s.Size.Y)*(0.15+0.1*random.Float64()), true)
		picture := disk.Gray()
		for at, inside := range picture.Pix {
			picture.Pix[at] = 140 - inside/2 + uint8(random.IntN(s.Noise+1))
		}
		patient := fmt.Sprintf("p%03d", i/2+1)
		name := fmt.Sprintf("%s_%c.png", patient, 'a'+i%2)
		apptest.Check(tb, output.Write(filepath.Join(folder, "images", name), pipeline.PNG(picture, s.Synthetic)))
		apptest.WritePNG(tb, filepath.Join(folder, "labels", name), disk.Gray())
		table += fmt.Sprintf("%s,%s,%s\n", name, patient, s.Generator)
	}
	apptest.Check(tb, os.WriteFile(filepath.Join(folder, "index.csv"), []byte(table), 0o666))
	return folder
}
