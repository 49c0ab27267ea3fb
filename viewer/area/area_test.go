package area

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
	"golang.org/x/sync/errgroup"

	"sonolens/assets/sharedtest"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// screen is a made scanner picture that knows where its echoes and its text are.
type screen struct {
	img    *image.RGBA
	echoes *mask.Mask
	texts  []image.Rectangle
	ink    color.Color
}

func newScreen(random *rand.Rand, surround uint8, inside func(x, y int) bool) *screen {
	s := &screen{img: image.NewRGBA(image.Rect(0, 0, 800, 600)), ink: color.White, echoes: mask.FromFunc(800, 600, inside)}
	s.paint(s.img.Rect, color.Gray{surround})
	for run := range s.echoes.Runs() {
		level := 80.0
		for x := run.X0; x < run.X1; x++ {
			level = 0.6*level + 0.4*(40+90*random.Float64())
			s.img.SetRGBA(x, run.Y, color.RGBA{uint8(level), uint8(level), uint8(level), 255})
		}
	}
	return s
}

func (s *screen) paint(r image.Rectangle, c color.Color) {
	draw.Draw(s.img, r, image.NewUniform(c), image.Point{}, draw.Src)
}

func (s *screen) write(x, y int, text string) {
	pen := font.Drawer{Dst: s.img, Src: image.NewUniform(s.ink), Face: basicfont.Face7x13, Dot: fixed.P(x, y+10)}
	pen.DrawString(text)
	s.texts = append(s.texts, image.Rect(x, y, x+7*len(text), y+11))
}

func (s *screen) frame(t *testing.T, lossy bool) *frame.Frame {
	if !lossy {
		return frame.New(s.img)
	}
	var coded bytes.Buffer
	if err := jpeg.Encode(&coded, s.img, &jpeg.Options{Quality: 80}); err != nil {
		t.Fatal(err)
	}
	img, err := jpeg.Decode(&coded)
	if err != nil {
		t.Fatal(err)
	}
	return frame.New(img)
}

func within(r image.Rectangle) func(x, y int) bool {
	return func(x, y int) bool { return image.Pt(x, y).In(r) }
}

func fan(apex image.Point, near, far, halfAngle float64) func(x, y int) bool {
	return func(x, y int) bool {
		dx, dy := float64(x-apex.X), float64(y-apex.Y)
		return math.Hypot(dx, dy) >= near && math.Hypot(dx, dy) < far && math.Abs(math.Atan2(dx, dy)) < halfAngle
	}
}

// kept gives the pixels that an export would show.
func kept(f *frame.Frame, regions []image.Rectangle, later ...*frame.Frame) *mask.Mask {
	frames := append([]*frame.Frame{f}, later...)
	rect := Find(regions, frames...)
	if footprint := Footprint(rect, frames...); footprint != nil {
		return footprint
	}
	return mask.FromFunc(f.Size().X, f.Size().Y, within(rect))
}

func TestTextFallsOutsideAndEchoesInside(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 18 {
		dx, dy := random.IntN(30), random.IntN(20)
		shape := []func(x, y int) bool{
			within(image.Rect(150+dx, 60+dy, 640+dx, 500+dy)),
			fan(image.Pt(390+dx, -60+dy), 150, 560, 0.55),
			fan(image.Pt(390+dx, 60+dy), 0, 450, 0.75),
		}[round%3]
		s := newScreen(random, uint8(round/6*15), shape)
		s.paint(image.Rect(0, 0, 800, 50), color.RGBA{40, 60, 110, 255})
		s.write(10, 12, strings.Repeat("DOE, JANE 1970-01-01 ", 5))
		s.write(10, 30, strings.Repeat("GENERAL HOSPITAL ID 12345 ", 4))
		for line := range 8 {
			s.write(20, 70+13*line, "GAIN 60 DR 72 MI")
		}
		s.write(300, 560, "LEFT BREAST 2 O'CLOCK")
		for y := range 200 {
			s.paint(image.Rect(770, 100+y, 790, 101+y), color.Gray{uint8(255 - y)})
		}
		shown := kept(s.frame(t, round%2 == 1), nil)
		for _, text := range s.texts {
			if !shown.Crop(text).Empty() {
				t.Errorf("round %d: the text at %v is shown", round, text)
			}
		}
		if lost := s.echoes.Clone().Subtract(shown).Area(); lost > s.echoes.Area()/100 {
			t.Errorf("round %d: %d of %d echo pixels are lost", round, lost, s.echoes.Area())
		}
	}
}

func TestFluidAsWideAsTheProbeIsInside(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for round := range 8 {
		whole := []func(x, y int) bool{within(image.Rect(240, 60, 560, 540)), fan(image.Pt(400, -90), 150, 650, 0.5)}[round%2]
		skin, wall := 74+random.IntN(25), 250+random.IntN(100)
		s := newScreen(random, 0, func(x, y int) bool { return whole(x, y) && (y < skin || y > wall) })
		s.ink = color.Gray{90}
		s.write(330, 8, "DOE, JANE 1970-01-01")
		shown, want := kept(s.frame(t, round%4 >= 2), nil), mask.FromFunc(800, 600, whole)
		if lost := want.Clone().Subtract(shown).Area(); lost > want.Area()/50 || !shown.Crop(s.texts[0]).Empty() {
			t.Errorf("round %d: %d of %d pixels are lost, and %v is shown", round, lost, want.Area(), shown.Bounds())
		}
	}
}

func TestACinesAreaIsThatOfAllItsFrames(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	var frames []*frame.Frame
	for _, echoes := range []image.Rectangle{{}, image.Rect(200, 60, 400, 300), image.Rect(300, 60, 600, 500)} {
		frames = append(frames, newScreen(random, 0, within(echoes)).frame(t, false))
	}
	if got := Find(nil, frames...); got != image.Rect(200, 60, 600, 500) || !Footprint(got, frames...).At(590, 490) {
		t.Errorf("found %v", got)
	}
}

func TestOneMarginIsEnough(t *testing.T) {
	for name, c := range map[string]struct {
		scan image.Rectangle
		text image.Point
	}{
		"above":  {image.Rect(0, 16, 800, 600), image.Pt(5, 2)},
		"below":  {image.Rect(0, 0, 800, 580), image.Pt(5, 585)},
		"beside": {image.Rect(0, 0, 700, 600), image.Pt(710, 20)},
	} {
		s := newScreen(rand.New(rand.NewPCG(3, 4)), 0, within(c.scan))
		s.write(c.text.X, c.text.Y, "DOE, JANE")
		f := s.frame(t, false)
		if got := Find(nil, f); got != c.scan || Footprint(got, f) != nil {
			t.Errorf("text %s: found %v, want all of %v", name, got, c.scan)
		}
	}
}

func TestRegionsComeFirstUnlessTheyAreTheWholeFrame(t *testing.T) {
	echoes := image.Rect(100, 100, 500, 400)
	f := newScreen(rand.New(rand.NewPCG(5, 6)), 0, within(echoes)).frame(t, false)
	if got := Find([]image.Rectangle{image.Rect(50, 60, 300, 500), image.Rect(300, 60, 900, 500)}, f); got != image.Rect(50, 60, 800, 500) {
		t.Errorf("two regions give %v", got)
	}
	if got := Find([]image.Rectangle{f.Bounds()}, f); got != echoes {
		t.Errorf("a whole-frame region gives %v, want %v", got, echoes)
	}
}

func TestPicturesWithoutEchoesComeBackWhole(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {2, 500}, {500, 2}, {9, 9}, {300, 200}} {
		f := frame.New(image.NewGray(image.Rectangle{Max: size}))
		if Find(nil, f) != f.Bounds() || Footprint(f.Bounds(), f) != nil || Footprint(image.Rectangle{}, f) != nil {
			t.Errorf("a blank picture of %v has an area", size)
		}
	}
}

func TestEveryBUSIScanComesBackWhole(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(sharedtest.Path(t, "busi"), "*", "*).png"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scans: %v", err)
	}
	var group errgroup.Group
	group.SetLimit(4)
	for i, path := range paths {
		if testing.Short() && i%20 != 0 {
			continue
		}
		group.Go(func() error {
			f, err := scan.ReadFrame(path, 0)
			if err == nil && (Find(nil, f) != f.Bounds() || Footprint(f.Bounds(), f) != nil) {
				t.Errorf("%s is cut to %v or has a footprint", filepath.Base(path), Find(nil, f))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

// The boxes were read off the pictures by a model.
func TestRealScannersBannersFallOutside(t *testing.T) {
	for name, c := range map[string]struct {
		tissue image.Rectangle
		texts  []image.Rectangle
	}{
		"JPGLosslessP14SV1_1s_1f_8b":        {image.Rect(400, 250, 680, 560), []image.Rectangle{image.Rect(0, 0, 1024, 125), image.Rect(0, 125, 100, 768)}},
		"OBXXXX1A":                          {image.Rect(420, 105, 500, 130), []image.Rectangle{image.Rect(0, 0, 800, 58), image.Rect(0, 58, 300, 260)}},
		"US-RGB-8-epicard-Banded-bigendian": {image.Rect(230, 200, 410, 380), []image.Rectangle{image.Rect(0, 0, 200, 125), image.Rect(480, 0, 640, 125)}},
		"US1_UNCR":                          {image.Rect(60, 115, 580, 330), []image.Rectangle{image.Rect(0, 0, 640, 104), image.Rect(0, 350, 640, 480)}},
		"gdcm-US-ALOKA-16":                  {image.Rect(120, 100, 560, 400), []image.Rectangle{image.Rect(0, 0, 640, 24), image.Rect(0, 425, 640, 480)}},
		"examples_ybr_color":                {image.Rect(120, 70, 200, 170), []image.Rectangle{image.Rect(0, 0, 40, 40), image.Rect(0, 222, 320, 240)}},
		"ybrFull-RLE":                       {image.Rect(100, 55, 470, 400), []image.Rectangle{image.Rect(0, 0, 640, 40), image.Rect(500, 0, 640, 480)}},
	} {
		s, err := scan.Open(sharedtest.Path(t, "dicom/"+name+".dcm"))
		if err != nil {
			t.Fatal(err)
		}
		var frames []*frame.Frame
		for i := 0; i < s.Frames; i += s.Frames/8 + 1 {
			f, err := s.Frame(i)
			if frames = append(frames, f); err != nil {
				t.Fatal(err)
			}
		}
		_ = s.Close()
		for _, regions := range [][]image.Rectangle{nil, s.RegionBounds()} {
			shown := kept(frames[0], regions, frames[1:]...)
			if float64(shown.Crop(c.tissue).Area()) != pixels(c.tissue) {
				t.Errorf("%s, %d regions: tissue is lost", name, len(regions))
			}
			if slices.ContainsFunc(c.texts, func(text image.Rectangle) bool { return !shown.Crop(text).Empty() }) {
				t.Errorf("%s, %d regions: text is shown", name, len(regions))
			}
		}
	}
}

func BenchmarkArea(b *testing.B) {
	s := newScreen(rand.New(rand.NewPCG(1, 2)), 0, fan(image.Pt(400, 60), 0, 450, 0.75))
	f := frame.New(s.img)
	rect := Find(nil, f)
	footprint, marked := Footprint(rect, f), mask.FromFunc(800, 600, within(image.Rect(300, 300, 500, 330)))
	for name, run := range map[string]func(){
		"Find": func() { Find(nil, f) }, "Footprint": func() { Footprint(rect, f) },
		"Blank": func() { Blank(f, footprint) }, "Fill": func() { Fill(f, marked) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}
