package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"sonolens/app/pipeline"
	"sonolens/app/report"
	"sonolens/app/report/plots"
)

func init() { register("", newAreasCommand) }

func newAreasCommand() *cobra.Command {
	var slice int
	var path string
	var page plots.Page
	cmd := &cobra.Command{
		Use:     "areas FILE",
		Short:   "List and plot each label's area through a cine",
		Example: "  sonolens areas cine.dcm --plot area.pdf",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if path != "" {
				if err := checkPlot(cmd, path, page); err != nil {
					return err
				}
			}
			return withCase(cmd, args[0], 0, reading, func(c openCase) error {
				if count := c.source.Frames / len(c.source.Series(0)); slice < 0 || slice >= count {
					return fmt.Errorf("--slice must be from 0 to %d for %s", count-1, args[0])
				}
				areas, err := c.source.Areas(c.doc, c.library.Labels(), slice)
				if err == nil && len(areas) == 0 {
					err = fmt.Errorf("%s has no mask to measure", args[0])
				}
				if err == nil && path != "" {
					err = report.SavePlot(path, report.AreaPlot(areas, 0, -1), page)
				}
				if err != nil {
					return err
				}
				return printResult(cmd, map[string]any{"areas": areas}, "%s\n\n%s", areaTable(areas), strings.Join(report.AreaRange(areas, 0), "\n"))
			})
		},
	}
	cmd.Flags().IntVar(&slice, "slice", 0, "the slice of a 4-D volume")
	cmd.Flags().StringVar(&path, "plot", "", "also plot them in this file: .png, .svg or .pdf")
	addPageFlags(cmd, &page)
	noEffectWithout(cmd, "plot", pageFlags...)
	addAnnotatorFlag(cmd)
	return cmd
}

func areaTable(areas []pipeline.Area) string {
	known := func(value *float64, decimals int) string {
		if value == nil {
			return "-"
		}
		return strconv.FormatFloat(*value, 'f', decimals, 64)
	}
	lines := [][]string{{"frame", "seconds", "label", "px", "mm²", "origin"}}
	for _, a := range areas {
		lines = append(lines, []string{strconv.Itoa(a.Frame), known(a.Seconds, 3), a.Name, strconv.Itoa(a.Pixels), known(a.MM2, 1), string(a.Origin)})
	}
	return report.Columns(lines)
}
