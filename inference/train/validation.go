package train

import (
	"cmp"
	"image"
	"strings"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/inference/internal/cue"
	"sonolens/segmenter/mask"
)

// Outlines is what one look at a whole scan gives, with no mirror image and no closer look.
type Outlines struct {
	Truth, Found *mask.Mask
	// Clicked answers a click in the largest lesion. It is nil without prompts, or without a lesion.
	Clicked *mask.Mask
	// Classes has each class's own Truth and Found, if there are several.
	Classes []Outlines
}

// whole shows a plane unchanged, at the given size and in the networks' range.
func whole(plane *image.Gray, size int) array {
	picture := newArray(1, 1, size, size)
	wholeView().sample(picture.Data, size, plane)
	return signed(picture)
}

func (e Example) whole(size int) array { return whole(cmp.Or(e.coarse, e.planes[0]), size) }

// clickOn returns the maps of a click in the middle of the largest lesion, which are blank if none is to be made.
func (t *Trainer) clickOn(lesions *mask.Mask) (maps array, clicked bool) {
	side := lesions.W / cue.Cell
	maps = newArray(1, cue.Channels, side, side)
	if !t.settings.Prompts || lesions.Empty() {
		return maps, false
	}
	cue.Cues{Positive: []r2.Vec{clickIn(cue.Core(lesions.Largest()), t.store.random("preview", 0))}}.Draw(maps.Data, side)
	return maps, true
}

// Outline runs the network that learns from masks on a scan.
func (t *Trainer) Outline(scan Example) (o Outlines, err error) {
	s := t.settings
	if t.outline == nil {
		t.outline = t.store.program(func(p *program, in []node) []node {
			l := graphLayers{p}
			if s.Kind == UNet {
				return []node{l.enlarge(segmenterAnswer[node](l, s, in[0], in[1]), outlineCell)}
			}
			logits, _ := lesionLogits[node](l, s, shrink(l, s, in[0]))
			return []node{l.resize(gated[node](l, s, logits, nil), s.Size)}
		})
	}
	picture := scan.whole(s.Size)
	o.Truth = whole(scan.lesions, s.Size).above(0)
	click, clicked := t.clickOn(o.Truth)
	logits, err := t.outline.run(picture, newArray(click.Dims...))
	if err != nil {
		return o, err
	}
	o.Found = logits[0].above(0)
	truths := t.wholeMasks(scan)
	for class := range s.Classes {
		o.Classes = append(o.Classes, Outlines{Truth: truths.channel(class).above(0), Found: logits[0].channel(class).above(0)})
		o.Found.Union(o.Classes[class].Found)
	}
	if clicked {
		if logits, err = t.outline.run(picture, click); err == nil {
			o.Clicked = logits[0].above(0)
		}
	}
	return o, err
}

// The best weights so far are variables too, so that a checkpoint holds them.
const bestPrefix, bestRecord = "best/", "best"

// Best returns the step and score of the best weights that were offered. The step is 0 if none were.
func (t *Trainer) Best() (step int, score float64) {
	if record := t.store.variables[bestRecord]; record != nil {
		values := arrayOf(record).Data
		return int(values[0]), float64(values[1])
	}
	return 0, 0
}

// Offer keeps the weights that masks have taught if their score is the highest so far.
// After the last step that learns from masks, it puts the best ones back in place.
func (t *Trainer) Offer(score float64) {
	if step, best := t.Best(); step == 0 || score >= best {
		t.store.set(bestRecord, array{Dims: []int{2}, Data: []float32{float32(t.done), float32(score)}}.tensor())
		for _, name := range t.store.names(t.settings.maskNetwork()+"/", averagedNet+"/") {
			if !strings.Contains(name, frozenPart) {
				t.store.set(bestPrefix+name, arrayOf(t.store.variables[name]).tensor())
			}
		}
	}
	if t.done == t.settings.LesionSteps {
		for _, name := range t.store.names(bestPrefix) {
			t.store.set(strings.TrimPrefix(name, bestPrefix), t.store.variables[name])
			delete(t.store.variables, name)
		}
	}
}
