// Package report turns results into tables, plots and HTML pages.
package report

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Table is text for people to read.
type Table struct {
	Title string
	Lines [][]string // the headings first
}

func (t Table) String() string { return t.Title + "\n" + Columns(t.Lines) + "\n" }

// Columns lines cells up for a terminal.
func Columns(lines [][]string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, cells := range lines {
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // a strings.Builder cannot fail
	return strings.TrimSuffix(text.String(), "\n")
}

var markdownEscapes = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "](", `]\(`, "*", `\*`, "_", `\_`, "`", "\\`", "\n", " ")

// Markdown writes the table with its title as a paragraph above it.
func (t Table) Markdown() string {
	text := markdownEscapes.Replace(t.Title) + ":\n\n"
	for i, cells := range t.Lines {
		for _, cell := range cells {
			text += "| " + markdownEscapes.Replace(cell) + " "
		}
		if text += "|\n"; i == 0 {
			text += strings.Repeat("|---", len(cells)) + "|\n"
		}
	}
	return text
}

// Tabled is a result that is shown as tables, over a paragraph on how they were made.
type Tabled interface {
	Tables() []Table
	Statement() string
}

// Text writes a result for a terminal.
func Text(result Tabled) string { return Join(result.Tables(), Table.String, result.Statement()) }

// Markdown writes a result for a page.
func Markdown(result Tabled) string {
	return Join(result.Tables(), Table.Markdown, EscapeMarkdown(result.Statement()))
}

// Join writes the tables that have rows, and then a paragraph.
func Join(tables []Table, write func(Table) string, paragraph string) string {
	var parts []string
	for _, table := range tables {
		if len(table.Lines) > 1 {
			parts = append(parts, write(table))
		}
	}
	return strings.Join(append(parts, paragraph), "\n")
}

// EscapeMarkdown keeps text as text in a Markdown page.
func EscapeMarkdown(text string) string { return markdownEscapes.Replace(text) }
