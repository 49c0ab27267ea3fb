package evaluate

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"sonolens/app"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

var scanSize = image.Pt(96, 96)

func disk(x, y int, radius float64) *mask.Mask {
	return segmenter.Disk(scanSize, image.Pt(x, y), radius)
}

func writeFile(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
		t.Fatal(err)
	}
}

func writePNG(t testing.TB, path string, img image.Image) {
	t.Helper()
	var data bytes.Buffer
	if err := png.Encode(&data, img); err != nil {
		t.Fatal(err)
	}
	writeFile(t, path, data.Bytes())
}

// writeCase saves a scan that shows its lesions plainly, with a mask for each.
func writeCase(t testing.TB, root, name string, lesions ...*mask.Mask) {
	t.Helper()
	all := mask.New(scanSize.X, scanSize.Y)
	for i, lesion := range lesions {
		all.Union(lesion)
		writePNG(t, filepath.Join(root, name+[]string{"_mask.png", "_mask_1.png"}[i]), lesion.Gray())
	}
	picture := all.Gray()
	for i, value := range picture.Pix {
		picture.Pix[i] = 180 - value/2
	}
	writePNG(t, filepath.Join(root, name+".png"), picture)
}

// mixedStudy has three cases to score and one of each kind that cannot be.
func mixedStudy(t testing.TB) string {
	t.Helper()
	root := t.TempDir()
	writeCase(t, root, "benign/one", disk(40, 50, 20))
	writeCase(t, root, "benign/two", disk(25, 25, 14), disk(70, 65, 16))
	writeCase(t, root, "malignant/big", disk(48, 48, 30))
	writePNG(t, filepath.Join(root, "malignant/big_mask.png"), disk(48, 48, 22).Gray()) // traced too small
	writeCase(t, root, "normal/clear", mask.New(scanSize.X, scanSize.Y))
	writeCase(t, root, "benign/untraced")
	writeCase(t, root, "benign/misfit", disk(40, 50, 20))
	writePNG(t, filepath.Join(root, "benign/misfit_mask.png"), disk(40, 50, 20).Resize(image.Pt(50, 50)).Gray())
	writeFile(t, filepath.Join(root, "benign/corrupt.png"), []byte("not a picture"))
	return root
}

// blueTranslator puts the scan in the blue channel and leaves the others blank.
type blueTranslator struct {
	failure error
	signs   inference.Signs
	calls   atomic.Int64
}

func (*blueTranslator) Model() inference.Model { return inference.Model{Name: "blue", SHA256: "b1"} }

func (b *blueTranslator) Draw(scan *frame.Frame) (*frame.Frame, inference.Signs, error) {
	b.calls.Add(1)
	gray, picture := scan.Gray(frame.Luma), image.NewRGBA(scan.Bounds())
	for i, value := range gray.Pix {
		picture.SetRGBA(i%gray.Stride, i/gray.Stride, color.RGBA{B: value, A: 255})
	}
	return frame.New(picture), b.signs, b.failure
}

func (b *blueTranslator) open(context.Context) (pipeline.Translator, error) { return b, nil }

func newJob(t testing.TB, root string) Job {
	t.Helper()
	t.Setenv(app.HomeVariable, t.TempDir())
	s, err := study.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	job := Job{Study: s, Protocol: PaperProtocol(), Translator: new(blueTranslator).open}
	job.Protocol.Size = 0
	return job
}

func run(t testing.TB, job Job) *Result {
	t.Helper()
	result, err := job.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func names(cases []*Case) string {
	var list []string
	for _, c := range cases {
		list = append(list, c.Name)
	}
	return strings.Join(list, " ")
}

// counted gives a job a translator whose calls, other than its trial runs, can be counted.
func counted(job *Job) *atomic.Int64 {
	translator := new(blueTranslator)
	job.Translator = translator.open
	return &translator.calls
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readCSV(path string) [][]string {
	return must(csv.NewReader(bytes.NewReader(must(os.ReadFile(path)))).ReadAll())
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}
