package models

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sonolens/app"
	"sonolens/inference"
	"sonolens/inference/onnxtest"
)

func TestKeepNeverReplacesAModel(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	first, second := onnxtest.Negative(t), onnxtest.New(1, 1, 8, 8).Then("Relu", nil).Save(t)
	for _, c := range []struct{ path, title, want string }{
		{first, "../My Liver!", "my-liver"}, {first, "my liver", "my-liver"}, {second, "My liver", "my-liver-2"},
		{first, inference.DefaultModel, inference.DefaultModel + "-2"}, {first, "..", "model"},
	} {
		entry, err := Keep(c.path, c.title, "about "+c.want)
		card, _ := Card(c.want)
		if err != nil || entry.Name != c.want || !slices.Contains(List(), entry) || Resolve(c.want) != entry.Path || card != "about "+c.want {
			t.Errorf("%q gave %+v with card %q and error %v", c.title, entry, card, err)
		}
	}
	before := len(List())
	if _, err := Keep(filepath.Join(app.Home(), "models", "translators", "model.md"), "text", ""); err == nil || len(List()) != before {
		t.Error("kept a file that is no network")
	}
}

func TestEveryBuiltInModelHasItsKindAndACard(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	for _, entry := range List() {
		model, err := inference.Describe(entry.Model())
		if card, _ := Card(entry.Name); err != nil || model.Kind != entry.Kind || !strings.Contains(card, "not diagnosis") {
			t.Errorf("%s is a %s with card %.40q: %v", entry.Name, model.Kind, card, err)
		}
	}
}
