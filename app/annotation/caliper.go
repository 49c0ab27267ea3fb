package annotation

// Caliper is a measurement or a note drawn on a frame.
type Caliper struct {
	Frame int         `json:"frame"`
	Kind  CaliperKind `json:"kind,omitempty"`
	From  Point       `json:"from"`
	To    Point       `json:"to"`
	Third Point       `json:"third,omitzero"`
	Text  string      `json:"text,omitempty"`
}

// CaliperKind says what a caliper's points mean.
type CaliperKind string

// The kinds.
const (
	Distance CaliperKind = ""
	Ellipse  CaliperKind = "ellipse" // one axis runs from From to To, and the other reaches as far from it as Third
	Angle    CaliperKind = "angle"   // at To, between From and Third
	Arrow    CaliperKind = "arrow"   // it points at From, and has its text at To
	Text     CaliperKind = "text"    // at From, which To equals
)

func (k CaliperKind) String() string { return orElse(k, "distance") }

// HasThird reports whether the kind has three points.
func (k CaliperKind) HasThird() bool { return k == Ellipse || k == Angle }

// Measures reports whether the kind has a value, and is not just a note.
func (k CaliperKind) Measures() bool { return k != Arrow && k != Text }
