package study

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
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
	maskColumn
	classColumn
	splitColumn
	groupColumn
	patientColumn
	nameColumn // of which there may be several: all that else identifies the patient
	mmColumn
	cmColumn
	columnCount
)

// headings are written in lower case without spaces or punctuation. Each column takes the first that a table has.
var headings = []struct {
	column  column
	pattern *regexp.Regexp
}{
	{fileColumn, heading("file|filename|image|imagefilename|path")},
	{fileColumn, heading("(image|img|scan|video|dicom|file)s?(file)?(name|path|id)?")},
	{fileColumn, heading("id|name|case|caseid")},
	{maskColumn, heading("(mask|label|seg|segmentation|gt|annotation|groundtruth)s?(file)?(name|path)?")},
	{classColumn, heading("class|classification|diagnosis|view")},
	{classColumn, heading("pathology|category|label")},
	{splitColumn, heading("split|subset|set")},
	{splitColumn, heading("partition|(data|dataset|traintest|trainvaltest)?split")},
	{groupColumn, heading("group|heart")},
	{groupColumn, heading("groupid|case|caseid")},
	{patientColumn, heading("patient|patientid")},
	{patientColumn, heading("(patient|subject|participant)(id|no|num|number|code)?|pid|mrn")},
	{nameColumn, heading("(patients?|subject|participant)?(first|last|given|family|full|sur|fore)?name|(patient|subject)(id)?|mrn")},
	{mmColumn, heading("mmperpixel|(pixelsize|pixelspacing|spacing)mm")},
	{cmColumn, heading("cmperpixel|(pixelsize|pixelspacing|spacing)cm")},
}

func heading(pattern string) *regexp.Regexp { return regexp.MustCompile("^(" + pattern + ")$") }

type row struct {
	table string
	line  int
	cells [columnCount]string
}

func (r row) String() string { return fmt.Sprintf("%s, line %d", r.table, r.line) }

// keyword is a cell's text however it was typed, and empty for the usual ways to write "unknown".
func keyword(cell string) string {
	word := strings.TrimRight(strings.TrimSpace(strings.ToLower(norm.NFKC.String(cell))), ".")
	if slices.Contains([]string{"na", "n/a", "#n/a", "nan", "null", "-"}, word) {
		return ""
	}
	return word
}

// splitOfList is the split that a file such as train.txt or test.csv lists.
func splitOfList(path string) string {
	name := parseFolder(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if strings.HasPrefix(name.rest, "train") && strings.Contains(name.rest, "val") { // it lists two
		return ""
	}
	return name.split()
}

func isList(path string) bool { return strings.EqualFold(filepath.Ext(path), ".txt") }

func isTable(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".csv" || extension == ".tsv" || isList(name) && splitOfList(name) != ""
}

// Why a table is of no use. The second is a danger: its cases would pass for ones without a split.
var (
	errNoHeadings   = errors.New("a table without the heading file and one of mask, class, split, patient, group and mm_per_pixel")
	errNoFileColumn = errors.New("it has a column for the split, but none headed file or patient")
)

// readTable returns the rows of a table that describes cases.
func readTable(path string) ([]row, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > maxTableBytes {
		return nil, fmt.Errorf("a table over %d MB is not read", maxTableBytes>>20)
	}
	content, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, err
	}
	t := table{path: path, text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)) + "\n"}
	if isList(path) {
		return t.listed(), nil
	}
	// The separator is the one under which a row of headings appears.
	unusable := errNoHeadings
	for _, t.separator = range ",;\t|" {
		reader := t.reader(t.text)
		for range maxTitleRows {
			cells, err := reader.Read()
			if err != nil {
				break
			}
			places, columns := placesOf(cells, true)
			switch {
			case columns < 2 && (places[fileColumn] == nil || splitOfList(path) == "" || strings.ContainsAny(cells[0], ",;\t|")):
				if places[splitColumn] != nil && len(cells) > 1 {
					unusable = errNoFileColumn
				}
			case places[fileColumn] != nil || places[patientColumn] != nil:
				return t.readRows(reader, cells)
			case places[splitColumn] != nil:
				unusable = errNoFileColumn
			}
		}
	}
	return nil, unusable
}

type table struct {
	path, text string
	separator  rune
}

func (t table) reader(text string) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = t.separator, -1, true, t.separator != '\t'
	return reader
}

// listed reads a list of one name a line.
func (t table) listed() (rows []row) {
	for i, line := range strings.Split(t.text, "\n") {
		if name := strings.TrimSpace(line); name != "" {
			rows = append(rows, row{t.path, i + 1, [columnCount]string{fileColumn: name, splitColumn: splitOfList(t.path)}})
		}
	}
	return rows
}

// placesOf finds the columns among a row of headings, and counts them.
func placesOf(cells []string, withMasks bool) (places [columnCount][]int, count int) {
	taken := map[int]bool{}
	for _, h := range headings {
		for place, cell := range cells {
			free := !taken[place] && (places[h.column] == nil || h.column == nameColumn) && (withMasks || h.column != maskColumn)
			if free && h.pattern.MatchString(strings.Join(wordsOf(cell), "")) {
				places[h.column], taken[place] = append(places[h.column], place), true
			}
		}
	}
	return places, len(taken)
}

func (t table) readRows(reader *csv.Reader, heads []string) ([]row, error) {
	var records [][]string
	var lines []int
	places, _ := placesOf(heads, true)
	for {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		if err := t.checkRecord(t.text[start:reader.InputOffset()], cells, len(heads)); err != nil {
			return nil, fmt.Errorf("line %d %w", line, err)
		}
		records, lines = append(records, append(cells, make([]string, max(len(heads)-len(cells), 0))...)), append(lines, line)
	}
	// A column headed label holds either files or classes.
	isFile := func(cells []string) bool { return extension(strings.TrimSpace(cells[places[maskColumn][0]])) != "" }
	if places[maskColumn] != nil && !slices.ContainsFunc(records, isFile) {
		places, _ = placesOf(heads, false)
	}
	var rows []row
	listedSplit := splitOfList(t.path)
	for i, cells := range records {
		r := row{table: t.path, line: lines[i]}
		for found := range columnCount {
			for _, place := range places[found] {
				r.cells[found] = strings.TrimSpace(r.cells[found] + " " + cells[place])
			}
		}
		if r.cells[splitColumn] = cmp.Or(r.cells[splitColumn], listedSplit); r.key() != "" {
			rows = append(rows, r)
		}
	}
	return rows, nil
}

// key is what a row is about: a scan, or else a patient.
func (r row) key() string { return cmp.Or(r.cells[fileColumn], r.cells[patientColumn]) }

// checkRecord refuses one that has swallowed the rows after it, or whose cells have slipped under other headings.
func (t table) checkRecord(text string, cells []string, columns int) error {
	if slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "\n") }) {
		strict := t.reader(text)
		strict.LazyQuotes = false
		if _, err := strict.Read(); err != nil {
			return errors.New("opens a quotation mark that is not closed, so the rows after it would be lost")
		}
	}
	if len(cells) > columns && strings.TrimSpace(strings.Join(cells[columns:], "")) != "" {
		return fmt.Errorf("has more cells than there are headings; put quotation marks around a cell that holds a %q", t.separator)
	}
	return nil
}
