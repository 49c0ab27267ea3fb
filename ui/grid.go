package ui

import (
	"fmt"
	"image/color"
	"math"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/session"
	"sonolens/segmenter"
	"sonolens/ui/control"
	"sonolens/viewer"
)

// gridView shows the selected contour over alpha and sigma. Its widgets are made for the first grid, and kept.
type gridView struct {
	session        *session.Session
	content        *fyne.Container
	hint, table    fyne.CanvasObject
	shown          *session.Grid
	alphas, sigmas []*canvas.Text
	cells          []*gridCell
}

func newGridView(s *session.Session) *gridView {
	hint := &widget.Label{Text: "Click inside a lesion to see its contour\nat other values of alpha and sigma.", Alignment: fyne.TextAlignCenter}
	g := &gridView{session: s, hint: container.NewCenter(hint)}
	g.content = container.NewStack(g.hint)
	return g
}

func (g *gridView) refresh() {
	grid := g.session.Grid()
	if grid != nil && g.table == nil {
		g.build(grid)
	}
	if setShown(g.hint, grid == nil); g.table != nil {
		control.SetVisible(g.content, g.table, grid != nil)
	}
	if grid != nil && grid != g.shown {
		for i, text := range g.alphas {
			text.Text = fmt.Sprintf("α %g", grid.Alphas[i])
		}
		for i, text := range g.sigmas {
			text.Text = fmt.Sprintf("σ %g", grid.Sigmas[i])
		}
		for i, c := range g.cells {
			c.show(grid.Cells[i])
		}
		g.content.Refresh()
	}
	g.shown = grid
	params := g.session.Contour().Params
	for _, c := range g.cells {
		c.display(c.cell.Alpha == params.Alpha && c.cell.Sigma == params.Sigma)
	}
}

func smallText() *canvas.Text {
	return &canvas.Text{Text: " ", TextSize: 11, Color: theme.Color(theme.ColorNameForeground), Alignment: fyne.TextAlignCenter}
}

func (g *gridView) build(grid *session.Grid) {
	const axisWidth = 40
	axis := func(into *fyne.Container, count int) (texts []*canvas.Text) {
		for i := range count {
			texts = append(texts, smallText())
			into.Add(texts[i])
		}
		return texts
	}
	alphas, sigmas := container.NewGridWithRows(len(grid.Alphas)), container.NewGridWithColumns(len(grid.Sigmas))
	g.alphas, g.sigmas = axis(alphas, len(grid.Alphas)), axis(sigmas, len(grid.Sigmas))
	cells := container.NewGridWithColumns(len(grid.Sigmas))
	for range grid.Cells {
		c := newGridCell(g.session)
		g.cells, cells.Objects = append(g.cells, c), append(cells.Objects, c)
	}
	top := container.NewBorder(nil, nil, control.Width(axisWidth, &canvas.Rectangle{}), nil, sigmas)
	g.table = container.NewPadded(container.NewBorder(top, nil, control.Width(axisWidth, alphas), nil, cells))
	g.content.Add(g.table)
}

type gridCell struct {
	widget.BaseWidget
	session *session.Session
	cell    session.Cell
	picture *canvas.Image
	caption *canvas.Text
	frame   *canvas.Rectangle
}

func newGridCell(s *session.Session) *gridCell {
	c := &gridCell{
		session: s, caption: smallText(), picture: &canvas.Image{FillMode: canvas.ImageFillContain, ScaleMode: canvas.ImageScaleFastest},
		frame: &canvas.Rectangle{FillColor: color.Transparent, StrokeColor: theme.Color(theme.ColorNamePrimary)},
	}
	c.ExtendBaseWidget(c)
	return c
}

func (c *gridCell) CreateRenderer() fyne.WidgetRenderer {
	card := canvas.NewRectangle(theme.Color(theme.ColorNameInputBackground))
	return widget.NewSimpleRenderer(container.NewStack(card, container.NewBorder(nil, c.caption, nil, nil, c.picture), c.frame))
}

func (c *gridCell) show(cell session.Cell) {
	c.cell, c.picture.Image, c.caption.Text, c.caption.Color = cell, cell.Picture, " ", theme.Color(theme.ColorNameForeground)
	if !math.IsNaN(cell.Dice) {
		c.caption.Text = fmt.Sprintf("Dice %.2f", cell.Dice)
	}
	if word, worrying := map[segmenter.End]string{segmenter.Leaked: "leak", segmenter.Moving: "growing"}[cell.End]; worrying {
		c.caption.Text, c.caption.Color = strings.TrimPrefix(c.caption.Text, "Dice ")+" "+word, viewer.SyntheticColor
	}
}

// MinSize lets the captions run over rather than widen the window.
func (c *gridCell) MinSize() fyne.Size { return fyne.NewSquareSize(24) }

func (c *gridCell) display(chosen bool) {
	if width := map[bool]float32{true: 2}[chosen]; width != c.frame.StrokeWidth {
		c.frame.StrokeWidth = width
		c.frame.Refresh()
	}
}

func (c *gridCell) Tapped(*fyne.PointEvent) { c.session.UseCell(c.cell) }

func (c *gridCell) Cursor() desktop.Cursor { return desktop.PointerCursor }
