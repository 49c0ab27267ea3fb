package cli

import (
	"fmt"
	"path/filepath"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/output"
)

func TestAReportTakesTheChosenCases(t *testing.T) {
	folder, path := apptest.Study(t), filepath.Join(t.TempDir(), "report.pdf")
	first, _, _ := apptest.First(t, folder)
	runJSON(t, "review", first, "--verdict", "missed-lesion")
	for search, want := range map[string]float64{"": 3, "missed": 1} {
		if got := runJSON(t, "report", folder, "--compare", "scan", "--search", search, "-o", path)["cases"]; got != want || output.MarkOf(path) != output.Result {
			t.Errorf("a search for %q reports on %v cases", search, got)
		}
	}
	mustFail(t, "not 0", "report", folder, "--compare", "scan", "--only", "flagged", "-o", path)
	mustFail(t, ".pdf", "report", folder, "--compare", "scan", "-o", first)
}

func TestMeasureTakesEllipsesAndAngles(t *testing.T) {
	path := filepath.Join(apptest.Study(t), "cine.dcm")
	apptest.Cine(t, path, 2)
	shapes := runJSON(t, "measure", path, "--frame", "1", "--ellipse", "50,50,150,50,100,75", "--angle", "9,0,0,0,0,9")["shapes"].([]any)
	ellipse, angle := shapes[0].(map[string]any)["value"].(map[string]any), shapes[1].(map[string]any)["value"]
	if got := fmt.Sprintf("%.1f %.1f %v %.1f", ellipse["long_axis"], ellipse["short_axis"], ellipse["unit"], angle); got != "20.0 10.0 mm 90.0" {
		t.Error(got)
	}
	mustFail(t, "leaves", "measure", path, "--angle", "9,0,0,0,0,900")
}
