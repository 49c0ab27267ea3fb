package training

import (
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/ui/control"
)

// studyList holds further studies of a run, each with a button that takes it out.
type studyList struct {
	folders []string

	add     *widget.Button
	rows    *fyne.Container
	content *fyne.Container
}

func newStudyList(invitation string, askFolder func(start string, chosen func(string))) *studyList {
	l := &studyList{rows: container.NewVBox()}
	l.add = &widget.Button{Text: invitation, Icon: theme.ContentAddIcon(), Importance: widget.LowImportance, Alignment: widget.ButtonAlignLeading}
	l.add.OnTapped = func() { askFolder("", l.include) }
	l.content = container.NewVBox(l.add, l.rows)
	return l
}

func (l *studyList) include(folder string) {
	if !slices.Contains(l.folders, folder) {
		l.display(append(slices.Clone(l.folders), folder))
	}
}

func (l *studyList) display(folders []string) {
	l.folders, l.rows.Objects = folders, nil
	for i, folder := range folders {
		name := control.NewLine()
		name.SetText(filepath.Base(folder))
		remove := &widget.Button{Icon: theme.CancelIcon(), Importance: widget.LowImportance}
		remove.OnTapped = func() { l.display(slices.Delete(slices.Clone(folders), i, i+1)) }
		control.SetEnabled(remove, !l.add.Disabled())
		l.rows.Add(container.NewBorder(nil, nil, nil, remove, name))
	}
	l.content.Refresh()
}

func (l *studyList) setEnabled(enabled bool) {
	if enabled == l.add.Disabled() {
		control.SetEnabled(l.add, enabled)
		l.display(l.folders)
	}
}
