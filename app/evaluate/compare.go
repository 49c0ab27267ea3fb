package evaluate

import (
	"fmt"

	"sonolens/segmenter/metrics"
	"sonolens/viewer/scan"
)

// CompareFiles scores the mask in one file against the reference in another.
func CompareFiles(referencePath, maskPath string) (metrics.Scores, error) {
	reference, err := scan.ReadMask(referencePath)
	if err != nil {
		return metrics.Scores{}, err
	}
	found, err := scan.ReadMask(maskPath)
	if err != nil {
		return metrics.Scores{}, err
	}
	scores, err := metrics.Compare(reference, found)
	if err != nil {
		return scores, fmt.Errorf("%s against %s: %w", maskPath, referencePath, err)
	}
	return scores, nil
}
