package plots

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func sampleOf(values ...float64) Sample {
	sample := Sample{Series: Series{Name: "scores", Color: Orange}}
	for i, value := range values {
		sample.Points = append(sample.Points, Point{ID: i, Name: fmt.Sprint("case", i), X: float64(i), Y: value})
	}
	return sample
}

func oneViolin(values ...float64) Figure {
	sample := sampleOf(values...)
	return Figure{
		Series: []Series{sample.Series},
		Panels: [][]Panel{{Violins{Title: "at 256×256 – 乳腺", Max: 1, Groups: []string{"<b>&"}, Samples: [][]Sample{{sample}}}}},
	}
}

func everyKind(values ...float64) []Panel {
	sample := sampleOf(values...)
	return []Panel{
		Violins{Groups: []string{"all"}, Samples: [][]Sample{{sample}}},
		Histograms("Dice", 0, []Sample{sample})[0],
		Scatter{Samples: []Sample{sample}, Diagonal: true},
		Scatter{Samples: []Sample{sample}, Levels: []Level{{"mean", -1}, {"limit", math.NaN()}}},
		HeatMap{Columns: make([]string, max(len(values), 1)), Rows: []string{""}, Cells: sample.Points, Chosen: 1},
	}
}

func TestEachFormatIsWellFormed(t *testing.T) {
	written := map[Format]*bytes.Buffer{PNG: {}, SVG: {}, PDF: {}}
	for format, data := range written {
		if err := oneViolin(0.1, 0.4, 0.5, 0.5, 0.9).Write(data, format, Page{Dark: true}); err != nil {
			t.Fatal(err)
		}
	}
	if img, err := png.Decode(written[PNG]); err != nil || color.NRGBAModel.Convert(img.At(1, 1)) != Dark.Background {
		t.Errorf("PNG: %v, or the wrong background", err)
	}
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(written[SVG].Bytes(), &svg); err != nil || !slices.Contains(svg.Texts, "<b>&") {
		t.Errorf("SVG: %v; a group's name should stay text among %q", err, svg.Texts)
	}
	if pdf := written[PDF].String(); !strings.HasPrefix(pdf, "%PDF") || !strings.Contains(pdf, "%%EOF") {
		t.Error("the PDF is not whole")
	}
	if err := oneViolin().Write(io.Discard, "gif", Page{}); err == nil {
		t.Error("an unknown format was written")
	}
}

// widestRow finds the row, below the legend, with the most orange in it.
func widestRow(img image.Image, _ Spots) (row, width int) {
	for y := 40; y < img.Bounds().Dy(); y++ {
		count := 0
		for x := range img.Bounds().Dx() {
			if r, _, b, _ := img.At(x, y).RGBA(); r > b+0x4000 {
				count++
			}
		}
		if count > width {
			row, width = y, count
		}
	}
	return row, width
}

func TestAViolinIsWidestWhereTheValuesCrowd(t *testing.T) {
	size := image.Pt(300, 400)
	high, _ := widestRow(oneViolin(0, 0.5, 0.85, 0.9, 0.9, 0.95, 1).Image(size, 1, Light))
	low, width := widestRow(oneViolin(0, 0.05, 0.1, 0.1, 0.15, 0.5, 1).Image(size, 1, Light))
	if high > 120 || low < 280 || width < 150 {
		t.Errorf("widest at rows %d and %d, %d pixels wide", high, low, width)
	}
}

func TestAnyValuesDrawAtAnySize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		values := make([]float64, random.IntN(9))
		for i := range values {
			values[i] = []float64{0, 0, 1e-12, 1, math.NaN(), 70 * random.Float64()}[random.IntN(6)]
		}
		for _, panel := range everyKind(values...) {
			size := image.Pt(1+random.IntN(400), 1+random.IntN(400))
			if picture, _ := (Figure{Panels: [][]Panel{{panel}}}).Image(size, 0.75+random.Float64(), Light); picture.Bounds().Size() != size {
				t.Fatalf("%T of %v: drew %v pixels, want %v", panel, values, picture.Bounds().Size(), size)
			}
		}
	}
}

func TestEachPointIsFoundWhereItIsDrawn(t *testing.T) {
	for _, panel := range everyKind(0.1, 0.5, 0.9) {
		picture, spots := Figure{Panels: [][]Panel{{panel}}}.Image(image.Pt(800, 600), 2, Light)
		if len(spots) != 3 {
			t.Fatalf("%T: %d spots", panel, len(spots))
		}
		for i, spot := range spots {
			at := spot.Area.Min.Add(spot.Area.Size().Div(4))
			found, _ := spots.Near(at.Add(image.Pt(2, 2)), 8)
			if found.ID != i || !strings.HasPrefix(found.Label, fmt.Sprint("case", i)) || picture.At(at.X, at.Y) == picture.At(0, 0) {
				t.Errorf("%T: at %v there is %+v, in %v", panel, at, found, picture.At(at.X, at.Y))
			}
		}
		if _, found := spots.Near(image.Point{}, 8); found {
			t.Errorf("%T: the corner is near a spot", panel)
		}
	}
}

func TestBinsCountEveryDefinedValueOnce(t *testing.T) {
	counts, _ := bins(sampleOf(0, 0.049, 0.05, 0.15, math.NaN(), 1), span{high: 1})
	if want := slices.Concat([]int{2, 1, 0, 1}, make([]int, 15), []int{1}); !slices.Equal(counts, want) {
		t.Errorf("counts %v", counts)
	}
}

func TestAControlDoesNotFlattenTheAxis(t *testing.T) {
	near, far := sampleOf(2, 3, 3, 4, 90), sampleOf(40, 50, 50, 60, 70)
	near.Control, far.Control = true, true
	panel := Violins{Groups: []string{"all"}, Samples: [][]Sample{{sampleOf(0.5, 1, 2), near, far}}}
	_, spots := Figure{Panels: [][]Panel{{panel}}}.Image(image.Pt(400, 300), 1, Light)
	if top := panel.span().high; top != 3 || len(spots) != 3+3 || len(panel.lines(Light)) != 3 {
		t.Errorf("the axis reaches %v, with %d dots and the key %v", top, len(spots), panel.lines(Light))
	}
}

func TestAPageHasItsSizeOrIsRefused(t *testing.T) {
	var data bytes.Buffer
	err := oneViolin(0.5).Write(&data, PNG, Page{Width: 101.6, Height: 76.2, DPI: 127})
	hasResolution := bytes.Contains(data.Bytes(), []byte("pHYs\x00\x00\x13\x88")) // 5,000 a metre
	if img, decodeErr := png.Decode(&data); err != nil || decodeErr != nil || img.Bounds().Max != image.Pt(508, 381) || !hasResolution {
		t.Errorf("%v, %v, or not 508×381 at 127 DPI", err, decodeErr)
	}
	five := Together(slices.Repeat([]Figure{oneViolin(0.5)}, 5))
	if five.Write(io.Discard, PDF, Page{}) != nil || five.Write(io.Discard, PDF, Page{Width: 40}) == nil || five.Write(io.Discard, PNG, Page{Width: 2000, DPI: 2400}) == nil {
		t.Error("five panels should fit their own page, and neither a tiny nor a huge one")
	}
}

func TestRoundTicks(t *testing.T) {
	for top, want := range map[float64]string{1: "0 0.2 0.4 0.6 0.8 1", 37: "0 10 20 30 40", 0.071: "0 0.02 0.04 0.06 0.08"} {
		var labels []string
		for _, tick := range (span{high: top}).ticks() {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("up to %v: %s", top, got)
		}
	}
}
