package evaluate

import (
	"bytes"
	"encoding/base64"
	"html"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sonolens/app/report"
)

func TestSavingInsideTheStudy(t *testing.T) {
	const markup = "<img src=x onerror=alert(1)>"
	root := mixedStudy(t)
	writeCase(t, root, "=SUM(1,2)"+markup, disk(40, 50, 20))
	folder := filepath.Join(root, "results")
	result := run(t, newJob(t, root))
	if err := result.Save(t.Context(), folder, ReportOptions{Note: "</p><script>x</script>"}); err != nil {
		t.Fatal(err)
	}
	if again := run(t, newJob(t, root)); again.Census() != result.Census() {
		t.Errorf("the saved plots were taken for scans: %s", again.Census())
	}
	if loaded := must(loadResult(folder)); loaded.Record().Digest != result.Record().Digest || loaded.Translator.SHA256 != "b1" {
		t.Errorf("read back %+v", loaded.Record())
	}

	cases := readCSV(filepath.Join(folder, "scores.csv"))
	if len(cases) != 1+8 || !strings.HasPrefix(cases[1][0], "'=SUM") || len(cases[0]) != 7+5*8+1 {
		t.Fatalf("scores.csv: %q", cases)
	}
	column := slices.Index(cases[0], "scan_vs_traced_dice")
	big := cases[slices.IndexFunc(cases, func(row []string) bool { return row[0] == "malignant/big.png" })][column]
	want := []string{"traced", "dice", "malignant", "scan", "1", "1", big, big, big, big, "", "", ""}
	if table := readCSV(filepath.Join(folder, "table1.csv")); big == "" || !slices.ContainsFunc(table, func(row []string) bool { return slices.Equal(row, want) }) {
		t.Errorf("table1.csv lacks %q", want)
	}
	for _, name := range must(fs.Glob(os.DirFS(folder), "[^.]*.*")) {
		if bytes.Contains(must(os.ReadFile(filepath.Join(folder, name))), []byte(root)) {
			t.Errorf("%s names the study's folder", name)
		}
	}

	page := string(must(os.ReadFile(filepath.Join(folder, "report.html"))))
	if strings.Contains(page, markup) || strings.Contains(page, "<script") || !strings.Contains(page, html.EscapeString(markup)) {
		t.Error("a name or the note is not text in the report")
	}
	sources := regexp.MustCompile(`src="([^"]*)"`).FindAllStringSubmatch(page, -1)
	for _, source := range sources {
		_, data, _ := strings.Cut(html.UnescapeString(source[1]), ";base64,")
		if _, _, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data))); err != nil {
			t.Errorf("%.40s is no picture within the report: %v", source[1], err)
		}
	}
	if want := 4 + 4*5 + 2; len(sources) != want {
		t.Errorf("%d pictures, want %d: the plots, four lesions and a normal scan", len(sources), want)
	}

	writeFile(t, filepath.Join(folder, casesFile), nil)
	_, err := loadResult(folder)
	wantError(t, err, "does not hold the scores")
}

func TestSaveNeverReplacesAScan(t *testing.T) {
	root := t.TempDir()
	writeCase(t, root, "plots/figure5", disk(40, 50, 20))
	wantError(t, run(t, newJob(t, root)).Save(t.Context(), root, ReportOptions{}), "not made by Sonolens")
	if report.Holds(root, report.EvaluationFile) {
		t.Error("a part was saved")
	}
}

func TestMarkdownPutsThePapersFiguresInTheirRows(t *testing.T) {
	root := mixedStudy(t)
	writeCase(t, root, "a|b/c", disk(40, 50, 20))
	text := run(t, newJob(t, root)).Markdown()
	for _, want := range []string{
		"| Metric | Class | n | Paper (BUSI) | Translation | Raw scan | Blank image |", `| Dice | a\|b | 1 | – |`,
		"| Dice | benign | 2 | 0.85 (0.67 ± 0.36) |", "| Area index [%] | malignant | 1 | 9.25 (11.64 ± 8.79) |", "| Centre error [%] | all | 4 | 0.73 (5.14 ± 10.79) |",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestARepeatedRunNeedsTheSameModel(t *testing.T) {
	job := newJob(t, diskStudy(t, 1))
	earlier := run(t, job).Recipe
	earlier.Translator.SHA256, job.Earlier = "other", &earlier
	_, err := job.Run(t.Context())
	wantError(t, err, "was made with model blue (SHA-256 other)")
	job.Translator = nil
	_, err = job.Run(t.Context())
	wantError(t, err, "no model")
}
