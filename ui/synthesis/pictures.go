package synthesis

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/synthesis"
	"sonolens/inference/synth/heart"
	"sonolens/ui/control"
)

// pictures shows a preview: three large pictures over the heart and a legend.
type pictures struct {
	content                            *fyne.Container
	labels, drawn, synthetic, portrait *pane
	note                               *widget.Label
	legend                             *fyne.Container
	listed                             []heart.Part
}

type pane struct {
	content fyne.CanvasObject
	title   *widget.Label
	image   *canvas.Image
}

func newPane(title string) *pane {
	p := &pane{title: control.NewLine(), image: &canvas.Image{FillMode: canvas.ImageFillContain, ScaleMode: canvas.ImageScaleFastest}}
	p.title.Text, p.title.Alignment = title, fyne.TextAlignCenter
	p.content = container.NewBorder(p.title, nil, nil, nil, p.image)
	return p
}

func (p *pane) show(picture *image.RGBA) {
	if p.image.Hidden = picture == nil; picture != nil {
		p.image.Image = picture
	}
	p.image.Refresh()
}

func newPictures() *pictures {
	p := &pictures{
		labels: newPane("Labels"), drawn: newPane("Pseudo-image"), synthetic: newPane("Synthetic image"), portrait: newPane("The plane, from the front"),
		note: control.NewParagraph(""), legend: container.NewGridWithColumns(2),
	}
	about := container.NewVBox(p.note, container.NewPadded(p.legend))
	p.content = container.New(layout{}, p.labels.content, p.drawn.content, p.synthetic.content, p.portrait.content, about)
	return p
}

// show empties the pictures on an error, so that none passes for the present scene's.
func (p *pictures) show(scene synthesis.Scene, preview *synthesis.Preview, err error) {
	if err != nil {
		preview = &synthesis.Preview{}
	}
	p.labels.show(preview.Labels)
	p.drawn.show(preview.Drawn)
	title := "Pseudo-image"
	if scene.Generator != nil {
		title = "The model's input"
	}
	control.SetText(p.drawn.title, title)
	p.synthetic.show(preview.Synthetic)
	p.portrait.show(preview.Portrait)
	p.list(preview.Parts)

	importance, note := widget.MediumImportance, fmt.Sprintf("From %s. Probe: %s. %.2f mm a pixel.", scene.Hearts.Description, scene.View.Probe, preview.MMPerPixel)
	switch {
	case err != nil:
		importance, note = widget.DangerImportance, err.Error()
	case len(preview.Missing) > 0:
		importance, note = widget.WarningImportance, "This plane misses the view's "+names(preview.Missing)+"."
	case len(preview.Unwanted) > 0:
		importance, note = widget.WarningImportance, "This plane cuts what the view should not show: "+names(preview.Unwanted)+"."
	}
	p.note.Importance = importance
	control.SetText(p.note, note)
}

func names(parts []heart.Part) string {
	var names []string
	for _, part := range parts {
		names = append(names, part.String())
	}
	return strings.Join(names, ", ")
}

func (p *pictures) list(parts []heart.Part) {
	if slices.Equal(parts, p.listed) {
		return
	}
	p.listed, p.legend.Objects = parts, nil
	for _, part := range parts {
		swatch := canvas.NewRectangle(part.Color())
		swatch.SetMinSize(fyne.NewSquareSize(theme.TextSize()))
		name := canvas.NewText(" "+part.Label(), theme.Color(theme.ColorNameForeground))
		p.legend.Objects = append(p.legend.Objects, container.NewHBox(container.NewCenter(swatch), name))
	}
	p.content.Objects[len(p.content.Objects)-1].Refresh()
}

// layout keeps the three pictures square and as large as leaves room for the row below.
type layout struct{}

const lowerRow = 220

func (layout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(480, 160+lowerRow) }

func (layout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	gap, title := theme.Padding(), objects[0].MinSize().Height
	column := (size.Width - gap) / 3
	upper := min(column-gap+title, size.Height-lowerRow)
	lower := min(size.Height-upper-gap, upper)
	for i, object := range objects {
		object.Move(fyne.NewPos(gap+float32(i%3)*column, float32(i/3)*upper))
	}
	for _, object := range objects[:3] {
		object.Resize(fyne.NewSize(column-gap, upper))
	}
	objects[3].Resize(fyne.NewSize(column-gap, lower))
	objects[4].Resize(fyne.NewSize(2*column-gap, lower))
}
