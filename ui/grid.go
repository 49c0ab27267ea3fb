package ui

import (
	"fmt"
	"image/color"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/session"
	"sonolens/segmenter"
	"sonolens/viewer"
)

// gridView shows the selected contour over alpha and sigma.
type gridView struct {
	session *session.Session
	content *fyne.Container
	shown   *session.Grid
	cells   []*gridCell
	hint    fyne.CanvasObject
}

func newGridView(s *session.Session) *gridView {
	hint := &widget.Label{Text: "Click inside a lesion to see its contour\nat other values of alpha and sigma.", Alignment: fyne.TextAlignCenter}
	g := &gridView{session: s, hint: container.NewCenter(hint)}
	g.content = container.NewStack(g.hint)
	return g
}

func (g *gridView) refresh() {
	if grid := g.session.Grid(); grid != g.shown {
		g.shown, g.cells, g.content.Objects = grid, nil, []fyne.CanvasObject{g.hint}
		if grid != nil {
			g.content.Objects[0] = g.build(grid)
		}
		g.content.Refresh()
	}
	params := g.session.Contour().Params
	for _, c := range g.cells {
		c.display(c.cell.Alpha == params.Alpha && c.cell.Sigma == params.Sigma)
	}
}

func (g *gridView) build(grid *session.Grid) fyne.CanvasObject {
	axis := func(into *fyne.Container, symbol string, values []float64) *fyne.Container {
		for _, value := range values {
			into.Add(container.NewCenter(&canvas.Text{Text: fmt.Sprintf("%s %g", symbol, value), TextSize: 11, Color: theme.Color(theme.ColorNameForeground)}))
		}
		return into
	}
	cells := container.NewGridWithColumns(len(grid.Sigmas))
	for _, cell := range grid.Cells {
		c := newGridCell(cell, func() { g.session.UseCell(cell) })
		g.cells, cells.Objects = append(g.cells, c), append(cells.Objects, c)
	}
	alphas := axis(container.NewGridWithRows(len(grid.Alphas)), "α", grid.Alphas)
	corner := &canvas.Rectangle{}
	corner.SetMinSize(fyne.NewSize(alphas.MinSize().Width, 0))
	sigmas := container.NewBorder(nil, nil, corner, nil, axis(container.NewGridWithColumns(len(grid.Sigmas)), "σ", grid.Sigmas))
	return container.NewPadded(container.NewBorder(sigmas, nil, alphas, nil, cells))
}

type gridCell struct {
	widget.BaseWidget
	cell   session.Cell
	frame  *canvas.Rectangle
	tapped func()
}

func newGridCell(cell session.Cell, tapped func()) *gridCell {
	c := &gridCell{cell: cell, tapped: tapped, frame: &canvas.Rectangle{FillColor: color.Transparent, StrokeColor: theme.Color(theme.ColorNamePrimary)}}
	c.ExtendBaseWidget(c)
	return c
}

func (c *gridCell) CreateRenderer() fyne.WidgetRenderer {
	caption := &canvas.Text{Text: " ", TextSize: 11, Color: theme.Color(theme.ColorNameForeground), Alignment: fyne.TextAlignCenter}
	if !math.IsNaN(c.cell.Dice) {
		caption.Text = fmt.Sprintf("Dice %.2f", c.cell.Dice)
	}
	if word, worrying := map[segmenter.End]string{segmenter.Leaked: "leak", segmenter.Moving: "growing"}[c.cell.End]; worrying {
		if caption.Text, caption.Color = word, viewer.SyntheticColor; !math.IsNaN(c.cell.Dice) {
			caption.Text = fmt.Sprintf("%.2f %s", c.cell.Dice, word)
		}
	}
	picture := &canvas.Image{Image: c.cell.Picture, FillMode: canvas.ImageFillContain, ScaleMode: canvas.ImageScaleFastest}
	card := canvas.NewRectangle(theme.Color(theme.ColorNameInputBackground))
	return widget.NewSimpleRenderer(container.NewStack(card, container.NewBorder(nil, caption, nil, nil, picture), c.frame))
}

// MinSize lets the captions run over rather than widen the window.
func (c *gridCell) MinSize() fyne.Size { return fyne.NewSquareSize(24) }

func (c *gridCell) display(chosen bool) {
	if width := map[bool]float32{true: 2}[chosen]; width != c.frame.StrokeWidth {
		c.frame.StrokeWidth = width
		c.frame.Refresh()
	}
}

func (c *gridCell) Tapped(*fyne.PointEvent) { c.tapped() }

func (c *gridCell) Cursor() desktop.Cursor { return desktop.PointerCursor }
