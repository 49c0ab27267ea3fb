package cli

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/realism/imageset/settest"
)

func TestSyntheticImagesAreJudgedFromTheCommandLine(t *testing.T) {
	realSet, made := settest.Set{Name: "real", Count: 14, Noise: 60}.Write(t), settest.Set{Name: "made", Count: 8, Noise: 20}.Write(t)
	if got := runJSON(t, "distance", realSet, made, "--exclude", "p001"); !(got["distance"].(float64) > 0) || got["excluded"] != 2.0 {
		t.Error(got)
	}
	if got := runJSON(t, "augment-study", realSet, made, "--nnunet", "-o", t.TempDir()); got["splits"] != 33.0 {
		t.Error(got)
	}
	mustFail(t, "33 of 33 U-Nets", "augment-study", realSet, made, "--merge", "-o", t.TempDir())

	folder := filepath.Join(t.TempDir(), "quiz")
	runJSON(t, "quiz", "build", realSet, made, "--real", "2", "--each", "1", "--examples", "1", "-o", folder)
	for _, typed := range []string{"r\n\ns\nb\nwhat\nR\nq\ns\n", "real\r\nr\r\ns\r\n"} {
		take := newRootCommand()
		take.SetArgs([]string{"quiz", "take", folder, "--participant", "Al"})
		take.SetIn(strings.NewReader(typed))
		take.SetOut(io.Discard)
		take.SetErr(io.Discard)
		apptest.Check(t, take.Execute())
	}
	if got := runJSON(t, "quiz", "results", folder)["everyone"].(map[string]any); got["real_as_real"] != 2.0 || got["synthetic_as_real"] != 1.0 {
		t.Error(got)
	}
}
