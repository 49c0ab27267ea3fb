package study

import (
	"bytes"
	"cmp"
	"errors"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sonolens/app"
)

// picture is a file that differs from the others in its pixels, and not in its length.
func picture(level uint8) string {
	gray := image.NewGray(image.Rect(0, 0, 8, 8))
	gray.Pix[0] = level
	var content strings.Builder
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&content, gray)
	return content.String()
}

func folderOf(c Case) string {
	return cmp.Or(c.Annotations.Beside, filepath.Join(filepath.Dir(c.Path), AnnotationFolder, filepath.Base(c.Path)))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// annotate leaves a copy of the scan as its annotation.
func annotate(t *testing.T, c Case) {
	content, err := os.ReadFile(c.Path)
	check(t, errors.Join(err, c.KeepIdentity(folderOf(c)), os.WriteFile(filepath.Join(folderOf(c), "work"), content, 0o666)))
}

func TestAnnotationsFollowTheirPictureThroughAnyRenames(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	names := []string{"a.png", "b.png", "c.png", "d.png", "sub/a.png", "sub/e.png"}
	for seed := range uint64(10) {
		random, annotated := rand.New(rand.NewPCG(seed, 5)), map[string]bool{}
		root := layOut(t, map[string]string{names[0]: picture(0), names[1]: picture(1), names[2]: picture(2), names[4]: picture(3)})
		for range 12 {
			for _, c := range mustOpen(t, root).Cases {
				content, _ := os.ReadFile(c.Path)
				work, err := os.ReadFile(filepath.Join(folderOf(c), "work"))
				if annotated[string(content)] != (err == nil) || err == nil && !bytes.Equal(work, content) || c.Annotations.OfAnother != "" {
					t.Fatalf("seed %d: %s has lost its annotations, or has another's: %+v", seed, c.Name, c.Annotations)
				}
				if random.IntN(6) == 0 {
					annotate(t, c)
					annotated[string(content)] = true
				}
			}
			for range 4 {
				from, to := filepath.Join(root, names[random.IntN(len(names))]), filepath.Join(root, names[random.IntN(len(names))])
				if exists(from) && !exists(to) {
					check(t, errors.Join(os.Rename(from, to), os.Chtimes(to, time.Time{}, time.Unix(1e9, 0))))
				}
			}
		}
	}
}

func TestAReplacedScanIsReportedAndOneSavedAgainIsNot(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	root := layOut(t, map[string]string{"a.png": picture(1), "b.png": picture(2), "c.png": picture(3)})
	for _, c := range mustOpen(t, root).Cases {
		annotate(t, c)
	}
	check(t, errors.Join(
		os.WriteFile(filepath.Join(root, "a.png"), []byte(picture(9)), 0o666),
		os.WriteFile(filepath.Join(root, "b.png"), []byte(picture(2)+"trailing bytes"), 0o666),
		os.WriteFile(filepath.Join(root, "copy of c.png"), []byte(picture(3)), 0o666)))
	s := mustOpen(t, root)
	var has []bool
	for _, c := range append(s.Cases, mustOpen(t, s.Cases[3].Path).Cases...) {
		has = append(has, exists(filepath.Join(folderOf(c), "work")))
	}
	if !slices.Equal(has, []bool{false, true, true, false, false}) || len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], "a.png was changed or replaced") {
		t.Errorf("annotated: %v; warnings: %q", has, s.Warnings)
	}
}
