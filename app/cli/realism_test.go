package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/realism/imageset/settest"
	"sonolens/app/study"
	"sonolens/inference"
)

func TestSyntheticImagesAreJudgedFromTheCommandLine(t *testing.T) {
	realSet, made := settest.Set{Name: "real", Count: 14, Noise: 60}.Write(t), settest.Set{Name: "made", Count: 8, Noise: 20}.Write(t)
	if got := runJSON(t, "distance", realSet, made, "--exclude", "p001"); !(got["distance"].(float64) > 0) || got["excluded"] != 2.0 {
		t.Error(got)
	}
	if sets := runJSON(t, "distance", realSet, made, realSet)["sets"].([]any); sets[1].(map[string]any)["distance"].(float64) > 1e-6 {
		t.Error(sets)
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

func TestAGeneratorIsGivenTheRendererAndTheConeThatItLearnedFrom(t *testing.T) {
	t.Chdir(t.TempDir())
	synth := func(output string, flags ...string) (renderer, cone string) {
		runJSON(t, append([]string{"synth", "tee", "--view", "me-4ch", "--count", "2", "--size", "64", "--heart-seeds", "0", "-o", output}, flags...)...)
		return study.IndexColumn(output, "renderer")[0], study.IndexColumn(output, "cone")[0]
	}
	synth("drawn", "--renderer", "speckle", "--cone", "51")
	runJSON(t, "train", "cut", "drawn", "--target", settest.Set{Name: "real", Count: 4, Noise: 60}.Write(t), "--preset", "echo",
		"--size", "64", "--warm-steps", "1", "--steps", "0", "--threads", "1", "--device", "cpu", "-o", "run")
	if renderer, cone := synth("as-learned", "--model", "run/to-tissue.onnx"); renderer != "speckle" || cone != "51" {
		t.Errorf("the generator got %s in a cone of %s", renderer, cone)
	}
	if renderer, cone := synth("as-given", "--model", "run/to-tissue.onnx", "--renderer", "echo", "--cone", "80"); renderer != "echo" || cone != "80" {
		t.Errorf("the flags gave %s in a cone of %s", renderer, cone)
	}
	mustFail(t, "--gain", "synth", "tee", "--model", "run/to-tissue.onnx", "--gain", "1", "-o", "none")

	content, err := os.ReadFile("run/to-tissue.onnx")
	apptest.Check(t, err)
	content, err = inference.WithMetadata(content, map[string]string{inference.RendererKey: "", inference.ConeKey: ""})
	apptest.Check(t, errors.Join(err, os.WriteFile("released.onnx", content, 0o666)))
	if renderer, cone := synth("as-released", "--model", "released.onnx"); renderer != "pseudo" || cone < "62" || cone > "70" {
		t.Errorf("a generator that records nothing got %s in a cone of %s", renderer, cone)
	}
}
