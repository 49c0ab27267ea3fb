package edit

import (
	"encoding/json"
	"image"
	"math/rand/v2"
	"reflect"
	"testing"

	"sonolens/app/annotation"
	"sonolens/segmenter/mask"
)

var canvas = image.Pt(90, 70)

func box(x0, y0, x1, y1 int) *mask.Mask {
	m := mask.New(canvas.X, canvas.Y)
	m.Rectangle(image.Rect(x0, y0, x1, y1), true)
	return m
}

func TestCorrectionsOutlastANewOutline(t *testing.T) {
	l := Lesions{Size: canvas}
	l = l.Outline(l.New(1), box(10, 10, 40, 40), image.Pt(20, 20))
	l = l.Erase(l.All[0], box(0, 20, 90, 22))
	l = l.Paint(l.All[0], box(60, 60, 62, 62))
	l = l.Outline(l.All[0], box(10, 10, 50, 50), image.Pt(20, 20))
	want := box(10, 10, 50, 50).Subtract(box(0, 20, 90, 22)).Union(box(60, 60, 62, 62))
	if len(l.All) != 1 || !l.Layers()[1].Equal(want) {
		t.Errorf("%d lesions of %d pixels, not one of %d", len(l.All), l.Layers()[1].Area(), want.Area())
	}
}

func TestAnOutlineAmongOtherLesions(t *testing.T) {
	gland := LesionsOf(annotation.Frame{Layers: annotation.Layers{1: box(10, 10, 60, 60)}}, canvas)
	inside := image.Pt(30, 30)
	if l := gland.Outline(gland.New(2), box(11, 11, 61, 61), inside); len(l.All) != 1 || l.All[0].Label != 2 {
		t.Errorf("outlining it again under another label left %d lesions", len(l.All))
	}
	nested := gland.Outline(gland.New(2), box(25, 25, 35, 35), inside)
	if nested.All[0].Pixels.Area() != 2400 || nested.All[1].Pixels.Area() != 100 {
		t.Error("a nodule could not be put in a gland")
	}
	if l := nested.Outline(nested.All[0], box(5, 5, 65, 65), image.Pt(12, 12)); l.All[1].Pixels.Area() != 100 {
		t.Error("the gland's new outline swallowed the nodule")
	}
}

func TestLesionsNeverOverlapAndAreStoredWhole(t *testing.T) {
	random, l := rand.New(rand.NewPCG(1, 5)), Lesions{Size: canvas}
	for range 2000 {
		x, y := random.IntN(canvas.X), random.IntN(canvas.Y)
		shape, lesion := box(x-random.IntN(20), y-random.IntN(20), x+1+random.IntN(20), y+1+random.IntN(20)), l.New(1+random.IntN(3))
		if i := random.IntN(len(l.All) + 2); i < len(l.All) {
			lesion = l.All[i]
		}
		var kept annotation.Lesion
		if l.Kept = nil; len(l.All) > 0 && l.All[0].Number != lesion.Number {
			kept, l.Kept = l.All[0], map[int]bool{l.All[0].Number: true}
		}
		switch random.IntN(5) {
		case 0:
			l = l.Paint(lesion, shape)
		case 1:
			l = l.Erase(lesion, shape)
		case 2:
			l = l.Correct(lesion, shape)
		case 3:
			l = l.Apply(lesion, Operations()[random.IntN(len(Operations()))])
		default:
			l = l.Outline(lesion, shape, image.Pt(x, y))
		}
		sum := 0
		for _, lesion := range l.All {
			sum += lesion.Pixels.Area()
		}
		if union := l.Layers().Union(canvas).Area(); sum != union {
			t.Fatalf("the lesions have %d pixels, and their union %d", sum, union)
		}
		if now, _ := l.Find(kept.Number); !reflect.DeepEqual(now, kept) {
			t.Fatal("a kept lesion changed")
		}
	}
	stored, _ := json.Marshal(annotation.Frame{Lesions: l.All})
	read := annotation.Frame{Layers: l.Layers()}
	if err := json.Unmarshal(stored, &read); err != nil || len(l.All) < 3 || !reflect.DeepEqual(LesionsOf(read, canvas).All, l.All) {
		t.Errorf("%d lesions did not come back: %v", len(l.All), err)
	}
}
