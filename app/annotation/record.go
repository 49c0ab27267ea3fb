// Package annotation keeps masks, review states and their provenance in plain files beside the scans.
package annotation

import (
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"
	"time"

	"sonolens/segmenter"
	"sonolens/segmenter/mask"
)

// Record is one annotator's work on one case. A record that has been handed
// to a store is not changed again; Clone it first.
type Record struct {
	Header
	Annotator string        `json:"annotator"`
	Width     int           `json:"width"`
	Height    int           `json:"height"`
	Review                  // flattened into the JSON
	Labels    Labels        `json:"labels"`
	Frames    map[int]Frame `json:"frames"` // those that no longer have the mask they came with
	Calipers  []Caliper     `json:"calipers,omitempty"`
	History   []Event       `json:"history"`

	EarlierNotes []string `json:"earlier_notes,omitempty"` // those that a command replaced, oldest first
}

// Size is that of the scan and of every mask.
func (r *Record) Size() image.Point { return image.Pt(r.Width, r.Height) }

// Clone returns a copy that shares only the masks, which are never changed in place.
func (r *Record) Clone() *Record {
	clone := *r
	clone.Frames = map[int]Frame{}
	maps.Copy(clone.Frames, r.Frames)
	clone.Labels, clone.Calipers, clone.History = slices.Clip(r.Labels), slices.Clip(r.Calipers), slices.Clip(r.History)
	return &clone
}

// Review is what the annotator has said of a case.
type Review struct {
	State   State   `json:"state,omitempty"`
	Verdict Verdict `json:"verdict,omitempty"`
	Note    string  `json:"note,omitempty"`
}

// State is how far a case has come.
type State string

// The states. A case without a record is to do.
const (
	ToDo       State = ""
	InProgress State = "in progress"
	Done       State = "done"
	Flagged    State = "flagged"
)

// States lists every state.
func States() []State { return []State{ToDo, InProgress, Done, Flagged} }

func (s State) String() string { return orElse(s, "to do") }

// Verdict is a reader's opinion of a case's translation.
type Verdict string

// Verdicts lists every verdict, starting with none.
func Verdicts() []Verdict {
	return []Verdict{"", "faithful", "false lesion", "missed lesion", "unusable"}
}

func (v Verdict) String() string { return orElse(v, "none") }

func orElse[T ~string](value T, empty string) string {
	if value == "" {
		return empty
	}
	return string(value)
}

// Parse finds the choice with a name, which may have hyphens for spaces.
func Parse[T fmt.Stringer](name string, choices []T) (T, error) {
	plain := strings.NewReplacer(" ", "", "-", "", "_", "").Replace
	var names []string
	for _, choice := range choices {
		if strings.EqualFold(plain(choice.String()), plain(name)) {
			return choice, nil
		}
		names = append(names, choice.String())
	}
	var none T
	return none, fmt.Errorf("%q is not one of: %s", name, strings.Join(names, ", "))
}

// Frame is the mask of one frame.
type Frame struct {
	Layers Layers `json:"-"`
	Origin Origin `json:"origin"`
	File   string `json:"file"` // the PNG; the store sets it
	// Certainty, from 0 to 1, is a model's in the masks that it made. It goes with their first change.
	Certainty *float64 `json:"certainty,omitempty"`
	// Lesions divides the layers into objects. It is absent unless they were drawn in the window; see edit.LesionsOf.
	Lesions []Lesion `json:"lesions,omitempty"`
}

// Origin says what last made a frame's mask. Automatic steps never replace one made by hand.
type Origin string

// The origins.
const (
	Supplied      Origin = ""
	ByHand        Origin = "hand"
	Imported      Origin = "imported"
	Carried       Origin = "carried"
	ModelLabelled Origin = "model"
	Consensus     Origin = "consensus"
)

// Point is a pixel, stored as [x, y].
type Point [2]int

// PointOf converts p for storing.
func PointOf(p image.Point) Point { return Point{p.X, p.Y} }

// PointsOf converts many.
func PointsOf(pixels []image.Point) []Point {
	var points []Point
	for _, p := range pixels {
		points = append(points, PointOf(p))
	}
	return points
}

// Pixel converts p for use.
func (p Point) Pixel() image.Point { return image.Pt(p[0], p[1]) }

// Event is the provenance of an edit. Like edits in a row share one, with a count.
type Event struct {
	Time    time.Time `json:"time"`
	Tool    string    `json:"tool"`
	Frame   int       `json:"frame"`
	Label   int       `json:"label,omitempty"`
	Count   int       `json:"count,omitempty"`
	Contour *Contour  `json:"contour,omitempty"`
	Prompt  *Prompt   `json:"assistant,omitempty"` // with Contour too, the contour started from its answer
}

// Contour is what it takes to make an outline again.
type Contour struct {
	Seeds       []Point          `json:"seeds,omitempty"`
	Params      segmenter.Params `json:"parameters"`
	On          string           `json:"on"`
	Channel     string           `json:"channel"`
	Model       string           `json:"model,omitempty"`
	ModelSHA256 string           `json:"model_sha256,omitempty"`
}

// Prompt is what an assistant was asked; with no clicks and no box, it looked for lesions by itself.
type Prompt struct {
	Model       string  `json:"model"`
	ModelSHA256 string  `json:"model_sha256"`
	Positive    []Point `json:"positive,omitempty"`
	Negative    []Point `json:"negative,omitempty"`
	Box         *[4]int `json:"box,omitempty"` // x, y, width, height
}

func (e Event) isPlain() bool { return e.Contour == nil && e.Prompt == nil }

// Log adds an event at the present time.
func (r *Record) Log(event Event) {
	event.Time = time.Now().UTC().Truncate(time.Second)
	history := r.History
	if n := len(history); n > 0 && event.isPlain() {
		if last := history[n-1]; last.isPlain() && last.Tool == event.Tool && last.Frame == event.Frame && last.Label == event.Label {
			history, event.Count = history[:n-1], max(last.Count, 1)+1
		}
	}
	r.History = append(slices.Clip(history), event)
}

// Layers is a mask for each label's ID. No pixel is in two, and no mask is changed in place.
type Layers map[int]*mask.Mask

// Of returns a label's mask, which is empty if it has none.
func (l Layers) Of(label int, size image.Point) *mask.Mask {
	if m := l[label]; m != nil {
		return m
	}
	return mask.New(size.X, size.Y)
}

// With returns the layers with one label's mask replaced; other labels give up its pixels.
func (l Layers) With(label int, m *mask.Mask) Layers {
	changed := Layers{}
	for id, other := range l {
		if id != label {
			changed.keep(id, other.Clone().Subtract(m))
		}
	}
	changed.keep(label, m)
	return changed
}

func (l Layers) keep(label int, m *mask.Mask) {
	if !m.Empty() {
		l[label] = m
	}
}

// Union returns a new mask of every labelled pixel.
func (l Layers) Union(size image.Point) *mask.Mask {
	union := mask.New(size.X, size.Y)
	for _, m := range l {
		union.Union(m)
	}
	return union
}

// IDs lists the labels present, in order.
func (l Layers) IDs() []int { return slices.Sorted(maps.Keys(l)) }

// Equal reports whether both have the same pixels under the same labels.
func (l Layers) Equal(other Layers) bool { return maps.EqualFunc(l, other, (*mask.Mask).Equal) }

// Map returns an image whose values are label IDs, with 0 for none.
func (l Layers) Map(size image.Point) *image.Gray {
	ids := image.NewGray(image.Rectangle{Max: size})
	for id, m := range l {
		for run := range m.Runs() {
			pixels := ids.Pix[run.Y*size.X:][run.X0:run.X1]
			for i := range pixels {
				pixels[i] = uint8(id)
			}
		}
	}
	return ids
}

// LayersOf splits an image of label IDs.
func LayersOf(ids *image.Gray) Layers {
	size := ids.Rect.Size()
	layers := Layers{}
	for y := range size.Y {
		row := ids.Pix[y*ids.Stride:][:size.X]
		for start, end := 0, 0; start < len(row); start = end {
			for end < len(row) && row[end] == row[start] {
				end++
			}
			if id := int(row[start]); id != 0 {
				layers[id] = layers.Of(id, size)
				layers[id].SetRun(mask.Run{Y: y, X0: start, X1: end}, true)
			}
		}
	}
	return layers
}
