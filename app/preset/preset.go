// Package preset keeps named MorphGAC settings among the user's own files, one file for each.
package preset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sonolens/app"
	"sonolens/app/output"
	"sonolens/segmenter"
)

const formatVersion = 1

// Preset is a set of MorphGAC's settings under a name.
type Preset struct {
	Name   string           `json:"name"`
	Params segmenter.Params `json:"params"`
	// Size is the side of the square that scans were resized to when the settings,
	// which are in pixels, were chosen. It is 0 for each scan's own size.
	Size int `json:"size"`
}

// Auto is the default of the window and of segment. It scales with the scan, and runs until the contour settles.
func Auto() Preset {
	params := segmenter.DefaultParams()
	params.Alpha, params.AutoIterations, params.ReferenceSize = 60, true, 256
	return Preset{Name: "auto", Params: params}
}

// Paper has the settings and size of Barkat et al.
func Paper() Preset { return Preset{Name: "paper", Params: segmenter.DefaultParams(), Size: 256} }

// Caveat is for those who apply the preset to scans at their own size. It is empty if that suits it.
func (p Preset) Caveat() string {
	if p.Size == 0 {
		return ""
	}
	return fmt.Sprintf("Preset %s was made for scans resized to %d×%d; here they keep their own size.", p.Name, p.Size, p.Size)
}

func (p Preset) validate() error {
	if p.Size < 0 {
		return fmt.Errorf("size must not be negative, as %d is", p.Size)
	}
	return p.Params.Validate()
}

type file struct {
	Format int `json:"format"`
	Preset
}

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN ._-]*$`)

func folder() string { return filepath.Join(app.Home(), "presets") }

// CheckName returns the error, if any, with which Save would refuse a name.
func CheckName(name string) error {
	if strings.EqualFold(name, Paper().Name) {
		return fmt.Errorf("preset %s is built in and cannot be changed", Paper().Name)
	}
	if _, err := os.Stat(pathOf(Auto().Name)); strings.EqualFold(name, Auto().Name) && err != nil {
		return fmt.Errorf("preset %s is built in and cannot be changed", Auto().Name)
	}
	if !validName.MatchString(name) || utf8.RuneCountInString(name) > 40 {
		return fmt.Errorf("%q is no name for a preset: start with a letter or digit, and use up to 40 of those, spaces, dots and dashes", name)
	}
	return nil
}

// pathOf ignores letter case, as some file systems do.
func pathOf(name string) string { return filepath.Join(folder(), strings.ToLower(name)+".json") }

// List returns the built-in presets and then the user's. Those that cannot be read are in the error, and the rest are still returned.
func List() ([]Preset, error) {
	presets := []Preset{Auto(), Paper()}
	names, _ := fs.Glob(os.DirFS(folder()), "[^.]*.json") // the pattern is sound
	var problems []error
	for _, name := range names {
		if p, err := read(filepath.Join(folder(), name)); err != nil {
			problems = append(problems, err)
		} else if strings.EqualFold(p.Name, Auto().Name) {
			presets[0] = p // it was saved before there was a built-in one, and scripts may name it
		} else {
			presets = append(presets, p)
		}
	}
	return presets, errors.Join(problems...)
}

// Find returns the preset with a name, in any letter case.
func Find(name string) (Preset, error) {
	presets, _ := List() // one that is unreadable is reported below
	var names []string
	for _, p := range presets {
		if strings.EqualFold(p.Name, name) {
			return p, nil
		}
		names = append(names, p.Name)
	}
	if CheckName(name) == nil {
		if p, err := read(pathOf(name)); !errors.Is(err, fs.ErrNotExist) {
			return p, err
		}
	}
	return Preset{}, fmt.Errorf("there is no preset %q; choose from %s", name, strings.Join(names, ", "))
}

var errNewer = errors.New("a newer version of Sonolens wrote it")

func read(path string) (Preset, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Preset{}, err
	}
	// A setting that the file lacks has its default, so one that is misspelt must not pass.
	f := file{Preset: Preset{Params: segmenter.DefaultParams()}}
	decoder := json.NewDecoder(transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(transform.Nop)))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&f); f.Format > formatVersion {
		err = errNewer
	} else if err == nil {
		err = f.validate()
	}
	if err != nil {
		return Preset{}, fmt.Errorf("%s: %w", path, err)
	}
	// A file that was copied under another name is another preset.
	if stem := strings.TrimSuffix(filepath.Base(path), ".json"); !strings.EqualFold(stem, f.Name) {
		f.Name = stem
	}
	return f.Preset, nil
}

// Save stores a preset in place of any with its name.
func Save(p Preset) error {
	if err := errors.Join(CheckName(p.Name), p.validate()); err != nil {
		return err
	}
	if _, err := read(pathOf(p.Name)); errors.Is(err, errNewer) {
		return err
	}
	return output.WriteJSON(pathOf(p.Name), file{formatVersion, p})
}

// Delete removes one of the user's presets.
func Delete(name string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if err := os.Remove(pathOf(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return fmt.Errorf("there is no preset %q", name)
}
