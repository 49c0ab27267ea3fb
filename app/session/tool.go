package session

import (
	"image"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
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
	Round      bool // it works within the brush's circle
	edits      bool // it changes the mask, which is therefore shown
	press      func(*Session, Pointer) *gesture
}

// The tools.
var (
	SeedTool      = &Tool{Name: "Contour", Hint: "Click a lesion or box it; right-click what is not part of it. Enter accepts."}
	BrushTool     = &Tool{Name: "Brush", Hint: "Drag to paint; the right button erases. [ and ] change the size.", Round: true, edits: true}
	EraserTool    = &Tool{Name: "Eraser", Hint: "Drag to erase. [ and ] change the size.", Round: true, edits: true}
	PolygonTool   = &Tool{Name: "Polygon", Hint: "Click the corners, then the first again or Enter. Start with the right button to subtract.", edits: true}
	LassoTool     = &Tool{Name: "Lasso", Hint: "Drag around what to add; the right button subtracts.", edits: true}
	PushTool      = &Tool{Name: "Push", Hint: "Push the outline from inside or from outside.", Round: true, edits: true}
	PullTool      = &Tool{Name: "Drag", Hint: "Take hold of the outline and drag it.", edits: true}
	SnapTool      = &Tool{Name: "Snap", Hint: "Brush along a stretch of the outline to snap it to the edge.", Round: true, edits: true}
	CaliperTool   = &Tool{Name: "Caliper", Hint: "Drag to measure. Drag an end to move it; right-click removes it."}
	LevelsTool    = &Tool{Name: "Levels", Hint: "Drag across for the window, up and down for the level; right-click resets."}
	AreaTool      = &Tool{Name: "Scan area", Hint: "Drag a box around the scan, or drag a corner of the present one."}
	FillTool      = &Tool{Name: "Mark text", Hint: "Paint over burned-in text and calipers to fill them in; the right button unmarks.", Round: true}
	CalibrateTool = &Tool{Name: "Calibrate", Hint: "Drag along a known distance, such as the depth scale."}
)

// The handlers refer to the tools, so Go does not let them stand in the declarations.
func init() {
	for tool, press := range map[*Tool]func(*Session, Pointer) *gesture{
		SeedTool: (*Session).pressSeed, BrushTool: (*Session).pressBrush, EraserTool: (*Session).pressBrush,
		PushTool: (*Session).pressBrush, PolygonTool: (*Session).pressPolygon, LassoTool: (*Session).pressLasso,
		PullTool: (*Session).pressPull, SnapTool: (*Session).pressSnap, CaliperTool: (*Session).pressCaliper,
		LevelsTool: (*Session).pressLevels, AreaTool: (*Session).pressArea, FillTool: (*Session).pressFill,
		CalibrateTool: (*Session).pressCalibrate,
	} {
		tool.press = press
	}
}

// Pointer is the mouse over a picture.
type Pointer struct {
	At        r2.Vec  // in the image
	InView    r2.Vec  // as fractions of the pane
	Reach     float64 // how near, in the image's pixels, is near enough to take hold of a handle
	Secondary bool    // the right button, or Shift with the left
}

func (p Pointer) near(position r2.Vec) bool { return r2.Norm(r2.Sub(p.At, position)) <= p.Reach }

// A gesture lasts from a press to its release. Either function may be nil.
type gesture struct {
	move   func(Pointer)
	finish func()
}

// draft is what a gesture has drawn so far.
type draft struct {
	mask  *mask.Mask // takes the place of the current label's
	brush *mask.Mask // a stroke that is not part of the mask
	line  *viewer.Line

	calipers *[]annotation.Caliper // without the one in hand
}

type toolState struct {
	tool        *Tool
	label       int
	brushRadius float64
	pointer     *Pointer // nil when it is elsewhere
	gesture     *gesture
	draft       draft

	corners     []r2.Vec // of the polygon being drawn
	subtracting bool
	calibrating *[2]image.Point // a distance that waits for its length
}

// Tool is the tool in hand.
func (s *Session) Tool() *Tool { return s.tool }

// SetTool takes up another tool.
func (s *Session) SetTool(tool *Tool) {
	s.finishDrawing()
	s.tool, s.calibrating, s.message = tool, nil, ""
	s.notify(ControlsChanged | OverlayChanged | StatusChanged)
}

// BrushRadius is in the scan's pixels.
func (s *Session) BrushRadius() float64 { return s.brushRadius }

// SetBrushRadius changes the size of every round tool.
func (s *Session) SetBrushRadius(radius float64) {
	s.brushRadius = min(max(radius, 0.5), MaxBrushRadius)
	s.notify(ControlsChanged | OverlayChanged)
}

// Press starts a gesture with the tool in hand, or on a wipe's divider.
func (s *Session) Press(p Pointer) {
	s.Release()
	if s.pointer = &p; s.shown == nil {
		return
	}
	if s.gesture = s.pressDivider(p); s.gesture == nil {
		if s.tool != LevelsTool {
			s.ShowFrame(s.FrameIndex()) // a cine stops on the frame that the user sees
			s.holdFrame()
		}
		s.gesture = s.tool.press(s, p)
	}
	s.Move(p)
	s.notify(OverlayChanged)
}

// holdFrame keeps another frame that is on its way from replacing the one on screen.
func (s *Session) holdFrame() {
	if s.loading.wanted() && keyOf(s.shown.doc.Case, s.FrameIndex(), s.Setup()) == s.shown.key {
		s.loading.drop()
	}
}

// Move follows the pointer, pressed or not.
func (s *Session) Move(p Pointer) {
	s.pointer = &p
	change := StatusChanged
	if s.gesture != nil && s.gesture.move != nil {
		s.gesture.move(p)
		change |= OverlayChanged
	}
	if len(s.corners) > 0 || s.look.Comparison == viewer.Magnify || s.drawsBrush() {
		change |= OverlayChanged
	}
	s.notify(change)
}

// Leave notes that the pointer is no longer over a picture.
func (s *Session) Leave() {
	s.pointer = nil
	s.notify(StatusChanged | OverlayChanged)
}

// Release ends the gesture, if there is one.
func (s *Session) Release() {
	g := s.gesture
	if s.gesture = nil; g == nil {
		return
	}
	if g.finish != nil {
		g.finish()
	}
	s.draft = draft{}
	s.notify(OverlayChanged | ControlsChanged)
}

// finishDrawing keeps whatever is half drawn, before something else takes over.
func (s *Session) finishDrawing() {
	s.Release()
	s.closePolygon()
}

// cancelDrawing drops whatever is half drawn, and reports whether there was any.
func (s *Session) cancelDrawing() bool {
	drawing := s.gesture != nil || len(s.corners) > 0 || s.calibrating != nil
	s.gesture, s.draft, s.corners, s.calibrating = nil, draft{}, nil, nil
	s.notify(OverlayChanged | ControlsChanged)
	return drawing
}

// clamp returns the pixel of area that is nearest to a position.
func clamp(position r2.Vec, area image.Rectangle) image.Point {
	p := mask.Pixel(position)
	return image.Pt(min(max(p.X, area.Min.X), area.Max.X-1), min(max(p.Y, area.Min.Y), area.Max.Y-1))
}
