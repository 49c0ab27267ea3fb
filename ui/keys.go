package ui

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/driver/desktop"

	"sonolens/app"
)

var keyNames = map[string]fyne.KeyName{"Enter": fyne.KeyReturn, "Esc": fyne.KeyEscape, "PgUp": fyne.KeyPageUp, "PgDn": fyne.KeyPageDown}

// parseKey reads a key as the table writes it. Ctrl stands for Command on a Mac.
func parseKey(text string) desktop.CustomShortcut {
	var key desktop.CustomShortcut
	text, control := strings.CutPrefix(text, "Ctrl+")
	text, shift := strings.CutPrefix(text, "Shift+")
	if control {
		key.Modifier |= fyne.KeyModifierShortcutDefault
	}
	if shift {
		key.Modifier |= fyne.KeyModifierShift
	}
	key.KeyName = cmp.Or(keyNames[text], fyne.KeyName(text))
	return key
}

// bindKeys gives keys with Ctrl to Fyne as shortcuts. It has none without, so those are looked up here.
func (w *window) bindKeys() {
	plain := map[desktop.CustomShortcut]func(){}
	for _, c := range w.commands {
		for _, text := range c.keys {
			key, run := parseKey(text), w.byKey(c)
			var shortcut fyne.Shortcut = &key
			switch {
			case !strings.HasPrefix(text, "Ctrl+"):
				plain[key] = run
				continue
			case text == "Ctrl+Z":
				shortcut = &fyne.ShortcutUndo{}
			case text == "Ctrl+Y":
				shortcut = &fyne.ShortcutRedo{}
			}
			w.Canvas().AddShortcut(shortcut, func(fyne.Shortcut) { run() })
		}
	}
	shift := false
	w.Canvas().SetOnTypedKey(func(event *fyne.KeyEvent) {
		key := desktop.CustomShortcut{KeyName: event.Name}
		if event.Name == fyne.KeyEnter {
			key.KeyName = fyne.KeyReturn
		}
		if shift {
			key.Modifier = fyne.KeyModifierShift
		}
		if w.dialog != nil && len(w.Canvas().Overlays().List()) == 1 {
			w.answerDialog(key.KeyName)
		} else if run := plain[key]; run != nil {
			run()
		}
	})
	hold := func(down bool) func(*fyne.KeyEvent) {
		return func(event *fyne.KeyEvent) {
			switch event.Name {
			case fyne.KeySpace:
				w.inspect.viewport.Panning = down
			case desktop.KeyShiftLeft, desktop.KeyShiftRight:
				shift = down
			default: // a text field may have taken Shift's release
				if driver, ok := w.app.Driver().(desktop.Driver); ok {
					shift = driver.CurrentKeyModifiers()&fyne.KeyModifierShift != 0
				}
			}
		}
	}
	if c, ok := w.Canvas().(desktop.Canvas); ok {
		c.SetOnKeyDown(hold(true))
		c.SetOnKeyUp(hold(false))
	}
}

func (w *window) answerDialog(key fyne.KeyName) {
	if form, ok := w.dialog.(*dialog.FormDialog); ok && key == fyne.KeyReturn {
		form.Submit()
	} else if key == fyne.KeyEscape {
		w.dialog.Hide()
	}
}

// byKey keeps a key from editing a case that the user cannot see.
func (w *window) byKey(c command) func() {
	return func() {
		if w.Canvas().Overlays().Top() == nil && (w.inspecting() || c.menu == fileMenu || c.menu == helpMenu) {
			c.run()
		}
	}
}

func (w *window) mainMenu() *fyne.MainMenu {
	var menus []*fyne.Menu
	for _, c := range w.commands {
		if len(menus) == 0 || menus[len(menus)-1].Label != c.menu {
			menus = append(menus, fyne.NewMenu(c.menu))
		}
		if menu := menus[len(menus)-1]; !c.unlisted {
			menu.Items = append(menu.Items, w.menuItem(c))
		}
	}
	menus[0].Items = slices.Insert(menus[0].Items, 1, w.recentMenu())
	return fyne.NewMainMenu(menus...)
}

// shownKey is a menu item's key, for show alone: Fyne would run one that it
// recognised before a focused text field or an open dialog had its turn.
type shownKey struct{ desktop.CustomShortcut }

func (shownKey) ShortcutName() string { return "" }

func (w *window) menuItem(c command) *fyne.MenuItem {
	if c.title == "" {
		return fyne.NewMenuItemSeparator()
	}
	entry := fyne.NewMenuItem(c.title, func() {
		if c.menu != fileMenu && c.menu != helpMenu && c.menu != modelMenu {
			w.tabs.SelectIndex(0)
		}
		c.run()
	})
	if entry.IsQuit = c.title == "Quit"; len(c.keys) > 0 {
		entry.Shortcut = &shownKey{parseKey(c.keys[0])}
	}
	return entry
}

func (w *window) recentMenu() *fyne.MenuItem {
	recent := &fyne.MenuItem{Label: "Open recent", ChildMenu: fyne.NewMenu("")}
	for _, paths := range app.LoadSettings().Recent {
		if len(paths) == 0 {
			continue
		}
		label := filepath.Join(filepath.Base(filepath.Dir(paths[0])), filepath.Base(paths[0]))
		if len(paths) > 1 {
			label += " and others"
		}
		recent.ChildMenu.Items = append(recent.ChildMenu.Items, fyne.NewMenuItem(label, func() { w.session.Open(paths...) }))
	}
	recent.Disabled = len(recent.ChildMenu.Items) == 0
	return recent
}
