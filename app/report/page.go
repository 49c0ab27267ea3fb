package report

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
)

//go:embed report.html
var reportText string

// Page is one HTML page that needs no other file. The template keeps all its text as text.
type Page struct {
	Title      string
	Paragraphs []string
	Tables     []Table
	Plots      []Picture
	Gallery    []GalleryRow
	Appendix   []Table
	Method     string // how it was all made
	Translated bool   // a translation had a part
}

// GalleryRow is some pictures of one case.
type GalleryRow struct {
	Title    string
	Pictures []Picture
}

// Picture is an image that a page holds within itself.
type Picture struct {
	Caption   string
	MediaType string
	Data      func() ([]byte, error)
}

// Source is the picture itself, as a URL.
func (p Picture) Source() (template.URL, error) {
	data, err := p.Data()
	return template.URL("Data:" + p.MediaType + ";base64," + base64.StdEncoding.EncodeToString(data)), err
}

// Write writes the page.
func (r Page) Write(w io.Writer) error {
	page, err := template.New("report").Parse(reportText)
	if err != nil {
		return err
	}
	return page.Execute(w, r)
}
