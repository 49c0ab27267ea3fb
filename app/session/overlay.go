package session

import (
	"image/color"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/viewer"
)

var (
	gateColor       = color.NRGBA{R: 0x3d, G: 0x7b, B: 0xff, A: 0x58}
	unreliableColor = color.NRGBA{R: 0x9a, G: 0x3d, B: 0xff, A: 0x88}
	markColor       = color.NRGBA{R: 0xff, G: 0x4d, B: 0xd2, A: 0x70}
	scoredColor     = color.NRGBA{R: 0xff, G: 0x4d, B: 0xff, A: 0xff}
	selectedColor   = color.NRGBA{R: 0xff, G: 0xff, B: 0xff, A: 0xff}
)

// marksOn is what is drawn on a frame that has some layers. A mask that came with the scan
// and has not been touched is its own reference, and is drawn once.
func (s *Session) marksOn(f *shown, layers annotation.Layers, drafted bool) pipeline.Marks {
	record := f.doc.Record()
	marks := pipeline.Marks{
		Frame: f.key.index, Area: f.input.Area, Layers: layers, Labels: s.Labels(),
		Reference: f.reference, Calipers: record.Calipers, Scale: f.source.Scale(f.doc.Setup()),
	}
	if _, edited := record.Frames[f.key.index]; !edited && !drafted && f.reference != nil && !pipeline.ShowsSupplied(f.supplied, s.look.Style) {
		marks.Layers, marks.Reference = nil, layers.Union(f.doc.Size)
	}
	return marks
}

// Overlay is what to draw over every pane. Its lesions are the saved ones, or those that the gesture in progress will save.
func (s *Session) Overlay() viewer.Overlay {
	if s.shown == nil {
		return viewer.Overlay{}
	}
	lesions, layers := s.lesions, s.layers()
	if s.draft.lesions != nil {
		lesions = *s.draft.lesions
	}
	all := len(lesions.All)
	for number, g := range s.guards[s.frameID()] {
		if g.hidden {
			lesions = lesions.Without(number)
		}
	}
	if s.draft.lesions != nil || len(lesions.All) < all {
		layers = lesions.Layers()
	}
	marks := s.marksOn(s.shown, layers, s.draft.lesions != nil)
	if s.draft.calipers != nil {
		marks.Calipers = *s.draft.calipers
	}
	overlay := marks.Overlay(s.look)
	overlay.Shapes = append(s.underlay(), overlay.Shapes...)
	if selected, ok := lesions.Find(s.selected); ok && s.look.Style != pipeline.Hidden {
		overlay.Shapes = append(overlay.Shapes, viewer.Shape{Mask: selected.Pixels.Mask(lesions.Size), Outline: selectedColor})
		if corners := polygonLine(selected); corners != nil && len(s.polygon.corners) == 0 && (s.tool == PolygonTool || s.tool == SelectTool) {
			overlay.Lines = append(overlay.Lines, viewer.Line{Points: corners, Color: pipeline.HandleColor, Dots: true})
		}
	}
	if s.showReaders {
		overlay.Shapes = append(overlay.Shapes, s.readerShapes()...)
	}
	if scored := s.Scored(); scored != nil {
		scored.drawOn(&overlay)
	}
	if s.replayed != nil {
		overlay.Shapes = append(overlay.Shapes, viewer.Shape{Mask: s.replayed, Outline: pipeline.HandleColor})
	}
	if s.draft.brush != nil {
		overlay.Shapes = append(overlay.Shapes, viewer.Shape{Mask: s.draft.brush, Fill: markColor})
	} else if s.tool == FillTool {
		overlay.Shapes = append(overlay.Shapes, viewer.Shape{Mask: s.Setup().FillMask(s.shown.doc.Size), Fill: markColor})
	}
	overlay.Lines = append(overlay.Lines, s.handles()...)
	if s.look.Comparison == viewer.Magnify && s.pointer != nil && !s.ShowsGrid() {
		if picture := s.translationPane().Picture; picture != nil {
			overlay.Lens = &viewer.Lens{Picture: picture, Centre: s.pointer.At}
		}
	}
	return overlay
}

// underlay is the tints that lie under the masks.
func (s *Session) underlay() (shapes []viewer.Shape) {
	if s.gate != nil {
		shapes = append(shapes, viewer.Shape{Mask: s.gate, Fill: gateColor})
	}
	if areas := s.unreliable(); areas != nil {
		shapes = append(shapes, viewer.Shape{Mask: areas, Fill: unreliableColor})
	}
	return shapes
}

// drawsBrush reports whether the brush is an ellipse on screen, which the window's own cursor cannot show.
func (s *Session) drawsBrush() bool { return s.tool.Round && s.pointer != nil && s.Aspect() != 1 }

func (s *Session) handles() []viewer.Line {
	var lines []viewer.Line
	input := s.shown.input
	if box := boxLine(input.Area); s.tool == AreaTool && s.draft.line == nil {
		lines = append(lines, box)
	} else if input.Area != input.Frame.Bounds() {
		lines = append(lines, viewer.Line{Points: box.Points, Color: viewer.WithAlpha(box.Color, 0.25)})
	}
	if s.look.Comparison == viewer.Wipe {
		x := float64(viewer.WipeColumn(input.Frame.Size().X, s.look.Amount))
		lines = append(lines, viewer.Line{Points: []r2.Vec{{X: x}, {X: x, Y: float64(input.Frame.Size().Y)}}, Color: pipeline.CaliperColor})
	}
	if lesion, ok := s.latest(s.selected); ok && (s.tool.Method != "" || s.tool == SelectTool) {
		lines = append(lines, promptLines(promptOf(lesion.Source))...)
	}
	if len(s.polygon.corners) > 0 {
		polygon := s.outlineOf(slices.Clone(s.polygon.corners), s.polygon.subtract)
		if polygon.Dots = true; s.pointer != nil {
			polygon.Points = append(polygon.Points, s.pointer.At)
		}
		lines = append(lines, polygon)
	}
	if s.drawsBrush() {
		lines = append(lines, viewer.Line{Points: viewer.Circle(s.pointer.At, s.brushRadius), Color: pipeline.CaliperColor})
	}
	if s.calibrating != nil {
		lines = append(lines, s.calibrationLine(s.calibrating[0], s.calibrating[1]))
	}
	if s.draft.line != nil {
		lines = append(lines, *s.draft.line)
	}
	return lines
}
