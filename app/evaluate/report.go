package evaluate

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
)

//go:embed report.html
var reportText string

// report is one HTML page that needs no other file. The template keeps all its text as text.
type report struct {
	Title      string
	Paragraphs []string
	Tables     []Table
	Plots      []picture
	Gallery    []galleryRow
}

type galleryRow struct {
	Title    string
	Pictures []picture
}

type picture struct {
	Caption   string
	mediaType string
	data      func() ([]byte, error)
}

// Source is the picture itself, as a URL.
func (p picture) Source() (template.URL, error) {
	data, err := p.data()
	return template.URL("data:" + p.mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)), err
}

func (r report) write(w io.Writer) error {
	page, err := template.New("report").Parse(reportText)
	if err != nil {
		return err
	}
	return page.Execute(w, r)
}
