package evaluate

import (
	"image/color"

	"sonolens/app/report/plots"
)

// Method is a way to come by a mask. Its value names it in flags and files.
type Method string

// The methods. Scan and Blank are controls: what the translation has to beat.
const (
	Translation Method = "translation" // MorphGAC on the translation
	Assisted    Method = "assistant"   // the assistant, from one click
	Automatic   Method = "automatic"   // the assistant, with no prompt
	Annotations Method = "annotations" // one annotator's saved masks
	Folder      Method = "folder"      // masks from elsewhere
	Scan        Method = "scan"        // MorphGAC on the raw scan
	Blank       Method = "blank"       // MorphGAC on a blank image
)

// Methods lists every method.
func Methods() []Method {
	return []Method{Translation, Assisted, Automatic, Annotations, Folder, Scan, Blank}
}

var methodLooks = map[Method]struct {
	title string
	color color.NRGBA
}{
	Translation: {"Translation", plots.Orange},
	Assisted:    {"Assistant, one click", plots.Green},
	Automatic:   {"Assistant, no prompt", plots.Purple},
	Annotations: {"Saved annotations", plots.Vermilion},
	Folder:      {"Folder of masks", plots.Blue},
	Scan:        {"Raw scan", plots.SkyBlue},
	Blank:       {"Blank image", plots.Grey},
	tracer:      {"Traced masks", plots.Vermilion},
}

func (m Method) String() string { return string(m) }

// Title names the method for people.
func (m Method) Title() string { return methodLooks[m].title }

func (m Method) series() plots.Series {
	return plots.Series{Name: m.Title(), Color: methodLooks[m].color}
}

// IsContour reports whether the method is MorphGAC, and so depends on its settings.
func (m Method) IsContour() bool { return m == Translation || m == Scan || m == Blank }

// needsClick is false for the methods that can also be tried on a normal scan.
func (m Method) needsClick() bool { return m.IsContour() || m == Assisted }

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
func (r Reference) applies(m Method) bool { return r != Resegmented || m != Scan }

// Status says whether a case was scored, and if not, why.
type Status string

// The statuses.
const (
	Scored Status = "scored"
	Normal Status = "normal"  // its masks are empty or its class is normal, so there is nowhere to click
	NoMask Status = "no mask" // nothing to score against
	Failed Status = "failed"  // unreadable, or a network failed on it
)
