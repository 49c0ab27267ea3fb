package viewport

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/session"
)

// handleReach is how near, in Fyne's units, the pointer must be to take hold of a handle.
const handleReach = 8

// held is what the mouse button that is down does.
type held int

const (
	nothing held = iota
	usingTool
	panning
)

var (
	_ desktop.Mouseable  = (*pane)(nil)
	_ desktop.Hoverable  = (*pane)(nil)
	_ desktop.Cursorable = (*pane)(nil)
	_ fyne.Draggable     = (*pane)(nil)
	_ fyne.Scrollable    = (*pane)(nil)
)

func (p *pane) pointerAt(at fyne.Position) session.Pointer {
	camera, size := p.viewport.camera, p.viewport.viewSize()
	return session.Pointer{
		At:     camera.ToImage(vec(at)),
		InView: r2.Vec{X: float64(at.X) / size.X, Y: float64(at.Y) / size.Y},
		Reach:  handleReach / camera.Zoom,
	}
}

func (p *pane) Cursor() desktop.Cursor { return desktop.CrosshairCursor }

// MouseDown starts a stroke, since Dragged comes only after the pointer has moved some way.
func (p *pane) MouseDown(event *desktop.MouseEvent) {
	p.release()
	p.viewport.pointer = vec(event.Position)
	if p.viewport.Panning || p.viewport.pointed == nil || event.Button == desktop.MouseButtonTertiary {
		p.held = panning
		return
	}
	pointer := p.pointerAt(event.Position)
	pointer.Secondary = event.Button == desktop.MouseButtonSecondary || event.Modifier&fyne.KeyModifierShift != 0
	p.held = usingTool
	p.viewport.pointed.Press(pointer)
}

func (p *pane) MouseUp(*desktop.MouseEvent) { p.release() }
func (p *pane) DragEnd()                    { p.release() }

func (p *pane) release() {
	if p.held == usingTool {
		p.viewport.pointed.Release()
	}
	p.held = nothing
}

// MouseMoved also carries drags with the right button, which never reach Dragged.
func (p *pane) MouseMoved(event *desktop.MouseEvent) { p.move(event.Position) }
func (p *pane) MouseIn(event *desktop.MouseEvent)    { p.move(event.Position) }
func (p *pane) Dragged(event *fyne.DragEvent)        { p.move(event.Position) }

func (p *pane) move(to fyne.Position) {
	v := p.viewport
	moved := r2.Sub(vec(to), v.pointer)
	v.hovered, v.pointer = p, vec(to)
	if p.held == panning {
		v.setCamera(v.camera.Panned(moved))
		return
	}
	if v.pointed != nil {
		v.pointed.Move(p.pointerAt(to))
	}
	v.showCursors()
}

// MouseOut ends a drag with the right button, whose release would go elsewhere.
func (p *pane) MouseOut() {
	p.release()
	p.viewport.hovered = nil
	if p.viewport.pointed != nil {
		p.viewport.pointed.Leave()
	}
	p.viewport.showCursors()
}

func (p *pane) Scrolled(event *fyne.ScrollEvent) {
	steps := min(max(float64(event.Scrolled.DY), -60), 60)
	p.viewport.setCamera(p.viewport.camera.Zoomed(math.Exp(steps/130), vec(event.Position)))
}
