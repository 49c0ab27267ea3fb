package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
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
	"sonolens/app/study"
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
type Bundle map[string]func(io.Writer) error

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
	b[name] = func(w io.Writer) error {
		_, err := fmt.Fprintln(w, text)
		return err
	}
}

// AddJSON adds a value as indented JSON.
func (b Bundle) AddJSON(name string, value any) {
	b[name] = func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}

// AddPlot adds a figure in each theme and format, and returns it for a report.
func (b Bundle) AddPlot(stem string, figure plots.Figure, caption string) Picture {
	figure.Caption = caption
	for suffix, theme := range map[string]plots.Theme{"": plots.Light, "-dark": plots.Dark} {
		for _, format := range []plots.Format{plots.PNG, plots.SVG, plots.PDF} {
			b[filepath.Join(plotFolder, stem+suffix+"."+string(format))] = func(w io.Writer) error { return figure.Write(w, format, theme) }
		}
	}
	name := filepath.Join(plotFolder, stem+".png")
	draw := b[name]
	drawn := sync.OnceValues(func() ([]byte, error) {
		var data bytes.Buffer
		err := draw(&data)
		return data.Bytes(), err
	})
	b[name] = func(w io.Writer) error {
		data, err := drawn()
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	}
	return Picture{Caption: stem, MediaType: "image/png", Data: drawn}
}

// Save replaces the files of an earlier run, but never a scan or a mask.
func (b Bundle) Save(ctx context.Context, folder string, s *study.Study) error {
	names, isSource := slices.Sorted(maps.Keys(b)), s.Sources()
	for _, name := range names {
		if path := filepath.Join(folder, name); isSource(path) && !IsSavedPlot(path) {
			return fmt.Errorf("%s is one of the study's own files; choose another folder", path)
		}
	}
	// Once begun it is finished, so that a folder does not hold parts of two runs.
	if err := ctx.Err(); err != nil {
		return err
	}
	return cmp.Or(batch.ForEach(context.WithoutCancel(ctx), len(names), nil, func(i int) error {
		return output.Write(filepath.Join(folder, names[i]), b[names[i]])
	})...)
}

// IsSavedPlot recognises a plot that was saved inside a study, where it would pass for a scan.
func IsSavedPlot(path string) bool {
	folder := filepath.Dir(path)
	return filepath.Base(folder) == plotFolder &&
		slices.ContainsFunc([]string{EvaluationFile, SweepFile, RepeatabilityFile, ComparisonFile}, func(record string) bool {
			return Holds(filepath.Dir(folder), record)
		})
}

// Holds reports whether a folder has the record of one kind of run.
func Holds(folder, record string) bool {
	_, err := os.Stat(filepath.Join(folder, record))
	return err == nil
}
