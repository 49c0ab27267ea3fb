package session

import (
	"image"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
)

const (
	defaultBrushRadius = 8
	// MaxBrushRadius is in the scan's pixels.
	MaxBrushRadius = 200
)

// Tool is what the pointer does on the pictures.
type Tool struct {
	Name, Hint string
	Round      bool               // it works within the brush's circle
	Edits      bool               // it changes lesions
	Method     outline.MethodName // that answers its clicks, if it outlines from them
	kind       annotation.CaliperKind
	press      func(*Session, Pointer) *gesture
}

// The tools.
var (
	SelectTool    = &Tool{Name: "Select", Hint: "Click a lesion to select it. Drag its clicks or corners.", Edits: true}
	ClickTool     = &Tool{Name: "Click", Hint: "Click a lesion or drag a box around it. Right-click what is not part of it.", Edits: true, Method: outline.Assistant}
	ContourTool   = &Tool{Name: "Contour", Hint: "Click inside a lesion to grow a contour, then tune alpha and sigma.", Edits: true, Method: outline.MorphGAC}
	BrushTool     = &Tool{Name: "Brush", Hint: "Drag to paint; the right button erases. [ and ] change the size.", Round: true, Edits: true}
	EraserTool    = &Tool{Name: "Eraser", Hint: "Drag to erase. [ and ] change the size.", Round: true, Edits: true}
	PolygonTool   = &Tool{Name: "Polygon", Hint: "Click the corners, then Enter; drag them afterwards. Start with the right button to subtract.", Edits: true}
	LassoTool     = &Tool{Name: "Lasso", Hint: "Drag around what to add; the right button subtracts.", Edits: true}
	PushTool      = &Tool{Name: "Push", Hint: "Push the outline from inside or from outside.", Round: true, Edits: true}
	PullTool      = &Tool{Name: "Drag", Hint: "Take hold of the outline and drag it.", Edits: true}
	SnapTool      = &Tool{Name: "Snap", Hint: "Brush along a stretch of the outline to snap it to the edge.", Round: true, Edits: true}
	CaliperTool   = &Tool{Name: "Distance", Hint: "Drag to measure. Drag a point to move it; right-click removes it."}
	EllipseTool   = &Tool{Name: "Ellipse", Hint: "Drag along one axis, then click to set the other.", kind: annotation.Ellipse}
	AngleTool     = &Tool{Name: "Angle", Hint: "Drag along one arm to the vertex, then click the end of the other.", kind: annotation.Angle}
	ArrowTool     = &Tool{Name: "Arrow", Hint: "Drag away from what it points at, then type its text or press Enter.", kind: annotation.Arrow}
	TextTool      = &Tool{Name: "Text", Hint: "Click where it goes, type, and press Enter.", kind: annotation.Text}
	CalibrateTool = &Tool{Name: "Calibrate", Hint: "Drag along a known distance, such as the depth scale, and type its length."}
	LevelsTool    = &Tool{Name: "Window and level", Hint: "Drag across for the window, up and down for the level; right-click resets."}
	AreaTool      = &Tool{Name: "Scan area", Hint: "Drag a box around the scan, or drag a corner of the present one."}
	FillTool      = &Tool{Name: "Mark text", Hint: "Paint over burned-in text and calipers to fill them in; the right button unmarks.", Round: true}
)

// The handlers refer to the tools, so Go does not let them stand in the declarations.
func init() {
	handle := func(press func(*Session, Pointer) *gesture, tools ...*Tool) {
		for _, tool := range tools {
			tool.press = press
		}
	}
	handle((*Session).pressSelect, SelectTool)
	handle((*Session).pressClick, ClickTool, ContourTool)
	handle((*Session).pressBrush, BrushTool, EraserTool, PushTool)
	handle((*Session).pressPolygon, PolygonTool)
	handle((*Session).pressLasso, LassoTool)
	handle((*Session).pressPull, PullTool)
	handle((*Session).pressSnap, SnapTool)
	handle((*Session).pressCaliper, CaliperTool, EllipseTool, AngleTool, ArrowTool, TextTool)
	handle((*Session).pressCalibrate, CalibrateTool)
	handle((*Session).pressLevels, LevelsTool)
	handle((*Session).pressArea, AreaTool)
	handle((*Session).pressFill, FillTool)
}

// Pointer is the mouse over a picture.
type Pointer struct {
	At        r2.Vec  // in the image
	InView    r2.Vec  // as fractions of the pane
	Reach     float64 // how near, in the image's pixels, is near enough to take hold of a handle
	Secondary bool    // the right button, or Shift with the left
}

func (p Pointer) near(position r2.Vec) bool { return r2.Norm(r2.Sub(p.At, position)) <= p.Reach }

// A gesture lasts from a press to its release. Any part may be nil.
type gesture struct {
	move   func(Pointer)
	finish func()
	// then takes over at the release, and lasts until the next press: it places a third point, or waits for a text.
	then     func() *gesture
	released bool
}

// draft is what a gesture has drawn so far.
type draft struct {
	lesions  *edit.Lesions         // shown in place of the saved ones, and saved as they are shown
	calipers *[]annotation.Caliper // likewise
	caption  *annotation.Caliper   // the one of calipers whose text is being typed
	brush    *mask.Mask            // a stroke that is not part of the mask
	line     *viewer.Line
}

type toolState struct {
	tool        *Tool
	brushRadius float64
	pointer     *Pointer // nil when it is elsewhere
	gesture     *gesture
	draft       draft
	polygon     polygon
	calibrating *[2]image.Point // a distance that waits for its length
}

// Tool is the tool in hand.
func (s *Session) Tool() *Tool { return s.tool }

// SetTool takes up another tool.
func (s *Session) SetTool(tool *Tool) {
	s.act(func() {
		s.endReplay()
		s.tool, s.calibrating, s.message = tool, nil, ""
	})
}

// BrushRadius is in the scan's pixels.
func (s *Session) BrushRadius() float64 { return s.brushRadius }

// SetBrushRadius changes the size of every round tool.
func (s *Session) SetBrushRadius(radius float64) {
	s.update(func() { s.brushRadius = min(max(radius, 0.5), MaxBrushRadius) })
}

// Press starts a gesture with the tool in hand, or on a wipe's divider.
func (s *Session) Press(p Pointer) {
	s.update(func() {
		placing := s.gesture != nil && s.gesture.released
		if placing {
			s.Move(p)
		}
		if s.endGesture(); placing || s.shown == nil {
			return
		}
		if s.gesture = s.pressDivider(p); s.gesture == nil {
			if s.tool != LevelsTool {
				s.holdFrame()
			}
			if s.tool.Edits {
				s.showMasks()
			}
			s.gesture = s.tool.press(s, p)
		}
		s.Move(p)
	})
}

// holdFrame stops a cine on the frame that the user sees.
func (s *Session) holdFrame() {
	if s.pause(); s.frameIndex != s.FrameIndex() {
		s.frameIndex = s.FrameIndex()
		s.loading.Drop()
	}
}

// Move follows the pointer, pressed or not. A move only draws, unless its gesture calls update.
func (s *Session) Move(p Pointer) {
	s.pointer = &p
	change := StatusChanged
	if s.gesture != nil && s.gesture.move != nil {
		s.gesture.move(p)
		change |= OverlayChanged
	}
	if len(s.polygon.corners) > 0 || s.look.Comparison == viewer.Magnify || s.drawsBrush() {
		change |= OverlayChanged
	}
	s.notify(change)
}

// Leave notes that the pointer is no longer over a picture.
func (s *Session) Leave() {
	s.pointer = nil
	s.notify(StatusChanged | OverlayChanged)
}

// Release ends the gesture, if there is one, or goes on to its second part.
func (s *Session) Release() {
	g := s.gesture
	if g == nil || g.released {
		return
	}
	s.update(func() {
		if g.then != nil {
			if next := g.then(); next != nil {
				s.gesture, next.released = next, true
				return
			}
		}
		s.endGesture()
	})
}

func (s *Session) endGesture() {
	g := s.gesture
	if s.gesture = nil; g == nil {
		return
	}
	if g.finish != nil {
		g.finish()
	}
	s.draft = draft{}
}

// finishDrawing keeps whatever is half drawn, as it is shown.
func (s *Session) finishDrawing() {
	s.endGesture()
	s.closePolygon()
}

// cancelDrawing drops whatever is half drawn, and reports whether there was any.
func (s *Session) cancelDrawing() bool {
	drawing := s.gesture != nil || len(s.polygon.corners) > 0 || s.calibrating != nil
	s.gesture, s.draft, s.polygon, s.calibrating = nil, draft{}, polygon{}, nil
	return drawing
}

// Accept finishes what is half drawn, or else the selected lesion, so that the tools start a new one.
func (s *Session) Accept() {
	drawing := s.gesture != nil || len(s.polygon.corners) > 0
	s.act(func() {
		if !drawing {
			s.acceptTrial()
			s.selected = 0
		}
	})
}

// Cancel drops what is half drawn or has not appeared yet, or else lets go of the selected lesion and a scored outline.
func (s *Session) Cancel() {
	s.update(func() {
		if !s.cancelDrawing() && !s.dropRequest() {
			s.selected, s.scored = 0, nil
		}
	})
}

// clamp returns the pixel of area that is nearest to a position.
func clamp(position r2.Vec, area image.Rectangle) image.Point {
	p := mask.Pixel(position)
	return image.Pt(min(max(p.X, area.Min.X), area.Max.X-1), min(max(p.Y, area.Min.Y), area.Max.Y-1))
}
