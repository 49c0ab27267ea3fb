package preset

import (
	"errors"
	"os"
	"strings"
	"testing"

	"sonolens/app"
	"sonolens/segmenter"
)

func TestAPresetIsSavedFoundAndDeleted(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	mine := Preset{Name: "Thyroïde 2", Params: segmenter.DefaultParams().With(segmenter.Sigma, 3)}
	if err := Save(mine); err != nil {
		t.Fatal(err)
	}
	if got, err := Find("THYROÏDE 2"); err != nil || got != mine {
		t.Errorf("found %+v, %v", got, err)
	}
	if err := Delete(mine.Name); err != nil {
		t.Fatal(err)
	}
	if _, err := Find(mine.Name); err == nil || !strings.Contains(err.Error(), "choose from auto, paper") {
		t.Errorf("after deleting: %v", err)
	}
	for _, name := range []string{"", "Paper", "auto", "../settings", "a/b", ".hidden", strings.Repeat("a", 41)} {
		if mine.Name = name; Save(mine) == nil || Delete(name) == nil {
			t.Errorf("%q was taken for a name", name)
		}
	}
}

func TestAnUnreadablePresetSparesTheRestAndANewerOneIsKept(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	params := segmenter.DefaultParams()
	err := errors.Join(Save(Preset{Name: "good", Params: params}),
		os.WriteFile(pathOf("cut"), []byte(`{"format":1,"par`), 0o644), os.WriteFile(pathOf("next"), []byte(`{"format":2,"params":[]}`), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	if presets, err := List(); len(presets) != 3 || err == nil || !strings.Contains(err.Error(), "cut.json") {
		t.Errorf("listed %v, %v", presets, err)
	}
	_, findErr := Find("next")
	if saveErr := Save(Preset{Name: "next", Params: params}); !errors.Is(findErr, errNewer) || !errors.Is(saveErr, errNewer) {
		t.Errorf("a newer file gave %v and %v", findErr, saveErr)
	}
}

func TestAPresetWrittenByHandTakesDefaultsAndRefusesUnknownKeys(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	want := Preset{Name: "mine", Params: segmenter.DefaultParams().With(segmenter.Sigma, 3)}
	if err := Save(want); err != nil {
		t.Fatal(err)
	}
	for content, problem := range map[string]string{
		`{"params": {"sigma": 3}}`: "", "\ufeff{\"params\": {\"sigma\": 3,\r\n\"alpha\": null}}\r\n": "",
		`{"params": {"sigma": 3, "alfa": 9}}`: "alfa", `{"sigma": 3}`: "sigma", `{"size": -1}`: "negative",
	} {
		if err := os.WriteFile(pathOf("mine"), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		got, err := Find("mine")
		if problem == "" && (err != nil || got != want) || problem != "" && (err == nil || !strings.Contains(err.Error(), problem)) {
			t.Errorf("%s gives %+v, %v", content, got, err)
		}
	}
}

func TestAReleasedPresetNamedAutoIsStillTheUsers(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	err := errors.Join(os.MkdirAll(folder(), 0o700), os.WriteFile(pathOf("auto"), []byte(`{"format":1,"name":"auto","params":{"alpha":7}}`), 0o644))
	if got, findErr := Find("auto"); err != nil || findErr != nil || got.Params.Alpha != 7 {
		t.Errorf("found %+v, %v, %v", got, err, findErr)
	}
	if err := Delete("auto"); err != nil {
		t.Error(err)
	}
	if got, _ := Find("auto"); got != Auto() {
		t.Errorf("after deleting it, found %+v", got)
	}
}
