package ui

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/ui/control"
)

// pathKind is what a file dialog lets the user choose.
type pathKind int

const (
	aFolder pathKind = iota
	aFile
	aFileOrFolder
)

// pathBrowser is a path that can be typed or pasted, over what its folder holds. Fyne's own dialog has no such field.
type pathBrowser struct {
	kind    pathKind
	surface fyne.Canvas
	path    *control.Entry
	list    *widget.List
	problem *widget.Label
	folder  string
	entries []browsed
}

type browsed struct {
	name     string
	isFolder bool
}

func (w *window) askFolder(start string, chosen func(string)) {
	w.askPath("Choose a folder", aFolder, start, chosen)
}
func (w *window) askFile(start string, chosen func(string)) {
	w.askPath("Choose a file", aFile, start, chosen)
}

func (w *window) askToOpen() {
	w.askPath("Open a folder or a scan", aFileOrFolder, "", func(path string) {
		w.lastFolder = filepath.Dir(path)
		w.session.Open(path)
	})
}

func (w *window) askPath(title string, kind pathKind, start string, chosen func(string)) {
	b := newPathBrowser(kind, w.Canvas())
	up := widget.NewButtonWithIcon("", theme.MoveUpIcon(), func() { b.enter(filepath.Dir(b.folder)) })
	sheet := dialog.NewCustomWithoutButtons(title, container.NewBorder(container.NewBorder(nil, nil, up, nil, b.path), b.problem, nil, nil, b.list), w.Window)
	choose := func() {
		if err := b.check(); err != nil {
			b.problem.SetText(err.Error())
			w.dispatcher.post(func() { w.Canvas().Focus(b.path) })
			return
		}
		sheet.Hide()
		chosen(b.typed())
	}
	sheet.SetButtons([]fyne.CanvasObject{widget.NewButton("Cancel", sheet.Hide), &widget.Button{Text: "Choose", Importance: widget.HighImportance, OnTapped: choose}})
	b.path.OnSubmitted, b.path.OnEscape = func(string) { choose() }, sheet.Hide
	sheet.Resize(fyne.NewSize(min(w.Canvas().Size().Width*0.8, 760), w.Canvas().Size().Height*0.8))
	w.takeKeys(sheet)
	sheet.Show()
	b.enter(cmp.Or(start, w.startFolder()))
	b.path.TypedShortcut(&fyne.ShortcutSelectAll{})
}

func newPathBrowser(kind pathKind, surface fyne.Canvas) *pathBrowser {
	b := &pathBrowser{kind: kind, surface: surface, path: control.NewEntry("Type or paste a path"), problem: control.NewLine()}
	b.problem.Importance = widget.WarningImportance
	b.list = widget.NewList(func() int { return len(b.entries) }, func() fyne.CanvasObject {
		return container.NewBorder(nil, nil, widget.NewIcon(nil), nil, control.NewLine())
	}, func(place int, row fyne.CanvasObject) {
		objects, entry := row.(*fyne.Container).Objects, b.entries[place]
		control.SetText(objects[0].(*widget.Label), entry.name)
		objects[1].(*widget.Icon).SetResource(map[bool]fyne.Resource{true: theme.FolderIcon(), false: theme.FileIcon()}[entry.isFolder])
	})
	b.list.OnSelected = func(place int) {
		b.list.UnselectAll()
		path := b.entries[place].name
		if !filepath.IsAbs(path) { // as a drive is
			path = filepath.Join(b.folder, path)
		}
		b.enter(path)
	}
	b.path.OnChanged = func(string) { b.read() }
	return b
}

// typed is the path in the field, without the quotes that a file manager may have copied, and with ~ for the home folder.
func (b *pathBrowser) typed() string {
	path := strings.Trim(strings.TrimSpace(b.path.Text), `"`)
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, _ := os.UserHomeDir()
		path = home + rest
	}
	return filepath.Clean(path)
}

func (b *pathBrowser) enter(path string) {
	b.path.SetText(path)
	b.path.CursorColumn = len([]rune(path))
	b.surface.Focus(b.path)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// read lists the folder that the path names, or else the one that it is in.
func (b *pathBrowser) read() {
	folder := b.typed()
	if !isFolder(folder) {
		folder = filepath.Dir(folder)
	}
	if control.SetText(b.problem, ""); folder == b.folder {
		return
	}
	found, _ := os.ReadDir(folder) // check says what is wrong with a path that is chosen
	var folders, files []browsed
	if folder == filepath.Dir(folder) { // there is no way up from one of Windows's drives to the others
		for _, drive := range drives() {
			folders = append(folders, browsed{drive, true})
		}
	}
	for _, entry := range found {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."):
		case entry.IsDir() || entry.Type() == os.ModeSymlink && isFolder(filepath.Join(folder, name)):
			folders = append(folders, browsed{name, true})
		case b.kind != aFolder:
			files = append(files, browsed{name, false})
		}
	}
	b.folder, b.entries = folder, slices.Concat(folders, files)
	b.list.ScrollToTop()
	b.list.Refresh()
}

// check lets a folder be new if the one above it is there, since results may be saved into it.
func (b *pathBrowser) check() error {
	info, err := os.Stat(b.typed())
	switch {
	case strings.TrimSpace(b.path.Text) == "":
		return errors.New("type a path, or pick one from the list")
	case err != nil && (b.kind != aFolder || !isFolder(filepath.Dir(b.typed()))):
		return err
	case err == nil && b.kind == aFile && info.IsDir():
		return errors.New("that is a folder; choose a file")
	case err == nil && b.kind == aFolder && !info.IsDir():
		return errors.New("that is a file; choose a folder")
	}
	return nil
}
