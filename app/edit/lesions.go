package edit

import (
	"image"
	"slices"

	"sonolens/app/annotation"
	"sonolens/segmenter/mask"
)

// Lesions is a frame's mask as objects. No pixel is in two. Its methods return new values.
type Lesions struct {
	Size image.Point
	All  []annotation.Lesion // in order of their numbers
	// Kept holds the numbers of those that no change to another may touch.
	Kept map[int]bool
}

// LesionsOf returns a frame's stored objects. If it has none that add up to its layers, as after
// an import or a command, each connected piece of each label is one.
func LesionsOf(f annotation.Frame, size image.Point) Lesions {
	lesions := Lesions{Size: size, All: f.Lesions}
	if lesions.Layers().Equal(f.Layers) {
		return lesions
	}
	lesions.All = nil
	for _, label := range f.Layers.IDs() {
		for _, piece := range f.Layers[label].Pieces() {
			lesions.All = append(lesions.All, annotation.Lesion{Number: len(lesions.All) + 1, Label: label, Pixels: annotation.Runs(piece)})
		}
	}
	return lesions
}

// Lesions returns the objects of a frame's current mask.
func (d *Document) Lesions(frameIndex int) (Lesions, error) {
	layers, err := d.Layers(frameIndex)
	return LesionsOf(annotation.Frame{Layers: layers, Lesions: d.Record().Frames[frameIndex].Lesions}, d.Size), err
}

// Layers returns the mask that the lesions add up to.
func (l Lesions) Layers() annotation.Layers {
	layers := annotation.Layers{}
	for _, lesion := range l.All {
		if len(lesion.Pixels) > 0 {
			layers[lesion.Label] = layers.Of(lesion.Label, l.Size)
			layers[lesion.Label].SetPiece(mask.Piece(lesion.Pixels), true)
		}
	}
	return layers
}

// Find returns the lesion with a number.
func (l Lesions) Find(number int) (annotation.Lesion, bool) {
	return l.first(func(lesion annotation.Lesion) bool { return lesion.Number == number })
}

// At returns the lesion that has a pixel.
func (l Lesions) At(p image.Point) (annotation.Lesion, bool) {
	return l.first(func(lesion annotation.Lesion) bool { return lesion.Pixels.Contains(p) })
}

func (l Lesions) first(matches func(annotation.Lesion) bool) (annotation.Lesion, bool) {
	if i := slices.IndexFunc(l.All, matches); i >= 0 {
		return l.All[i], true
	}
	return annotation.Lesion{}, false
}

// New returns an empty lesion with the next number. It is not among the lesions until it is drawn.
func (l Lesions) New(label int) annotation.Lesion {
	lesion := annotation.Lesion{Number: 1, Label: label}
	if n := len(l.All); n > 0 {
		lesion.Number = l.All[n-1].Number + 1
	}
	return lesion
}

// Without deletes a lesion.
func (l Lesions) Without(number int) Lesions {
	l.All = slices.DeleteFunc(slices.Clone(l.All), func(lesion annotation.Lesion) bool { return lesion.Number == number })
	return l
}

// Relabel gives a lesion another label.
func (l Lesions) Relabel(lesion annotation.Lesion, label int) Lesions {
	lesion.Label = label
	return l.with(lesion)
}

func (l Lesions) with(lesion annotation.Lesion) Lesions {
	l = l.Without(lesion.Number)
	l.All = append(l.All, lesion)
	slices.SortFunc(l.All, func(a, b annotation.Lesion) int { return a.Number - b.Number })
	return l
}

// withPixels deletes a lesion that is left with none.
func (l Lesions) withPixels(lesion annotation.Lesion, pixels *mask.Mask) Lesions {
	if lesion.Pixels = annotation.RunsOf(pixels); len(lesion.Pixels) == 0 {
		return l.Without(lesion.Number)
	}
	return l.with(lesion)
}

// overlapping lists the other lesions that have some of the pixels of m, with their masks.
func (l Lesions) overlapping(number int, m *mask.Mask) (others []annotation.Lesion, masks []*mask.Mask) {
	bounds := m.Bounds()
	for _, other := range l.All {
		if other.Number == number || !other.Pixels.Bounds().Overlaps(bounds) {
			continue
		}
		if pixels := other.Pixels.Mask(l.Size); !pixels.Clone().Intersect(m).Empty() {
			others, masks = append(others, other), append(masks, pixels)
		}
	}
	return others, masks
}

// Paint adds pixels to a lesion by hand. Lesions of its label that they reach join it, and others give way.
func (l Lesions) Paint(lesion annotation.Lesion, stroke *mask.Mask) Lesions {
	added := stroke.Clone()
	others, masks := l.overlapping(lesion.Number, stroke)
	for i, other := range others {
		switch {
		case l.Kept[other.Number]:
			added.Subtract(masks[i])
		case other.Label == lesion.Label:
			added.Union(masks[i])
			l = l.Without(other.Number)
		default:
			l = l.Erase(other, stroke)
		}
	}
	lesion.Painted = annotation.RunsOf(lesion.Painted.Mask(l.Size).Union(added))
	lesion.Erased = annotation.RunsOf(lesion.Erased.Mask(l.Size).Subtract(added))
	return l.withPixels(lesion, added.Union(lesion.Pixels.Mask(l.Size)))
}

// Erase takes pixels from a lesion by hand.
func (l Lesions) Erase(lesion annotation.Lesion, stroke *mask.Mask) Lesions {
	pixels := lesion.Pixels.Mask(l.Size).Subtract(stroke)
	if pixels.Area() == lesion.Pixels.Area() {
		return l
	}
	lesion.Erased = annotation.RunsOf(lesion.Erased.Mask(l.Size).Union(stroke))
	lesion.Painted = annotation.RunsOf(lesion.Painted.Mask(l.Size).Subtract(stroke))
	return l.withPixels(lesion, pixels)
}

// Correct paints and erases whatever it takes to give a lesion a shape.
func (l Lesions) Correct(lesion annotation.Lesion, shape *mask.Mask) Lesions {
	old := lesion.Pixels.Mask(l.Size)
	l = l.Paint(lesion, shape.Clone().Subtract(old))
	if painted, ok := l.Find(lesion.Number); ok {
		l = l.Erase(painted, old.Subtract(shape))
	}
	return l
}

// Apply runs an operation on a lesion, which then has no source to go back to. Other lesions stay as they are.
func (l Lesions) Apply(lesion annotation.Lesion, operation Operation) Lesions {
	old := lesion.Pixels.Mask(l.Size)
	pixels := operation.Apply(old)
	_, masks := l.overlapping(lesion.Number, pixels)
	for _, other := range masks {
		pixels.Subtract(other)
	}
	if pixels.Equal(old) && !old.Empty() {
		return l
	}
	return l.withPixels(annotation.Lesion{Number: lesion.Number, Label: lesion.Label}, pixels)
}

// Outline gives a lesion the outline that its source led to, with its corrections made again. It keeps the lesion
// even if that is empty, since another setting may bring it back.
//
// The outline replaces a lesion that it mostly covers and was started in. It stops at the others, but for a
// larger one of another label, which gives way: a nodule can lie in a gland.
func (l Lesions) Outline(lesion annotation.Lesion, outline *mask.Mask, start image.Point) Lesions {
	pixels := lesion.Painted.Mask(l.Size).Union(outline).Subtract(lesion.Erased.Mask(l.Size))
	others, masks := l.overlapping(lesion.Number, pixels)
	for i, other := range others {
		rest := masks[i].Clone().Subtract(pixels)
		switch covered := 2*rest.Area() < other.Pixels.Area(); {
		case l.Kept[other.Number]:
			pixels.Subtract(masks[i])
		case covered && other.Pixels.Contains(start):
			l = l.Without(other.Number)
		case covered || other.Label == lesion.Label:
			pixels.Subtract(masks[i])
		default:
			l = l.withPixels(other, withoutCrumbs(rest, pixels))
		}
	}
	lesion.Pixels = annotation.RunsOf(pixels)
	return l.with(lesion)
}

// withoutCrumbs clears the slivers that a cut has left along itself.
func withoutCrumbs(rest, cut *mask.Mask) *mask.Mask {
	const crumbsToTheWhole = 50
	area := rest.Area()
	for _, piece := range rest.Touching(cut.Grow(2)).Pieces() {
		if piece.Area()*crumbsToTheWhole < area {
			rest.SetPiece(piece, false)
		}
	}
	return rest
}
