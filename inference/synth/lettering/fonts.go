// Package lettering writes made-up words over scans, to train and test the network that finds burned-in text.
package lettering

import (
	"fmt"
	"image"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Font is a typeface with the alphabets that it has.
type Font struct {
	outlines  *opentype.Font
	alphabets []alphabet
}

// An alphabet is a range of capitals and the range of its small letters.
type alphabet struct{ capitals, smalls, count rune }

var (
	latin     = alphabet{'A', 'a', 26}
	alphabets = []alphabet{latin, {'А', 'а', 32}, {'Α', 'α', 17}, {'一', '一', 20000}}
)

// ParseFont reads a TrueType or OpenType font, or the first of a collection.
func ParseFont(content []byte) (Font, error) {
	collection, err := opentype.ParseCollection(content)
	if err != nil {
		return Font{}, err
	}
	var f Font
	if f.outlines, err = collection.Font(0); err != nil {
		return Font{}, err
	}
	for _, a := range alphabets {
		if f.has(a.capitals) && f.has(a.smalls) {
			f.alphabets = append(f.alphabets, a)
		}
	}
	return f, nil
}

func (f Font) has(letter rune) bool {
	glyph, _ := f.outlines.GlyphIndex(nil, letter)
	return glyph != 0
}

// ReadFonts reads the fonts in and below a folder that have Latin letters.
func ReadFonts(folder string) (fonts []Font, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".ttf", ".otf", ".ttc"}, strings.ToLower(filepath.Ext(name))) {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		f, err := ParseFont(content)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if slices.Contains(f.alphabets, latin) {
			fonts = append(fonts, f)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	if len(fonts) == 0 {
		return nil, fmt.Errorf("%s holds no TrueType or OpenType font with Latin letters", folder)
	}
	return fonts, nil
}

// word makes up a name, an abbreviation, a number or a date.
func (f Font) word(random *rand.Rand) string {
	a := latin
	if random.IntN(6) == 0 {
		a = f.alphabets[random.IntN(len(f.alphabets))]
	}
	run := func(first, count rune, length int) string {
		var letters []rune
		for len(letters) < length {
			if letter := first + random.Int32N(count); letter == first || f.has(letter) {
				letters = append(letters, letter)
			}
		}
		return string(letters)
	}
	digits := func(length int) string { return run('0', 10, length) }
	mark := string("./-:^,"[random.IntN(6)])
	switch random.IntN(8) {
	case 0, 1:
		return run(a.capitals, a.count, 2+random.IntN(7))
	case 2, 3:
		return run(a.capitals, a.count, 1) + run(a.smalls, a.count, 1+random.IntN(7))
	case 4:
		return run(a.smalls, a.count, 2+random.IntN(4))
	case 5:
		return digits(2 + random.IntN(6))
	case 6:
		return digits(2) + mark + digits(2) + mark + digits(2)
	}
	return run(a.capitals, a.count, 1) + digits(1) + mark
}

// A line is words set level, as the share of each pixel that is ink.
type line struct {
	*image.Alpha
	words []image.Rectangle
}

// set draws words at a size in pixels, with room around them for an outline.
func (f Font) set(words []string, size, spacing float64) line {
	face, _ := opentype.NewFace(f.outlines, &opentype.FaceOptions{Size: size, DPI: 72}) // never fails
	pen := font.Drawer{Src: image.Opaque, Face: face}
	var l line
	var starts []fixed.Point26_6
	var all image.Rectangle
	for _, word := range words {
		bounds, advance := pen.BoundString(word)
		box := image.Rect(bounds.Min.X.Floor(), bounds.Min.Y.Floor(), bounds.Max.X.Ceil(), bounds.Max.Y.Ceil())
		l.words, starts, all = append(l.words, box), append(starts, pen.Dot), all.Union(box)
		pen.Dot.X += advance + fixed.I(int(spacing*size))
	}
	l.Alpha = image.NewAlpha(all.Inset(-3))
	pen.Dst = l.Alpha
	for i, word := range words {
		pen.Dot = starts[i]
		pen.DrawString(word)
	}
	return l
}

// sharpen takes the smoothing out of a line, as in a scanner's bitmap font. Thin strokes stay whole.
func (l line) sharpen() {
	half := min(slices.Max(l.Pix)/2, 100)
	for i, ink := range l.Pix {
		if l.Pix[i] = 0; ink > half {
			l.Pix[i] = math.MaxUint8
		}
	}
}

// inkAt interpolates between the pixels, whose centres are at whole numbers.
func (l line) inkAt(x, y float64) float64 {
	left, top := int(math.Floor(x)), int(math.Floor(y))
	across, down := x-float64(left), y-float64(top)
	row := func(y int) float64 {
		return (1-across)*float64(l.AlphaAt(left, y).A) + across*float64(l.AlphaAt(left+1, y).A)
	}
	return ((1-down)*row(top) + down*row(top+1)) / math.MaxUint8
}
