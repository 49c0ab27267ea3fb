package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app/output"
	"sonolens/app/report/plots"
)

func formatOf(path string) plots.Format {
	return plots.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
}

// CheckPlot says why SavePlot would refuse a path or a page, before the work.
func CheckPlot(path string, page plots.Page) error {
	if !slices.Contains(plots.Formats(), formatOf(path)) {
		return fmt.Errorf("%s: the name must end in .png, .svg or .pdf", path)
	}
	if err := page.Validate(); err != nil {
		return err
	}
	return output.Check(path, output.Result)
}

// SavePlot writes a figure alone, in the format that the name's ending gives.
func SavePlot(path string, figure plots.Figure, page plots.Page) error {
	if err := CheckPlot(path, page); err != nil {
		return err
	}
	return output.File(path, output.Result, func(w io.Writer) error { return figure.Write(w, formatOf(path), page) })
}
