package realism

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app"
	"sonolens/app/realism/imageset"
	"sonolens/app/training"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

// sets is the part of the sidebar that the three evaluations share.
type sets struct {
	real, synthetic, exclude *control.Entry
	content                  fyne.CanvasObject
}

func newSets(host workspace.Host) *sets {
	s := &sets{real: control.NewEntry("Folder"), synthetic: control.NewEntry("One folder a line"), exclude: control.NewEntry("The generators' patients")}
	s.synthetic.MultiLine = true
	add := widget.NewButtonWithIcon("", theme.ContentAddIcon(), func() {
		host.AskFolder("", func(folder string) { s.synthetic.SetText(strings.Join(append(s.folders(), folder), "\n")) })
	})
	s.content = container.NewVBox(
		pathRow("Real", s.real, host.AskFolder),
		control.Row("Synthetic", container.NewBorder(nil, nil, nil, container.NewVBox(add), s.synthetic)),
		control.Row("Exclude", s.exclude))
	return s
}

func (s *sets) folders() (folders []string) {
	for line := range strings.Lines(s.synthetic.Text) {
		if line = strings.TrimSpace(line); line != "" {
			folders = append(folders, line)
		}
	}
	return folders
}

func (s *sets) read(r *reader) (realFolder string, synthetic []string, exclude imageset.Exclusion) {
	exclude, err := imageset.ParseExclusion(s.exclude.Text)
	r.err = errors.Join(r.err, err)
	return text(s.real), s.folders(), exclude
}

// pathRow is a path that can be typed or browsed for.
func pathRow(label string, entry *control.Entry, ask func(start string, chosen func(string))) fyne.CanvasObject {
	field, _ := control.WithBrowse(entry, ask)
	return control.Row(label, field)
}

func text(entry *control.Entry) string { return strings.TrimSpace(entry.Text) }

// outputFolder is what an entry names. An empty one is first given a new folder among the user's own.
func outputFolder(entry *control.Entry, kind string) string {
	if text(entry) == "" {
		entry.Display(training.UnusedFolder(filepath.Join(app.Home(), "realism", kind)))
	}
	return text(entry)
}

func newNumberEntry(value int) *control.Entry {
	entry := control.NewEntry("")
	entry.Display(strconv.Itoa(value))
	return entry
}

func newNote(text string) *widget.Label {
	note := control.NewParagraph(text)
	note.Importance = widget.LowImportance
	return note
}

// reader reads a form's fields, and gathers what is wrong with them.
type reader struct{ err error }

// number takes an empty field for 0.
func (r *reader) number(name, typed string) int {
	value, err := strconv.ParseUint(strings.TrimSpace(typed), 10, 31)
	if err != nil && strings.TrimSpace(typed) != "" {
		r.err = errors.Join(r.err, fmt.Errorf("%s %q is not a whole number", name, typed))
	}
	return int(value)
}
