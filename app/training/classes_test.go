package training

import (
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/inference/train"
)

// twoLabelStudy has scans with a black disk, which is label 1, beside a white one, which is label 3.
func twoLabelStudy(t *testing.T, count int) string {
	t.Helper()
	t.Setenv(app.HomeVariable, t.TempDir())
	folder, random, table := t.TempDir(), rand.New(rand.NewPCG(1, 1)), "file,split\n"
	for i := range count {
		scan, labels := image.NewGray(image.Rect(0, 0, 64, 64)), image.NewGray(image.Rect(0, 0, 64, 64))
		black, white := image.Pt(14+random.IntN(6), 16+random.IntN(32)), image.Pt(44+random.IntN(6), 16+random.IntN(32))
		for at := range scan.Pix {
			x, y, level := at%64, at/64, 100
			within := func(centre image.Point) bool { return (x-centre.X)*(x-centre.X)+(y-centre.Y)*(y-centre.Y) < 120 }
			if within(black) {
				labels.Pix[at], level = 1, 15
			} else if within(white) {
				labels.Pix[at], level = 3, 200
			}
			scan.SetGray(x, y, color.Gray{uint8(level + random.IntN(30))})
		}
		name := strconv.Itoa(i)
		apptest.WritePNG(t, filepath.Join(folder, name+".png"), scan)
		apptest.WritePNG(t, filepath.Join(folder, name+"_mask.png"), labels)
		table += name + ".png," + map[bool]string{true: "val", false: "train"}[i < 2] + "\n"
	}
	must(0, os.WriteFile(filepath.Join(folder, "split.csv"), []byte(table), 0o600))
	return folder
}

func TestEachLabelIsLearnedAsItself(t *testing.T) {
	job, said := NewJob(train.UNet, Compact), ""
	job.Settings.Size, job.Settings.LesionSteps, job.Settings.Batch, job.Reading.Area.Whole = 64, 80, 4, true
	job.Scans, job.Output, job.Threads = twoLabelStudy(t, 8), t.TempDir(), 1
	job.Warn, job.OnStep = func(message string) { said += message }, func(train.Record, int) {}
	result := must(job.Run(t.Context()))
	if !strings.Contains(said, "lesion, label 3") || result.Best[0].Dice < 0.85 {
		t.Errorf("said %q and scored %v", said, result.Best)
	}
	job.Reading.Label, job.Output = 2, t.TempDir()
	if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "no training scan has label 2") {
		t.Errorf("a label that is not there gave %v", err)
	}
}
