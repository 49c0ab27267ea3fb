package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"sonolens/app"
)

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

// levels lists the packages of app from the bottom up. The root, "", stands above output, which saves its settings.
var levels = [][]string{
	{"output"}, {""}, {"batch", "background"}, {"study"}, {"annotation"}, {"edit"}, {"pipeline"}, {"outline", "trust"}, {"report"},
	{"evaluate", "exchange", "training", "models", "preset"},
	{"synthesis"}, {"realism"}, {"session", "apptest"}, {"cli"},
}

// level is the place of a package of app among the levels, or -1.
func level(path string) int {
	name, _, _ := strings.Cut(strings.TrimPrefix(path+"/", "sonolens/app/"), "/")
	return slices.IndexFunc(levels, func(names []string) bool { return slices.Contains(names, name) })
}

// forbidden says why a package may not import another, or "".
func forbidden(importer, imported string) string {
	engine := slices.IndexFunc([]string{"viewer", "segmenter", "inference"}, func(name string) bool { return under(importer, "sonolens/"+name) })
	ownEngine := "sonolens/" + strings.Split(strings.TrimPrefix(importer, "sonolens/"), "/")[0]
	switch {
	case under(imported, "fyne.io") && !under(importer, "sonolens/ui"):
		return "only ui uses Fyne"
	case under(imported, "github.com/gomlx/gomlx") && !under(importer, "sonolens/inference/train"):
		return "only the trainer uses GoMLX"
	case under(imported, "sonolens/ui") && !under(importer, "sonolens/ui", "sonolens/app/cli"):
		return "only the command line opens the window"
	case engine >= 0 && under(imported, "sonolens") && !under(imported, ownEngine, "sonolens/assets", "sonolens/viewer/frame", "sonolens/segmenter/mask"):
		return "engines share only frames and masks"
	case under(imported, "sonolens/app") && level(imported) < 0:
		return "every package of app has a level"
	case under(importer, "sonolens/app") && level(imported) > level(importer) && !strings.HasSuffix(importer, "test"):
		return "a package of app imports none above it"
	case imported == "net/http":
		return "the program opens no network connection"
	}
	return ""
}

func TestImportsRunOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if rule := forbidden(paths[0], imported); rule != "" {
				t.Errorf("%s imports %s, but %s", paths[0], imported, rule)
			}
		}
	}
}

func TestMetadataHasTheProgramsVersion(t *testing.T) {
	metadata, err := os.ReadFile("FyneApp.toml")
	if err != nil || !strings.Contains(string(metadata), `Version = "`+app.Version+`"`) {
		t.Errorf("FyneApp.toml lacks version %s: %v", app.Version, err)
	}
}
