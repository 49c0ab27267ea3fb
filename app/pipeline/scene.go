package pipeline

import (
	"image"
	"image/color"

	"sonolens/app/annotation"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
	"sonolens/viewer/measure"
)

// MaskStyle is how a mask is drawn.
type MaskStyle string

// The styles. Difference colours what the mask adds to its reference and what it lacks.
const (
	Filled     MaskStyle = "fill"
	Outlined   MaskStyle = "outline"
	Hidden     MaskStyle = "hidden"
	Difference MaskStyle = "difference"
)

// MaskStyles lists every style.
func MaskStyles() []MaskStyle { return []MaskStyle{Filled, Outlined, Hidden, Difference} }

func (s MaskStyle) String() string { return string(s) }

// The colours of what is not a label.
var (
	ReferenceColor = color.NRGBA{R: 0xf0, G: 0xe4, B: 0x42, A: 0xff}
	HandleColor    = color.NRGBA{R: 0x2e, G: 0xf0, B: 0xb4, A: 0xff}
	ExtraColor     = color.NRGBA{R: 0xff, G: 0x6a, B: 0x1a, A: 0xff}
	MissingColor   = color.NRGBA{R: 0x2b, G: 0x8c, B: 0xff, A: 0xff}
	CaliperColor   = color.NRGBA{R: 0xff, G: 0xff, B: 0xff, A: 0xff}
)

// Look is the choices that decide how a frame is shown, in the window and in exports alike.
type Look struct {
	Comparison viewer.Comparison
	Amount     float64 // the translation's share of a wipe or blend
	Levels     viewer.Levels
	Style      MaskStyle
	Opacity    float64 // of a mask's fill
}

// DefaultLook is how the window starts.
var DefaultLook = Look{Comparison: viewer.SideBySide, Amount: 0.5, Levels: viewer.FullLevels, Style: Filled, Opacity: 0.25}

// Marks is what has been drawn and measured on a frame. Any part may be absent.
type Marks struct {
	Frame     int
	Area      image.Rectangle
	Layers    annotation.Layers
	Labels    annotation.Labels
	Reference *mask.Mask
	Calipers  []annotation.Caliper // of all frames
	Scale     measure.Calibration
}

// Overlay turns the marks into shapes and lines.
func (m Marks) Overlay(look Look) viewer.Overlay {
	overlay := viewer.Overlay{Shapes: m.shapes(look.Style, look.Opacity)}
	for _, caliper := range m.Calipers {
		if caliper.Frame == m.Frame {
			overlay.Lines = append(overlay.Lines, CaliperLines(caliper, m.Scale)...)
		}
	}
	if mmX, _, ok := m.Scale(m.Area.Min.Add(m.Area.Max).Div(2)); ok {
		overlay.MMPerPixel = mmX
	}
	return overlay
}

func (m Marks) shapes(style MaskStyle, opacity float64) []viewer.Shape {
	if style == Hidden {
		return nil
	}
	if style == Difference && m.Reference != nil {
		found := m.Layers.Union(m.Reference.Size())
		return []viewer.Shape{
			{Mask: found.Clone().Subtract(m.Reference), Fill: viewer.WithAlpha(ExtraColor, 0.65)},
			{Mask: m.Reference.Clone().Subtract(found), Fill: viewer.WithAlpha(MissingColor, 0.65)},
		}
	}
	var shapes []viewer.Shape
	if m.Reference != nil {
		shapes = append(shapes, viewer.Shape{Mask: m.Reference, Outline: viewer.WithAlpha(ReferenceColor, 0.8)})
	}
	for _, id := range m.Layers.IDs() {
		tint := m.Labels.ByID(id).RGBA()
		shape := viewer.Shape{Mask: m.Layers[id], Outline: viewer.WithAlpha(tint, 1)}
		if style != Outlined {
			shape.Fill = viewer.WithAlpha(tint, opacity)
		}
		shapes = append(shapes, shape)
	}
	return shapes
}

// ShowsSupplied reports whether an unedited mask is drawn as a mask. It is also the
// reference, whose outline is enough unless it has several labels.
func ShowsSupplied(supplied annotation.Layers, style MaskStyle) bool {
	return len(supplied) > 1 || style == Difference
}
