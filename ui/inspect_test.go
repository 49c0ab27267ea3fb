package ui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"

	"sonolens/app/apptest"
	"sonolens/app/session"
)

func TestZoomKeysLeaveTheMaskAlone(t *testing.T) {
	w, settle := testWindow(t)
	before, fitted := w.session.Mask(), w.inspect.viewport.Magnification()
	for _, key := range []fyne.KeyName{fyne.KeyEqual, fyne.KeyEqual, fyne.KeyMinus} {
		w.Canvas().OnTypedKey()(&fyne.KeyEvent{Name: key})
	}
	if settle(); !w.session.Mask().Equal(before) || fmt.Sprintf("%.2f", w.inspect.viewport.Magnification()/fitted) != "1.25" {
		t.Errorf("the zoom went from %v to %v, or the mask changed", fitted, w.inspect.viewport.Magnification())
	}
}

// isInView reports whether a case's row lies wholly within the list.
func isInView(w *window, index int) bool {
	list, pitch := w.inspect.cases.list, newCaseRow(w.session).MinSize().Height+theme.Padding()
	top := float32(slices.Index(w.session.Rows(), session.Row{Case: index}))*pitch - list.GetScrollOffset()
	return top >= 0 && top+pitch <= list.Size().Height
}

func TestTheListFollowsTheCaseAndShowsHitsFromTheTop(t *testing.T) {
	w, settle := testWindow(t)
	folder := w.session.Study().Root
	first, _, _ := apptest.First(t, folder)
	for i := range 60 {
		apptest.Check(t, os.Link(first, filepath.Join(folder, fmt.Sprintf("copy %d.png", i))))
	}
	w.session.Open(folder)
	settle()
	w.session.Select(55)
	if settle(); !isInView(w, 55) || isInView(w, 0) {
		t.Errorf("at case 55 it has scrolled by %v", w.inspect.cases.list.GetScrollOffset())
	}
	w.inspect.cases.search.SetText("copy 1")
	if settle(); !isInView(w, w.session.Listed()[0]) {
		t.Errorf("the hits have scrolled by %v", w.inspect.cases.list.GetScrollOffset())
	}
}

func TestAPathCanBeTypedIntoTheFileDialog(t *testing.T) {
	w, settle := testWindow(t)
	first, _, _ := apptest.First(t, w.session.Study().Root)
	var chosen []string
	w.askFile("", func(path string) { chosen = append(chosen, path) })
	for _, typed := range []string{first + ".absent", filepath.Dir(first), ` "` + first + `" `} {
		field := w.Canvas().Focused()
		field.(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutSelectAll{})
		test.Type(field, typed)
		field.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
		settle()
	}
	if !slices.Equal(chosen, []string{first}) || w.Canvas().Overlays().Top() != nil {
		t.Errorf("it chose %q", chosen)
	}
}

func TestAToolsTipGivesItsKey(t *testing.T) {
	w, _ := testWindow(t)
	at := w.app.Driver().AbsolutePositionForObject(w.inspect.viewport.Content).AddXY(-22, 18)
	if test.MoveMouse(w.Canvas(), at); !strings.HasPrefix(w.tips.Text(), "Contour (C)") {
		t.Errorf("the tip is %q", w.tips.Text())
	}
	if test.TapCanvas(w.Canvas(), at); w.session.Tool() != session.ContourTool || w.tips.Text() != "" {
		t.Errorf("a click took up %s", w.session.Tool().Name)
	}
}
