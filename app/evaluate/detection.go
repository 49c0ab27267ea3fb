package evaluate

import (
	"fmt"
	"slices"

	"sonolens/app/outline"
	"sonolens/app/report"
)

// Detection counts what a method gets wrong without a click.
type Detection struct {
	Method      outline.MethodName `json:"method"`
	Normals     int                `json:"normal_scans"`
	FalseAlarms int                `json:"false_alarms"`
	Lesions     int                `json:"lesions"`
	Missed      int                `json:"missed"`
}

// Detections sums the cases' findings for each method that has any.
func (r *Result) Detections() []Detection {
	if len(r.Labels()) > 0 && len(r.With(Normal)) == 0 { // anatomy is not there to be detected
		return []Detection{}
	}
	detections := make([]Detection, len(r.Protocol.Methods))
	for _, c := range r.Cases {
		for _, finding := range c.Findings {
			d := &detections[slices.Index(r.Protocol.Methods, finding.Method)]
			d.Method, d.Lesions, d.Missed = finding.Method, d.Lesions+finding.Lesions, d.Missed+finding.Missed
			if c.Status == Normal {
				d.Normals++
			}
			if finding.FalseAlarm {
				d.FalseAlarms++
			}
		}
	}
	return slices.DeleteFunc(detections, func(d Detection) bool { return d.Method == "" })
}

func (d Detection) title() string {
	if d.Method == outline.Translation {
		return "Translation, by its colour"
	}
	return d.Method.Title()
}

func share(count, total int) string {
	if total == 0 {
		return "0 of 0"
	}
	return fmt.Sprintf("%d of %d (%.1f%%)", count, total, 100*float64(count)/float64(total))
}

func (d Detection) String() string {
	return fmt.Sprintf("%s: a lesion shown in %s normal scans; %s lesions missed.", d.title(), share(d.FalseAlarms, d.Normals), share(d.Missed, d.Lesions))
}

func (r *Result) detectionTable() report.Table {
	table := report.Table{Title: "Without a click", Lines: [][]string{{"Method", "Normal scans that show a lesion", "Lesions shown by under a tenth"}}}
	for _, d := range r.Detections() {
		table.Lines = append(table.Lines, []string{d.title(), share(d.FalseAlarms, d.Normals), share(d.Missed, d.Lesions)})
	}
	return table
}
