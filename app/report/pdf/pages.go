package pdf

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"

	"sonolens/app"
)

// In millimetres, on A4.
const (
	margin        = 15
	textWidth     = 180
	pageBottom    = 277
	lineHeight    = 5
	pictureHeight = 88
)

// pages is a PDF in the making.
type pages struct {
	*fpdf.Fpdf
	letters     *sfnt.Font
	lostLetters bool
}

func layOut(sections []section, reader string, translated bool) *pages {
	p := &pages{Fpdf: fpdf.New("P", "mm", "A4", "")}
	p.letters, _ = sfnt.Parse(goregular.TTF) // it is built in
	p.AddUTF8FontFromBytes("go", "", goregular.TTF)
	p.AddUTF8FontFromBytes("go", "B", gobold.TTF)
	p.SetMargins(margin, margin, margin)
	p.SetFooterFunc(func() {
		p.SetY(-margin)
		p.SetFont("go", "", 8)
		footer := fmt.Sprintf("Sonolens %s. For research, not for diagnosis.", app.Version)
		if translated {
			footer += " A translation is synthetic: it can show a lesion that is not there, or hide one."
		}
		p.CellFormat(textWidth-10, lineHeight, footer, "", 0, "L", false, 0, "")
		p.CellFormat(10, lineHeight, fmt.Sprint(p.PageNo()), "", 0, "R", false, 0, "")
	})
	title := "Case report"
	if len(sections) > 1 {
		title = "Study report"
	}
	p.SetTitle(title, true)
	p.AddPage()
	p.paragraph("B", 16, title)
	p.paragraph("", 9, fmt.Sprintf("Read by %s. Written on %s.", reader, time.Now().Format(time.DateOnly)))
	if len(sections) > 1 {
		p.summary(sections)
	}
	for i, s := range sections {
		p.section(i, s)
	}
	return p
}

// printable keeps text to what the font can draw.
func (p *pages) printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch glyph, _ := p.letters.GlyphIndex(nil, r); {
		case r == '\n':
		case r < ' ':
			return ' '
		case glyph == 0:
			p.lostLetters = true
			return '?'
		}
		return r
	}, text)
}

func (p *pages) paragraph(style string, size float64, text string) {
	p.SetFont("go", style, size)
	p.MultiCell(textWidth, size/2, p.printable(text), "", "L", false)
}

// keepRoom starts a new page unless some height is left on this one.
func (p *pages) keepRoom(height float64) {
	if p.GetY()+height > pageBottom {
		p.AddPage()
	}
}

func (p *pages) summary(sections []section) {
	p.Ln(lineHeight)
	p.row("B", "Case", "State", "Verdict", "Note")
	for _, s := range sections {
		p.row("", s.name, s.review.State.String(), string(s.review.Verdict), cmp.Or(s.problem, s.review.Note))
	}
}

// row cuts a long cell short; the case's own section has it in full.
func (p *pages) row(style string, cells ...string) {
	p.SetFont("go", style, 9)
	p.SetDrawColor(200, 200, 200)
	for i, width := range []float64{62, 22, 26, 70} {
		lines := p.SplitText(p.printable(strings.Join(strings.Fields(cells[i]), " ")), width-3)
		if lines = append(lines, ""); len(lines) > 2 {
			lines[0] += "…"
		}
		p.CellFormat(width, lineHeight+1, lines[0], "B", 0, "L", false, 0, "")
	}
	p.Ln(-1)
}

func heightOf(f shownFrame) float64 {
	return min(textWidth*float64(f.size.Y)/float64(f.size.X), pictureHeight)
}

func (p *pages) section(number int, s section) {
	if p.Ln(lineHeight); len(s.frames) > 0 {
		p.keepRoom(heightOf(s.frames[0]) + 6*lineHeight)
	}
	p.paragraph("B", 12, s.name)
	p.paragraph("", 10, cmp.Or(s.problem, fmt.Sprintf("Verdict on the translation: %s. Mask: %s.", s.review.Verdict, s.review.State)))
	if s.review.Note != "" {
		p.paragraph("", 10, "Note: "+s.review.Note)
	}
	for i, f := range s.frames {
		p.Ln(1)
		if p.keepRoom(heightOf(f) + 2*lineHeight); f.title != "" {
			p.paragraph("B", 10, f.title)
		}
		name, options := fmt.Sprint(number, "-", i), fpdf.ImageOptions{ImageType: "JPG"}
		p.RegisterImageOptionsReader(name, options, bytes.NewReader(f.jpeg))
		p.ImageOptions(name, margin+1, 0, heightOf(f)*float64(f.size.X)/float64(f.size.Y), heightOf(f), true, options, 0, "")
		p.Ln(1)
		p.paragraph("", 10, cmp.Or(strings.Join(f.measurements, "\n"), "Nothing is outlined or measured here."))
	}
	if s.omitted > 0 {
		p.paragraph("", 10, fmt.Sprintf("Further frames that were worked on, and are not shown: %d.", s.omitted))
	}
}
