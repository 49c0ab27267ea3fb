package evaluate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/report"
	"sonolens/app/study"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/scan"
)

// CompareFiles scores the mask in one file against the reference in another. mmPerPixel may be 0.
func CompareFiles(referencePath, maskPath string, mmPerPixel float64) (Scores, error) {
	if !(mmPerPixel >= 0 && mmPerPixel <= 1000) {
		return Scores{}, fmt.Errorf("a pixel's size must be from 0 to 1000 mm, not %v", mmPerPixel)
	}
	reference, err := scan.ReadMask(referencePath)
	if err != nil {
		return Scores{}, err
	}
	found, err := scan.ReadMask(maskPath)
	if err != nil {
		return Scores{}, err
	}
	if _, err := metrics.Compare(reference, found); err != nil {
		return Scores{}, fmt.Errorf("%s against %s: %w", maskPath, referencePath, err)
	}
	scores := overlap(reference, found)
	scores.addDistances(metrics.BoundaryOf(reference), metrics.BoundaryOf(found), scale{r2.Vec{X: 1, Y: 1}, r2.Vec{X: mmPerPixel, Y: mmPerPixel}})
	return scores, nil
}

// CompareRuns pairs the evaluations saved in two folders. An empty method means that run's first.
func CompareRuns(folders [2]string, methods [2]Method, reference Reference, metric Metric) (*Pairing, error) {
	var sides [2]Side
	for i, folder := range folders {
		result, err := loadResult(folder)
		if err != nil {
			return nil, err
		}
		scored := result.MethodsAgainst(reference)
		if methods[i] == "" && len(scored) > 0 {
			methods[i] = scored[0]
		}
		if !slices.Contains(scored, methods[i]) {
			return nil, fmt.Errorf("%s has no scores of method %s against the %s; it has %v", folder, methods[i], reference.Title(), scored)
		}
		sides[i] = Side{fmt.Sprintf("%s in %s", methods[i].Title(), filepath.Base(folder)), methods[i], result}
	}
	pairing := Pair(sides[0], sides[1], reference, metric)
	if pairing.Difference.N == 0 {
		return nil, errors.New("no case has that score in both runs")
	}
	return pairing, nil
}

// Save writes the comparison and its plot into a folder.
func (p *Pairing) Save(ctx context.Context, folder string) error {
	files := report.Bundle{}
	files.AddJSON(report.ComparisonFile, p)
	files.AddPlot("comparison", p.Figure(), p.String())
	return files.Save(ctx, folder, &study.Study{})
}
