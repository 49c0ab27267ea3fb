package annotation

import (
	"errors"
	"fmt"
	"image/color"
	"slices"
	"strings"

	"sonolens/app/study"
)

// MaxLabel is the highest ID that an 8-bit label image can hold.
const MaxLabel = 255

// Label is a kind of structure that masks mark.
type Label struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	Color string `json:"color"` // #rrggbb
}

// After Okabe and Ito's palette, without the yellow of references and the green of previews.
var labelColors = []string{"#56b4e9", "#e69f00", "#cc79a7", "#d55e00", "#0072b2", "#b39ddb", "#f5f5f5"}

// DefaultLabel is the label that an ID has until someone names it.
func DefaultLabel(id int) Label {
	name := fmt.Sprintf("label %d", id)
	if id == 1 {
		name = "lesion"
	}
	return Label{ID: id, Name: name, Color: labelColors[max(id-1, 0)%len(labelColors)]}
}

// RGBA is the label's colour.
func (l Label) RGBA() color.RGBA {
	c, _ := parseColor(l.Color) // Labels.With and the store let in only valid ones
	return c
}

func parseColor(text string) (color.RGBA, error) {
	c := color.RGBA{A: 255}
	if _, err := fmt.Sscanf(text, "#%02x%02x%02x", &c.R, &c.G, &c.B); err != nil || len(text) != len("#rrggbb") {
		return c, fmt.Errorf("colour %q is not like #56b4e9", text)
	}
	return c, nil
}

func (l Label) validate() error {
	if l.ID < 1 || l.ID > MaxLabel {
		return fmt.Errorf("label number %d is not from 1 to %d", l.ID, MaxLabel)
	}
	if strings.TrimSpace(l.Name) == "" {
		return errors.New("a label needs a name")
	}
	_, err := parseColor(l.Color)
	return err
}

// Labels is a list in order of ID. Its methods return new lists.
type Labels []Label

// ByID returns the label with an ID, or its default.
func (ls Labels) ByID(id int) Label {
	if at := slices.IndexFunc(ls, func(l Label) bool { return l.ID == id }); at >= 0 {
		return ls[at]
	}
	return DefaultLabel(id)
}

// Named finds a label by name, in any letter case and Unicode form.
func (ls Labels) Named(name string) (Label, bool) {
	at := slices.IndexFunc(ls, func(l Label) bool { return study.NameKey(l.Name) == study.NameKey(name) })
	if at < 0 {
		return Label{}, false
	}
	return ls[at], true
}

// Next is a default label with the lowest ID that is free.
func (ls Labels) Next() Label {
	id := 1
	for slices.ContainsFunc(ls, func(l Label) bool { return l.ID == id }) {
		id++
	}
	return DefaultLabel(id)
}

// With adds a label, or replaces the one with its ID.
func (ls Labels) With(label Label) (Labels, error) {
	label.Name = strings.TrimSpace(label.Name)
	if err := label.validate(); err != nil {
		return ls, err
	}
	if other, taken := ls.Named(label.Name); taken && other.ID != label.ID {
		return ls, fmt.Errorf("there is already a label called %q", other.Name)
	}
	return Labels{label}.Merge(ls), nil
}

// Merge adds the labels of other whose IDs are missing.
func (ls Labels) Merge(other Labels) Labels {
	merged := slices.Concat(ls, other)
	slices.SortStableFunc(merged, func(a, b Label) int { return a.ID - b.ID })
	return slices.CompactFunc(merged, func(a, b Label) bool { return a.ID == b.ID })
}

// Covering adds a default label for each layer that has none.
func (ls Labels) Covering(layers Layers) Labels {
	var defaults Labels
	for id := range layers {
		defaults = append(defaults, DefaultLabel(id))
	}
	return ls.Merge(defaults)
}

func (ls Labels) validate() error {
	for _, label := range ls {
		if err := label.validate(); err != nil {
			return err
		}
	}
	return nil
}
