package imageset

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/realism/imageset/settest"
	"sonolens/assets/sharedtest"
)

func open(t *testing.T, folder string) *Set {
	t.Helper()
	set, err := Open(folder, func(message string) { t.Error(message) })
	apptest.Check(t, err)
	return set
}

func TestExclusionsWorkWithAndWithoutATable(t *testing.T) {
	folder := settest.Set{Name: "real", Count: 24}.Write(t)
	withTable := open(t, folder)
	apptest.Check(t, os.Remove(filepath.Join(folder, "index.csv")))
	for _, set := range []*Set{withTable, open(t, folder)} {
		for text, want := range map[string]int{"": 0, "none": 0, "p002": 2, "P002 , p010..p012,": 8, "p9..10": 4, "p001..p012": -1, "p099": -1, "q1..q5": -1} {
			exclusion, err := ParseExclusion(text)
			apptest.Check(t, err)
			rest, left, err := exclusion.Apply(set, nil)
			if want < 0 && err == nil || want >= 0 && (err != nil || len(left) != want || len(rest.Cases) != 24-want) {
				t.Errorf("%q left out %d, want %d: %v", text, len(left), want, err)
			}
		}
	}
	for _, text := range []string{"p5..p1", "a1..b2", "a..b", "..", "1.."} {
		if _, err := ParseExclusion(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestTheOptionalGeneratorsPatientsAreExcludedUnasked(t *testing.T) {
	for generator, patients := range learnedFrom {
		card, err := os.ReadFile(filepath.Join(sharedtest.Root(), "assets", "optional", strings.TrimSuffix(generator, "onnx")+"md"))
		if want := strings.NewReplacer("patient", "", "..", " to ").Replace(patients); err != nil || !strings.Contains(string(card), want) {
			t.Errorf("the card of %s lacks %q: %v", generator, want, err)
		}
	}
	realSet := open(t, settest.Set{Name: "real", Count: 3}.Write(t))
	realSet.Cases[0].Group, realSet.Cases[1].Name = "patient0450", "Patient0301/a.png"
	ours := open(t, filepath.Join(settest.Set{Name: "cut", Count: 1, Generator: "echo-cut.onnx"}.Write(t), "images"))
	theirs := open(t, settest.Set{Name: "other", Count: 1, Generator: "mine.onnx"}.Write(t))
	_, left, err := Exclusion{}.Apply(realSet, []*Set{ours, theirs})
	if unknown := (Exclusion{}).Unaccounted([]*Set{ours, theirs}); err != nil || len(left) != 2 || len(unknown) != 1 || unknown[0] != theirs || ours.Name != "cut" {
		t.Errorf("left out %v, and nothing is known of %v: %v", left, unknown, err)
	}
}

func TestACineGivesSpacedFramesOfOnePatient(t *testing.T) {
	folder := t.TempDir()
	apptest.Cine(t, filepath.Join(folder, "loop.dcm"), 2*framesPerFile)
	apptest.Check(t, os.WriteFile(filepath.Join(folder, "broken.png"), []byte("\x89PNG\r\n\x1a\n"), 0o666))
	var warnings []string
	pictures, err := open(t, folder).Pictures(t.Context(), func(message string) { warnings = append(warnings, message) })
	if err != nil || len(pictures) != framesPerFile || pictures[3].Frame != 6 || pictures[3].Unit() != pictures[0].Unit() || len(warnings) != 1 {
		t.Errorf("%v, with warnings %q: %v", pictures, warnings, err)
	}
}
