package plots

import (
	"bytes"
	"encoding/xml"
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

func oneViolin(values ...float64) Figure {
	series := Series{"scores", Orange}
	return Figure{
		Groups: []string{"<b>&"}, Series: []Series{series}, Caption: "at 256×256 – 乳腺",
		Panels: [][]Panel{{{Title: "Dice", Max: 1, Samples: [][]Sample{{{series, values}}}}}},
	}
}

func TestEachFormatIsWellFormed(t *testing.T) {
	written := map[Format]*bytes.Buffer{PNG: {}, SVG: {}, PDF: {}}
	for format, data := range written {
		if err := oneViolin(0.1, 0.4, 0.5, 0.5, 0.9).Write(data, format, Dark); err != nil {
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
	if err := oneViolin().Write(io.Discard, "gif", Light); err == nil {
		t.Error("an unknown format was written")
	}
}

// widestRow finds the row, below the legend, with the most orange in it.
func widestRow(img image.Image) (row, width int) {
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
	for range 40 {
		values := make([]float64, random.IntN(9))
		for i := range values {
			values[i] = []float64{0, 0, 1e-12, 1, math.NaN(), 70 * random.Float64()}[random.IntN(6)]
		}
		figure := oneViolin(values...)
		figure.Panels[0][0].Max = 0
		size := image.Pt(1+random.IntN(400), 1+random.IntN(400))
		if got := figure.Image(size, 0.75+random.Float64(), Light).Bounds().Size(); got != size {
			t.Fatalf("%v: drew %v pixels, want %v", values, got, size)
		}
	}
}

func TestRoundTicks(t *testing.T) {
	for top, want := range map[float64]string{1: "0 0.2 0.4 0.6 0.8 1", 37: "0 10 20 30 40", 0.071: "0 0.02 0.04 0.06 0.08"} {
		var labels []string
		for _, tick := range roundTicks(top) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("up to %v: %s", top, got)
		}
	}
}
