// Package assets holds what is built into the program: the icon, and the models with their cards.
package assets

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

// Icon is the application's icon as a PNG.
//
//go:embed icon.png
var Icon []byte

//go:embed models
var models embed.FS

// ModelNames lists the built-in models.
func ModelNames() []string {
	names, _ := fs.Glob(models, "models/*.onnx") // fails only on a bad pattern
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".onnx")
	}
	return names
}

// Model returns a built-in model in ONNX format.
func Model(name string) ([]byte, error) { return models.ReadFile("models/" + name + ".onnx") }

// ModelCard returns the Markdown that describes a built-in model.
func ModelCard(name string) ([]byte, error) { return models.ReadFile("models/" + name + ".md") }
