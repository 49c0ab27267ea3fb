// Package models lists the built-in networks and those that the user has kept, with their cards.
package models

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sonolens/app"
	"sonolens/app/output"
	"sonolens/assets"
	"sonolens/inference"
)

const extension = ".onnx"

// Entry is a model that can be chosen by name.
type Entry struct {
	Name string         `json:"name"`
	Kind inference.Kind `json:"kind"`
	// Path is empty for a built-in model.
	Path string `json:"path,omitempty"`
}

// Model is what inference.Options takes for the entry.
func (e Entry) Model() string {
	if e.Path == "" {
		return e.Name
	}
	return e.Path
}

// Each kind has a folder, so that a list needs no network loaded.
func folder(kind inference.Kind) string { return filepath.Join(app.Home(), "models", string(kind)+"s") }

func cardPath(model string) string { return strings.TrimSuffix(model, extension) + ".md" }

// List returns the built-in models and then the user's.
func List() []Entry {
	var entries []Entry
	for _, name := range inference.Translators() {
		entries = append(entries, Entry{Name: name, Kind: inference.Translates})
	}
	entries = append(entries, Entry{Name: inference.DefaultAssistant, Kind: inference.Assists})
	for _, kind := range []inference.Kind{inference.Translates, inference.Assists, inference.Segments} {
		files, _ := os.ReadDir(folder(kind)) // it is missing until a model is kept
		for _, file := range files {
			name, isModel := strings.CutSuffix(file.Name(), extension)
			if isModel && !strings.HasPrefix(name, ".") && !strings.HasSuffix(file.Name(), inference.DecoderSuffix) {
				entries = append(entries, Entry{name, kind, filepath.Join(folder(kind), file.Name())})
			}
		}
	}
	return entries
}

// Resolve turns the name of a model that the user has kept into its path, and leaves anything else as it is.
func Resolve(name string) string {
	entries := List()
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == name }); i >= 0 {
		return entries[i].Model()
	}
	return name
}

// Card returns the Markdown about a model, given by name or path. That of a file NAME.onnx is NAME.md beside it.
func Card(model string) (string, error) {
	model = Resolve(model)
	card, err := assets.ModelCard(model)
	if err != nil {
		card, err = os.ReadFile(cardPath(model))
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s has no card", filepath.Base(model))
	}
	return string(card), err
}

// Keep copies a network among the user's models, under a name made from title. It never replaces
// another: a name that is taken gets a number, unless this same network has it.
func Keep(path, title, card string) (Entry, error) {
	model, err := inference.Describe(path)
	if err != nil {
		return Entry{}, err
	}
	if model.Kind == inference.Unstated { // a run's other networks say what they are
		model.Kind = inference.Translates
	}
	return keep(model.Kind, model.Content(), title, card)
}

func keep(kind inference.Kind, weights []byte, title, card string) (Entry, error) {
	entries, name := List(), FileName(title)
	for number := 2; ; number++ {
		i := slices.IndexFunc(entries, func(e Entry) bool { return strings.EqualFold(e.Name, name) })
		if i < 0 {
			break
		}
		if kept, err := os.ReadFile(entries[i].Path); err == nil && bytes.Equal(kept, weights) {
			return entries[i], nil
		}
		name = fmt.Sprint(FileName(title), "-", number)
	}
	entry := Entry{name, kind, filepath.Join(folder(kind), name+extension)}
	if err := output.Write(cardPath(entry.Path), output.Bytes([]byte(card))); err != nil {
		return Entry{}, err
	}
	return entry, output.Write(entry.Path, output.Bytes(weights))
}

// KeepReverse keeps the generator that translates an entry's pictures back, as NAME-reverse, where the trust check looks for it.
func KeepReverse(entry Entry, reverse string) error {
	_, err := Keep(reverse, entry.Name+"-reverse", fmt.Sprintf("# %[1]s-reverse\n\nTurns the pictures of %[1]s back into scans, for the trust check.\n"+
		"**For research, not diagnosis.**\n", entry.Name))
	return err
}

// FileName joins the words of a title by hyphens, which is safe as a file's name and on a command line.
func FileName(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) })
	if len(words) == 0 {
		return "model"
	}
	return strings.Join(words, "-")
}
