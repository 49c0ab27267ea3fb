package tee

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/inference/synth/heart"
)

func meanSlice(t *testing.T, view View, params Params, size int) (*heart.Heart, *Slice) {
	t.Helper()
	h, _ := heart.Schematic().Heart("mean", nil) // it cannot fail
	slice, err := view.Cut(h, params, size)
	if err != nil {
		t.Fatal(err)
	}
	return h, slice
}

func TestPixelsAreSquareAndAnglesTurnThePlane(t *testing.T) {
	normal := func(s *Slice) r3.Vec { return r3.Unit(r3.Cross(s.Plane.Right, s.Plane.Down)) }
	params := DefaultRanges().Middle()
	_, level := meanSlice(t, Views()[1], params, 100)
	for _, angle := range []Setting{Rotation, Tilt} {
		turned := params
		turned[angle] = 15
		h, s := meanSlice(t, Views()[1], turned, 100)
		if got := math.Acos(r3.Dot(normal(s), normal(level))) * 180 / math.Pi; math.Abs(got-15) > 1e-6 {
			t.Errorf("%s turns the plane by %v°", angle, got)
		}
		if math.Abs(r3.Norm(s.Plane.Right)-s.MMPerPixel)+math.Abs(r3.Norm(s.Plane.Down)-s.MMPerPixel)+math.Abs(r3.Dot(s.Plane.Right, s.Plane.Down)) > 1e-9 {
			t.Errorf("pixels of %+v are not %v mm square", s.Plane, s.MMPerPixel)
		}
		if part := h.At(s.Plane.At(49.5, -0.5)); part != heart.Outside {
			t.Errorf("the probe is in the %s", part)
		}
	}
}

func TestPicturesAreInRegisterWithTheirLabels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{128, 201} {
		params := DefaultRanges().Draw(random)
		_, s := meanSlice(t, Views()[1], params, size)
		for name, draw := range map[string]func(Params, *rand.Rand) *image.Gray{"pseudo": s.Pseudo, "speckle": s.Speckle} {
			picture := draw(params, random)
			for _, layer := range []*image.Gray{picture, s.Labels} {
				before := bytes.Clone(layer.Pix)
				if s.Cone.Crop(layer); !bytes.Equal(before, layer.Pix) {
					t.Errorf("%s: there are pixels outside the cone", name)
				}
			}
			// The LV cavity is darkest where its label is.
			brightness := func(shift image.Point) (sum int) {
				for i, part := range s.Labels.Pix {
					if heart.Part(part) == heart.LV {
						sum += int(picture.GrayAt(i%size+shift.X, i/size+shift.Y).Y)
					}
				}
				return sum
			}
			for _, shift := range []image.Point{{X: 2}, {X: -2}, {Y: 2}, {Y: -2}} {
				if brightness(shift) <= brightness(image.Point{}) {
					t.Errorf("%s at %d fits better when shifted by %v", name, size, shift)
				}
			}
		}
	}
}

func TestEverySettingMattersAndWorksAtItsLimits(t *testing.T) {
	for setting := range SettingCount {
		var pictures, pseudo [][]byte
		for _, value := range []float64{setting.Describe().Limits.Low, setting.Describe().Limits.High} {
			params := DefaultRanges().Middle()
			if params[setting] = value; setting == Phase {
				params[setting] /= 2 // the cycle ends as it begins
			}
			_, s := meanSlice(t, Views()[1], params, 65)
			pictures = append(pictures, s.Echo(params, rand.New(rand.NewPCG(1, 1))).Pix)
			pseudo = append(pseudo, s.Pseudo(params, rand.New(rand.NewPCG(1, 1))).Pix)
			if setting == ConeAngle || setting == Blur {
				s.Speckle(params, rand.New(rand.NewPCG(1, 1)))
			}
		}
		if bytes.Equal(pictures[0], pictures[1]) || bytes.Equal(pseudo[0], pseudo[1]) != (setting >= Clutter) {
			t.Errorf("%s changes nothing", setting)
		}
	}
}

func TestDrawsStayInRangeAndAnglesAreNormal(t *testing.T) {
	const draws = 4000
	random, ranges, within := rand.New(rand.NewPCG(5, 6)), DefaultRanges(), 0.0
	for range draws {
		params := ranges.Draw(random)
		for s, value := range params {
			if value < ranges[s].Low || value > ranges[s].High {
				t.Fatalf("%s is %v", Setting(s), value)
			}
		}
		if math.Abs(params[Tilt]) < 9 {
			within += 1.0 / draws
		}
	}
	if math.Abs(within-0.683) > 0.025 {
		t.Errorf("%.3f of tilts are within 9°", within)
	}
}

const ownView = `[[view]]
name = "mine"
probe = "apex"
through = ["apex", "MV", "2 * tv + av"]
aim = "mv"
left_to_right = ["tv", "mv"]
depth_mm = 150
shows = ["lv"]
`

func TestFaultyViewsAreNamed(t *testing.T) {
	h, _ := heart.Schematic().Heart("mean", nil)
	use := func(text string) error {
		views, err := ParseViews(text)
		if err == nil {
			_, err = views[0].Cut(h, DefaultRanges().Middle(), 64)
		}
		return err
	}
	if err := use(ownView); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"mine", "../mine", "name must be"},
		{`probe = "apex"`, `probe = "nose"`, `probe "nose"`},
		{`"MV"`, `"mitral"`, `line 4`},
		{"2 * tv", "-2 tv", "positive"},
		{"2 * tv + av", "mv + apex", "one line"},
		{`, "2 * tv + av"`, "", "three points"},
		{`["tv", "mv"]`, `["mv", "mv"]`, "side by side"},
		{`aim = "mv"`, `aim = "chest"`, "aim lies at the probe"},
		{"150", "15", "depth_mm 15"},
		{`["lv"]`, `["liver"]`, `"liver" is none`},
		{`["lv"]`, `[200]`, `"200" is none`},
		{"shows", "hides = [\"lv\"]\nshows", "both shows and hides"},
		{"shows", "least_mm2 = { rv = 9 }\nshows", `"rv", which is not in shows`},
		{"shows", "least_mm2 = { lv = nan }\nshows", "not a positive number"},
		{"shows", "cone = [70, 60]\nshows", "from low to high"},
		{"shows", "gap_mm = -1\nshows", "gap_mm -1"},
		{"shows", "show", "view.show is not a key"},
		{"[[view]]", ownView + "[[view]]", "two views"},
	} {
		if err := use(strings.Replace(ownView, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %q", c[1], err, c[2])
		}
	}
}
