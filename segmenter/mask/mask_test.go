package mask

import (
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
)

func parse(rows ...string) *Mask {
	return FromFunc(len(rows[0]), len(rows), func(x, y int) bool { return rows[y][x] == '#' })
}

func show(m *Mask) string {
	var text strings.Builder
	for y := range m.H {
		text.WriteByte('\n')
		for x := range m.W {
			text.WriteString(map[bool]string{true: "#", false: "."}[m.At(x, y)])
		}
	}
	return text.String()
}

func expect(t *testing.T, name string, got, want *Mask) {
	t.Helper()
	if !got.Equal(want) {
		t.Fatalf("%s gave%s\nwant%s", name, show(got), show(want))
	}
}

// forRandomMasks covers the widths on either side of a word's.
func forRandomMasks(check func(m *Mask, random *rand.Rand)) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 12 {
		for _, width := range []int{1, 5, 63, 64, 65, 128, 131} {
			density := random.Float64()
			check(FromFunc(width, 1+random.IntN(12), func(int, int) bool { return random.Float64() < density }), random)
		}
	}
}

func TestRunsPiecesAndDeltasRebuildTheMask(t *testing.T) {
	forRandomMasks(func(m *Mask, random *rand.Rand) {
		rebuilt, area := New(m.W, m.H), 0
		for _, piece := range m.Pieces() {
			alone := New(m.W, m.H)
			alone.SetPiece(piece, true)
			expect(t, "a piece's flood fill", flood(m, image.Pt(piece[0].X0, piece[0].Y)), alone)
			rebuilt.Union(alone)
			area += piece.Area()
		}
		expect(t, "joining the pieces", rebuilt, m)
		if area != m.Area() || area+m.Inverse().Area() != m.W*m.H {
			t.Fatalf("areas: pieces %d, mask %d, inverse %d", area, m.Area(), m.Inverse().Area())
		}
		other := FromFunc(m.W, m.H, func(int, int) bool { return random.IntN(2) == 0 })
		expect(t, "redo", Diff(m, other).Apply(m), other)
		expect(t, "undo", Diff(m, other).Apply(other), m)
		expect(t, "place and crop", m.Place(m.Size().Add(image.Pt(70, 3)), image.Pt(61, 2)).Crop(image.Rectangle{Max: m.Size()}.Add(image.Pt(61, 2))), m)
	})
}

func flood(m *Mask, start image.Point) *Mask {
	filled := New(m.W, m.H)
	for queue := []image.Point{start}; len(queue) > 0; queue = queue[1:] {
		if p := queue[0]; m.At(p.X, p.Y) && !filled.At(p.X, p.Y) {
			filled.Set(p.X, p.Y, true)
			for i := range 9 {
				queue = append(queue, p.Add(image.Pt(i%3-1, i/3-1)))
			}
		}
	}
	return filled
}

func TestGrowMatchesItsDefinition(t *testing.T) {
	forRandomMasks(func(m *Mask, random *rand.Rand) {
		radius := random.IntN(4)
		expect(t, "Grow", m.Grow(radius), FromFunc(m.W, m.H, func(x, y int) bool {
			for dy := -radius; dy <= radius; dy++ {
				for dx := -radius; dx <= radius; dx++ {
					if dx*dx+dy*dy <= radius*radius && m.At(x+dx, y+dy) {
						return true
					}
				}
			}
			return false
		}))
	})
}

func TestFastStrokesHaveNoGaps(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		m := New(150, 90)
		a, b := r2.Vec{X: 150 * random.Float64(), Y: 90 * random.Float64()}, r2.Vec{X: 150 * random.Float64(), Y: 90 * random.Float64()}
		radius := []float64{0, 0.5, 1, 4.5}[random.IntN(4)]
		m.Stroke(a, b, radius, true)
		if len(m.Pieces()) != 1 || !m.At(Pixel(a).X, Pixel(a).Y) || !m.At(Pixel(b).X, Pixel(b).Y) {
			t.Fatalf("stroke %v to %v of radius %v:%s", a, b, radius, show(m))
		}
	}
}

func TestShapes(t *testing.T) {
	ring := parse("###..#", "#.#...", "###.#.", ".....#")
	expect(t, "FillHoles", ring.FillHoles(), parse("###..#", "###...", "###.#.", ".....#"))
	expect(t, "Largest", ring.Largest(), parse("###...", "#.#...", "###...", "......"))
	expect(t, "Touching", ring.Touching(parse("......", "......", "...##.", "......")), parse("......", "......", "....#.", ".....#"))
	expect(t, "Shrink", parse("###.", "###.", "....").Shrink(1), parse("##..", "....", "...."))
	expect(t, "Smooth", parse("..#..", "#####", "##.##", "#####").Smooth(1), parse(".###.", "#####", "#####", "#####"))

	square := []r2.Vec{{X: 1, Y: -9}, {X: 3, Y: -9}, {X: 3, Y: 2}, {X: 1, Y: 2}}
	twice := New(4, 3)
	twice.Polygon(slices.Concat(square, square), true)
	expect(t, "a lasso drawn twice round", twice, parse(".##.", ".##.", "...."))
}

func TestPullMovesTheOutlineWithoutTearing(t *testing.T) {
	m := New(100, 100)
	m.Disk(r2.Vec{X: 40, Y: 50}, 20, true)
	pulled := m.Pull(r2.Vec{X: 60, Y: 50}, r2.Vec{X: 70, Y: 50}, 15)
	if !pulled.At(68, 50) || pulled.At(72, 50) || !pulled.At(21, 50) || len(pulled.Pieces()) != 1 {
		t.Errorf("pulled:%s", show(pulled))
	}
}
