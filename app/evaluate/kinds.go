package evaluate

import (
	"cmp"
	"image/color"

	"sonolens/app/outline"
	"sonolens/app/report/plots"
)

// tracer stands among the methods for whoever traced the study's own masks.
const tracer outline.MethodName = "traced"

// methodColors keep each method the same in every plot. Any other is drawn in otherColor.
var (
	methodColors = map[outline.MethodName]color.NRGBA{
		outline.Translation: plots.Orange, outline.Scan: plots.SkyBlue, outline.Blank: plots.Grey,
		outline.Assistant: plots.Green, outline.Automatic: plots.Purple,
		outline.Annotations: plots.Vermilion, outline.Folder: plots.Blue, tracer: plots.Vermilion,
	}
	otherColor = color.NRGBA{R: 0xb8, G: 0xa8, B: 0x10, A: 255}
)

func seriesOf(method outline.MethodName) plots.Series {
	series := plots.Series{Name: method.Title(), Color: cmp.Or(methodColors[method], otherColor)}
	if method == tracer {
		series.Name = "Traced masks"
	}
	return series
}

// Reference is the mask that a method's is scored against.
type Reference string

// The references.
const (
	Traced      Reference = "traced"      // the union of the case's own masks
	Resegmented Reference = "resegmented" // MorphGAC on the raw scan, from the same clicks and settings
)

// References lists both references.
func References() []Reference { return []Reference{Traced, Resegmented} }

func (r Reference) String() string { return string(r) }

// Title names the reference for people.
func (r Reference) Title() string {
	if r == Traced {
		return "traced masks"
	}
	return "re-segmented scan"
}

// applies is false for the raw scan's contour against itself.
func (r Reference) applies(m outline.MethodName) bool { return r != Resegmented || m != outline.Scan }

// Status says whether a case was scored, and if not, why.
type Status string

// The statuses.
const (
	Scored Status = "scored"
	Normal Status = "normal"  // its masks are empty or its class is normal, so there is nowhere to click
	NoMask Status = "no mask" // nothing to score against
	Failed Status = "failed"  // unreadable, or a network failed on it
)
