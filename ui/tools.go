package ui

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/session"
)

type toolEntry struct {
	tool *session.Tool
	icon icon
	key  string
}

// toolGroups gives the strip of icons and the Tools menu.
var toolGroups = [][]toolEntry{
	{{session.ClickTool, clickIcon, "S"}, {session.ContourTool, contourIcon, "C"}},
	{
		{session.BrushTool, brushIcon, "B"}, {session.EraserTool, eraserIcon, "E"}, {session.PolygonTool, polygonIcon, "P"}, {session.LassoTool, lassoIcon, "L"},
		{session.PushTool, pushIcon, "U"}, {session.PullTool, pullIcon, "G"}, {session.SnapTool, snapIcon, "T"}, {session.SelectTool, selectIcon, "Shift+S"},
	},
	{
		{session.CaliperTool, caliperIcon, "M"}, {session.EllipseTool, ellipseIcon, "Shift+O"}, {session.AngleTool, angleIcon, "Shift+L"},
		{session.CalibrateTool, calibrateIcon, "Shift+M"}, {session.ArrowTool, arrowIcon, "Shift+A"}, {session.TextTool, textIcon, "Shift+T"},
	},
	{{session.LevelsTool, levelsIcon, "W"}, {session.AreaTool, areaIcon, "Shift+B"}, {session.FillTool, fillIcon, "Shift+X"}},
}

func newToolStrip(p *part) fyne.CanvasObject {
	s, strip := p.session, container.NewVBox()
	for _, group := range toolGroups {
		grid := container.NewGridWithColumns(2)
		for _, entry := range group {
			button := p.tips.Button(entry.icon.off, fmt.Sprintf("%s (%s). %s", entry.tool.Name, entry.key, entry.tool.Hint), func() { s.SetTool(entry.tool) })
			p.onChange(func() { button.Display(entry.icon.when(s.Tool() == entry.tool), s.Tool() == entry.tool) })
			grid.Add(button)
		}
		strip.Objects = append(strip.Objects, grid, widget.NewSeparator())
	}
	strip.Add(container.NewGridWithColumns(2,
		p.tips.Button(theme.ContentUndoIcon(), "Undo (Ctrl+Z)", s.Undo), p.tips.Button(theme.ContentRedoIcon(), "Redo (Ctrl+Y)", s.Redo)))
	return container.NewVScroll(container.NewPadded(strip))
}
