package evaluate

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sonolens/app/study"
	"sonolens/assets/sharedtest"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

var scanSize = image.Pt(96, 96)

func disk(x, y int, radius float64) *mask.Mask {
	return segmenter.Disk(scanSize, image.Pt(x, y), radius)
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
		t.Fatal(err)
	}
}

func writePNG(t *testing.T, path string, img image.Image) {
	t.Helper()
	var data bytes.Buffer
	if err := png.Encode(&data, img); err != nil {
		t.Fatal(err)
	}
	writeFile(t, path, data.Bytes())
}

// writeCase saves a scan that shows its lesions plainly, with a mask for each.
func writeCase(t *testing.T, root, name string, lesions ...*mask.Mask) {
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
func mixedStudy(t *testing.T) string {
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
type blueTranslator struct{ failure error }

func (blueTranslator) Model() inference.Model { return inference.Model{Name: "blue"} }

func (b blueTranslator) Translate(scan *frame.Frame) (*frame.Frame, error) {
	gray, picture := scan.Gray(frame.Luma), image.NewRGBA(scan.Bounds())
	for i, value := range gray.Pix {
		picture.SetRGBA(i%gray.Stride, i/gray.Stride, color.RGBA{B: value, A: 255})
	}
	return frame.New(picture), b.failure
}

func (b blueTranslator) open(context.Context) (Translator, error) { return b, nil }

func newJob(t *testing.T, root string) Job {
	t.Helper()
	s, err := study.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	job := Job{Study: s, Protocol: PaperProtocol(), Translator: blueTranslator{}.open}
	job.Protocol.Size = 0
	return job
}

func run(t *testing.T, job Job) *Result {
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

func TestEveryCaseIsAccountedFor(t *testing.T) {
	root := mixedStudy(t)
	job := newJob(t, root)
	var counts []int
	job.Progress = func(done, _ int) { counts = append(counts, done) }
	result := run(t, job)
	for status, want := range map[Status]string{
		Scored: "benign/one.png benign/two.png malignant/big.png",
		Normal: "normal/clear.png",
		NoMask: "benign/untraced.png",
		Failed: "benign/corrupt.png benign/misfit.png",
	} {
		if got := names(result.With(status)); got != want {
			t.Errorf("%s: got %q, want %q", status, got, want)
		}
	}
	for _, c := range result.With(Failed) {
		if !strings.Contains(c.Note, strings.TrimSuffix(filepath.Base(c.Name), ".png")) || strings.Contains(c.Note, root) {
			t.Errorf("the note should name the file and not the folders above the study: %q", c.Note)
		}
	}
	if want := "Split all: 3 of 7 cases scored, 1 normal (no lesion to click), 1 without a mask, 2 failed."; result.Census() != want {
		t.Errorf("census: %s", result.Census())
	}
	if !slices.Equal(counts, []int{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("progress went %v", counts)
	}
	worst := result.WorstFirst(Traced)
	if len(worst) != 7 || worst[0].Name != "malignant/big.png" {
		t.Errorf("worst first: %s", names(worst))
	}
}

func TestScoresFollowTheProtocol(t *testing.T) {
	job := newJob(t, mixedStudy(t))
	two := run(t, job).With(Scored)[1]
	if want := []image.Point{{25, 25}, {70, 65}}; !slices.Equal(two.Clicks, want) {
		t.Errorf("clicks %v, want %v", two.Clicks, want)
	}
	// On a blank image the balloon fills the frame but for its corners.
	lesions := float64(disk(25, 25, 14).Union(disk(70, 65, 16)).Area())
	if got, want := two.Score(Traced, Blank, Dice), 2*lesions/(lesions+96*96); math.Abs(got-want) > 0.002 {
		t.Errorf("blank Dice %v, want %v", got, want)
	}
	if dice := two.Score(Traced, Scan, Dice); dice < 0.9 {
		t.Errorf("both plain lesions should be found, but Dice is %v", dice)
	}
	if two.Score(Resegmented, Translation, Dice) != 1 || !math.IsNaN(two.Score(Resegmented, Scan, Dice)) {
		t.Error("the blue channel should give the raw scan's contour, which is not scored against itself")
	}

	job.Protocol.TranslationChannel, job.Protocol.Size = frame.Red, 48
	two = run(t, job).With(Scored)[1]
	if two.Score(Traced, Translation, Dice) != two.Score(Traced, Blank, Dice) || two.Clicks[0] != image.Pt(12, 12) {
		t.Errorf("the red channel is blank, and the clicks %v should be at half size", two.Clicks)
	}
}

func TestAVanishedContourIsNoReference(t *testing.T) {
	job := newJob(t, mixedStudy(t))
	job.Protocol.Params.Balloon = -1
	result := run(t, job)
	c := result.With(Scored)[0]
	if c.Score(Traced, Scan, Dice) != 0 || !math.IsNaN(c.Score(Resegmented, Translation, Dice)) {
		t.Error("an empty contour should score 0 against the tracing, and nothing against another empty one")
	}
	if text := result.String(); !strings.Contains(text, "In 3 the contour vanished") || !strings.Contains(text, "– (– ± –) n=0") {
		t.Errorf("the table should count undefined scores:\n%s", text)
	}
	if _, err := json.Marshal(result); err != nil {
		t.Error(err)
	}
}

func TestControlsRunWithoutATranslator(t *testing.T) {
	job := newJob(t, mixedStudy(t))
	for cause, open := range map[string]func(context.Context) (Translator, error){
		"no model":      nil,
		"no runtime":    func(context.Context) (Translator, error) { return nil, errors.New("no runtime") },
		"out of memory": blueTranslator{errors.New("out of memory")}.open,
	} {
		job.Translator = open
		result := run(t, job)
		if !strings.Contains(result.Warning(), cause) || len(result.With(Scored)) != 3 || slices.Contains(result.Methods(), Translation) {
			t.Errorf("%s: warning %q, %s", cause, result.Warning(), result.Census())
		}
	}
}

func TestSplitsAndBadProtocols(t *testing.T) {
	root := t.TempDir()
	writeCase(t, root, "test/a", disk(40, 50, 20))
	writeCase(t, root, "train/b", disk(40, 50, 20))
	job := newJob(t, root)
	for split, want := range map[string]string{"": "test/a.png", "Train": "train/b.png", AllSplits: "test/a.png train/b.png"} {
		job.Protocol.Split = split
		if got := names(run(t, job).With(Scored)); got != want {
			t.Errorf("split %q scored %s", split, got)
		}
	}
	for want, spoil := range map[string]func(*Protocol){
		"choose from test, train, all": func(p *Protocol) { p.Split = "val" },
		"size must be":                 func(p *Protocol) { p.Size = -1 },
		"sigma must be":                func(p *Protocol) { p.Params.Sigma = -1 },
		"not one of luma":              func(p *Protocol) { p.TranslationChannel = "mauve" },
	} {
		job.Protocol = PaperProtocol()
		spoil(&job.Protocol)
		if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCancellingStopsTheRun(t *testing.T) {
	root := t.TempDir()
	for i := range 24 {
		writeCase(t, root, fmt.Sprint("case", i), disk(40, 50, 20))
	}
	job := newJob(t, root)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reached := 0
	job.Progress = func(done, _ int) {
		if reached = done; done == 1 {
			cancel()
		}
	}
	if result, err := job.Run(ctx); result != nil || !errors.Is(err, context.Canceled) || reached > 12 {
		t.Errorf("got %v after %d cases", err, reached)
	}
}

func readCSV(t *testing.T, path string) [][]string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func TestSavingInsideTheStudy(t *testing.T) {
	root := mixedStudy(t)
	writeCase(t, root, "=SUM(1,2)", disk(40, 50, 20))
	folder := filepath.Join(root, "results")
	result := run(t, newJob(t, root))
	if err := result.Save(folder); err != nil {
		t.Fatal(err)
	}
	again := run(t, newJob(t, root))
	if again.Census() != result.Census() || again.study.Sources()(filepath.Join(folder, "figure5.png")) {
		t.Errorf("the saved figures were taken for scans: %s", again.Census())
	}
	cases := readCSV(t, filepath.Join(folder, "scores.csv"))
	if len(cases) != 1+8 || cases[1][0] != "'=SUM(1,2).png" || len(cases[0]) != 7+5*3 {
		t.Fatalf("scores.csv: %q", cases)
	}
	column := slices.Index(cases[0], "scan_vs_traced_dice")
	big := cases[slices.IndexFunc(cases, func(row []string) bool { return row[0] == "malignant/big.png" })][column]
	want := []string{"traced", "dice", "malignant", "scan", "1", "1", big, big, big, big, ""}
	if table := readCSV(t, filepath.Join(folder, "table1.csv")); big == "" || !slices.ContainsFunc(table, func(row []string) bool { return slices.Equal(row, want) }) {
		t.Errorf("table1.csv lacks %q", want)
	}
	for name := range result.files() {
		data, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil || bytes.Contains(data, []byte(root)) || name == recordFile && !json.Valid(data) {
			t.Errorf("%s is missing, names the study's folder or is malformed: %v", name, err)
		}
	}
}

func TestSaveNeverReplacesAScan(t *testing.T) {
	root := t.TempDir()
	writeCase(t, root, "figure5", disk(40, 50, 20))
	if err := run(t, newJob(t, root)).Save(root); err == nil || HoldsResults(root) {
		t.Errorf("got %v", err)
	}
}

func TestControlsOnBUSI(t *testing.T) {
	job := newJob(t, sharedtest.Path(t, "busi"))
	job.Protocol, job.Translator = PaperProtocol(), nil
	job.Protocol.Split = "val"
	result := run(t, job)
	if len(result.Cases) != 54 || len(result.With(Scored))+len(result.With(Normal)) != 54 {
		t.Fatal(result.Census())
	}
	for _, c := range result.With(Normal) {
		if c.Class != normalClass {
			t.Errorf("%s has a lesion, but was not scored", c.Name)
		}
	}
	if all := result.Table(Traced)[2]; all.Class != "all" || all.Summaries[0].Mean <= all.Summaries[1].Mean {
		t.Errorf("the raw scan should beat a blank image:\n%s", result)
	}
}
