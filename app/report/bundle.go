package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"sonolens/app/batch"
	"sonolens/app/output"
	"sonolens/app/report/plots"
)

// The records of the kinds of run.
const (
	EvaluationFile    = "evaluation.json"
	SweepFile         = "sweep.json"
	RepeatabilityFile = "repeatability.json"
	ComparisonFile    = "comparison.json"
)

const plotFolder = "plots"

// Bundle is the files of one run, by their paths within its folder.
type Bundle map[string]output.Content

// AddCSV adds a table. Users' text in it must have been through output.Cell.
func (b Bundle) AddCSV(name string, records iter.Seq[[]string]) {
	b[name] = func(w io.Writer) error {
		writer := csv.NewWriter(w)
		for record := range records {
			_ = writer.Write(record) // Error has it
		}
		writer.Flush()
		return writer.Error()
	}
}

// AddText adds a text file.
func (b Bundle) AddText(name, text string) {
	b[name] = output.Bytes([]byte(text + "\n"))
}

// AddJSON adds a value as indented JSON.
func (b Bundle) AddJSON(name string, value any) { b[name] = output.JSON(value) }

// AddPlot adds a figure as PNG, with its caption as text beside it, and returns it for a report.
// With all, it adds the figure in each format and theme.
func (b Bundle) AddPlot(stem string, figure plots.Figure, caption string, all bool) Picture {
	b.AddText(filepath.Join(plotFolder, stem+".txt"), caption)
	if all {
		for suffix, page := range map[string]plots.Page{"": {}, "-dark": {Dark: true}} {
			for _, format := range plots.Formats() {
				b[filepath.Join(plotFolder, stem+suffix+"."+string(format))] = func(w io.Writer) error { return figure.Write(w, format, page) }
			}
		}
	}
	drawn := sync.OnceValues(func() ([]byte, error) {
		var data bytes.Buffer
		err := figure.Write(&data, plots.PNG, plots.Page{})
		return data.Bytes(), err
	})
	b[filepath.Join(plotFolder, stem+".png")] = func(w io.Writer) error {
		data, err := drawn()
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	}
	return Picture{Caption: caption, MediaType: "image/png", Data: drawn}
}

// Save claims a folder for a command, and calls SaveIn.
func (b Bundle) Save(ctx context.Context, path, command string) error {
	folder, err := output.Claim(path, output.Run{Command: command})
	if err != nil {
		return err
	}
	defer folder.Release()
	return b.SaveIn(ctx, folder)
}

// SaveIn puts the files in place of all of an earlier run's, or writes none.
func (b Bundle) SaveIn(ctx context.Context, folder *output.Folder) error {
	names := slices.Sorted(maps.Keys(b))
	for _, name := range names {
		if err := cmp.Or(ctx.Err(), folder.Check(name, output.Result)); err != nil {
			return err
		}
	}
	// Once begun it is finished, so that a folder does not hold parts of two runs.
	problems := batch.ForEach(context.WithoutCancel(ctx), len(names), nil, func(i int) error {
		return folder.Write(names[i], output.Result, b[names[i]])
	})
	return cmp.Or(append(problems, folder.Finish())...)
}

// Holds reports whether a folder has the record of one kind of run.
func Holds(folder, record string) bool {
	_, err := os.Stat(filepath.Join(folder, record))
	return err == nil
}
