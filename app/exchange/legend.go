package exchange

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/output"
)

// legendName is the labels' names and colours, in the form that ITK-SNAP loads and saves.
const legendName = "itksnap-labels.txt"

// A row is number, red, green, blue, opacity, visible, visible in 3D, and name.
var legendRow = regexp.MustCompile(`(?m)^\s*(\d{1,5})\s+(\d{1,3})\s+(\d{1,3})\s+(\d{1,3})\s+[\d.,]+\s+\d\s+\d\s+"(.*)"\s*$`)

func (e *export) writeLegend(labels annotation.Labels) error {
	text := "# ITK-SnAP Label Description File\n# IDX R G B A VIS MSH LABEL\n0 0 0 0 0 0 0 \"Clear Label\"\n"
	oneLine := strings.NewReplacer("\n", " ", "\r", " ")
	for _, label := range labels {
		c := label.RGBA()
		text += fmt.Sprintf("%d %d %d %d 1 1 1 \"%s\"\n", label.ID, c.R, c.G, c.B, oneLine.Replace(label.Name))
	}
	return e.out.file(legendName, output.Bytes([]byte(text)))
}

// readLegend reads the label description at the top of the folder, whatever it is called.
func (in *inbox) readLegend() (annotation.Labels, error) {
	var legend annotation.Labels
	var legendFile string
	for _, name := range in.endingIn(".txt", ".label") {
		if path.Dir(name) != "." {
			continue
		}
		text, err := in.text(name)
		labels := parseLegend(string(text))
		if len(labels) == 0 && text != nil { // a README, in whatever encoding
			continue
		} else if err != nil {
			return nil, err
		}
		if legend != nil && !slices.Equal(legend, labels) {
			return nil, fmt.Errorf("%s and %s both describe the labels, and differ; remove one", in.path(legendFile), name)
		}
		legend, legendFile = labels, name
	}
	return legend, nil
}

func parseLegend(text string) annotation.Labels {
	var labels annotation.Labels
	for _, row := range legendRow.FindAllStringSubmatch(text, -1) {
		number := func(field int) int {
			n, _ := strconv.Atoi(row[field]) // the pattern lets in only digits
			return n
		}
		if number(1) > 0 {
			color := fmt.Sprintf("#%02x%02x%02x", uint8(number(2)), uint8(number(3)), uint8(number(4)))
			labels = append(labels, annotation.Label{ID: number(1), Name: row[5], Color: color})
		}
	}
	return labels
}
