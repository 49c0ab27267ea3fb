package heart

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/spatial/r3"
)

// maxControlPoints bounds shooting, whose time grows with their square.
const maxControlPoints = 20_000

// ParseControlPoints reads an atlas's control points, one to a line.
func ParseControlPoints(text string) ([]r3.Vec, error) {
	rows, err := parseRows(text, 3)
	if len(rows) > maxControlPoints {
		return nil, fmt.Errorf("it has more than %d control points", maxControlPoints)
	}
	points := make([]r3.Vec, len(rows))
	for i, row := range rows {
		points[i] = r3.Vec{X: row[0], Y: row[1], Z: row[2]}
	}
	return points, err
}

// ParseMomenta reads an atlas's subjects, one to a line: every control point's x, then every y, then every z.
func ParseMomenta(text string, points int) ([][]r3.Vec, error) {
	rows, err := parseRows(text, 3*points)
	subjects := make([][]r3.Vec, len(rows))
	for s, row := range rows {
		for i := range points {
			subjects[s] = append(subjects[s], r3.Vec{X: row[i], Y: row[points+i], Z: row[2*points+i]})
		}
	}
	return subjects, err
}

// parseRows takes any usual separator. A decimal comma then gives too many numbers, which is refused.
func parseRows(text string, columns int) (rows [][]float64, err error) {
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		fields := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;|"`, r) })
		if len(fields) == 0 || fields[0] == "#" {
			continue
		}
		row := make([]float64, len(fields))
		for j, field := range fields {
			if row[j], err = strconv.ParseFloat(field, 64); err != nil || math.IsNaN(row[j]) || math.IsInf(row[j], 0) {
				return nil, fmt.Errorf("line %d: %.40q is not a number", i+1, field)
			}
		}
		if len(row) != columns {
			return nil, fmt.Errorf("line %d has %d numbers, but needs %d, written with decimal points", i+1, len(row), columns)
		}
		rows = append(rows, row)
	}
	if rows == nil {
		return nil, errors.New("it has no numbers")
	}
	return rows, nil
}
