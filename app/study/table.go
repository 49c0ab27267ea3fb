package study

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

const (
	maxTableBytes = 64 << 20
	maxTitleRows  = 10
)

type column int

const (
	fileColumn column = iota
	classColumn
	splitColumn
	groupColumn
	mmColumn
	cmColumn
	columnCount
)

// headings are written in lower case without spaces or punctuation.
var headings = map[string]column{
	"file": fileColumn, "filename": fileColumn, "image": fileColumn, "imagefilename": fileColumn, "path": fileColumn,
	"class": classColumn, "classification": classColumn, "diagnosis": classColumn, "view": classColumn,
	"split": splitColumn, "subset": splitColumn, "set": splitColumn,
	"group": groupColumn, "patient": groupColumn, "patientid": groupColumn, "heart": groupColumn,
	"mmperpixel": mmColumn, "cmperpixel": cmColumn,
}

type row struct {
	line  int
	cells [columnCount]string
}

// keyword is a cell's text however it was typed, and empty for the usual ways to write "unknown".
func keyword(cell string) string {
	word := strings.TrimRight(strings.TrimSpace(strings.ToLower(norm.NFKC.String(cell))), ".")
	if slices.Contains([]string{"na", "n/a", "#n/a", "nan", "null", "-"}, word) {
		return ""
	}
	return word
}

func isTable(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".csv" || extension == ".tsv"
}

// readTable returns the rows of a table that describes cases, and none for any other.
func readTable(path string) ([]row, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > maxTableBytes {
		return nil, fmt.Errorf("%s: a table over %d MB is not read", path, maxTableBytes>>20)
	}
	content, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
	// The separator is the one under which a row of headings appears.
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
		if places := findHeadings(reader); places != nil {
			rows, err := readRows(reader, places)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			return rows, nil
		}
	}
	return nil, nil
}

// findHeadings reads up to the row that names the file column and one more, and returns each one's place.
func findHeadings(reader *csv.Reader) map[column]int {
	plain := strings.NewReplacer(" ", "", "_", "", "-", "")
	for range maxTitleRows {
		cells, err := reader.Read()
		if err != nil {
			return nil
		}
		places := map[column]int{}
		for place, cell := range cells {
			if found, ok := headings[plain.Replace(keyword(cell))]; ok {
				if _, taken := places[found]; !taken {
					places[found] = place
				}
			}
		}
		if _, named := places[fileColumn]; named && len(places) > 1 {
			return places
		}
	}
	return nil
}

func readRows(reader *csv.Reader, places map[column]int) ([]row, error) {
	var rows []row
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		var r row
		r.line, _ = reader.FieldPos(0)
		for found, place := range places {
			if place < len(cells) {
				r.cells[found] = strings.TrimSpace(cells[place])
			}
		}
		if r.cells[fileColumn] != "" {
			rows = append(rows, r)
		}
	}
}
