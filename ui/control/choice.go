package control

import (
	"slices"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// Choice is a drop-down list of values.
type Choice[T comparable] struct {
	widget.Select
	forward
	values []T
	name   func(T) string
}

// NewChoice shows each value under its name, and calls chosen when the user picks one.
func NewChoice[T comparable](values []T, name func(T) string, chosen func(T)) *Choice[T] {
	c := &Choice[T]{name: name}
	c.owner, c.PlaceHolder = c, " "
	c.OnChanged = func(string) {
		Unfocus(c)
		chosen(c.values[c.SelectedIndex()])
	}
	c.ExtendBaseWidget(c)
	c.SetValues(values)
	return c
}

// SetValues replaces what there is to choose from.
func (c *Choice[T]) SetValues(values []T) {
	if slices.Equal(values, c.values) {
		return
	}
	c.values, c.Options = values, nil
	for _, value := range values {
		c.Options = append(c.Options, c.name(value))
	}
	c.Refresh()
}

// Display selects a value without calling back.
func (c *Choice[T]) Display(value T) {
	if name := c.name(value); name != c.Selected {
		c.Selected = name
		c.Refresh()
	}
}

// TypedKey keeps the keys that open the list.
func (c *Choice[T]) TypedKey(event *fyne.KeyEvent) {
	if event.Name == fyne.KeyUp || event.Name == fyne.KeyDown {
		c.Select.TypedKey(event)
	} else {
		c.typed(event)
	}
}

// Title is a value's own name with a capital, for NewChoice.
func Title[T interface{ String() string }](value T) string { return Capital(value.String()) }

// Capital starts a text with one.
func Capital(name string) string {
	_, size := utf8.DecodeRuneInString(name)
	return strings.ToUpper(name[:size]) + name[size:]
}
