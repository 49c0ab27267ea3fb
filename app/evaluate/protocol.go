// Package evaluate scores MorphGAC on a study's translations, beside two controls,
// and makes Table 1 and Figure 5 of Barkat et al. from the scores.
package evaluate

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"sonolens/app/study"
	"sonolens/segmenter"
	"sonolens/viewer/frame"
)

// AllSplits is the Protocol.Split that takes every case.
const AllSplits = "all"

// The limits of Protocol.Size, other than 0.
const (
	minSize = 16
	maxSize = 4096
)

// Protocol is what decides the scores, apart from the study and the model.
type Protocol struct {
	// Split is one of the study's, or AllSplits. Empty means DefaultSplit.
	Split string `json:"split"`
	// Size is the side of the square that scans and masks are resized to; 0 keeps their own size.
	Size   int              `json:"size"`
	Params segmenter.Params `json:"params"`
	// The channels that MorphGAC reads from colour pictures.
	ScanChannel        frame.Channel `json:"scan_channel"`
	TranslationChannel frame.Channel `json:"translation_channel"`
}

// PaperProtocol returns the size and settings of the paper's authors.
func PaperProtocol() Protocol {
	return Protocol{Size: 256, Params: segmenter.DefaultParams(), ScanChannel: frame.Luma, TranslationChannel: frame.Blue}
}

// Splits lists the splits that a study's cases name, and then AllSplits.
func Splits(s *study.Study) []string {
	var splits []string
	for _, c := range s.Cases {
		if c.Split != "" && c.Split != AllSplits && !slices.Contains(splits, c.Split) {
			splits = append(splits, c.Split)
		}
	}
	slices.Sort(splits)
	return append(splits, AllSplits)
}

// DefaultSplit is the test split if there is one, since a model may have learnt the rest, and else AllSplits.
func DefaultSplit(s *study.Study) string {
	if slices.Contains(Splits(s), "test") {
		return "test"
	}
	return AllSplits
}

// resolved checks the protocol against a study and fills in its split.
func (p Protocol) resolved(s *study.Study) (Protocol, error) {
	p.Split = cmp.Or(strings.ToLower(p.Split), DefaultSplit(s))
	if splits := Splits(s); !slices.Contains(splits, p.Split) {
		return p, fmt.Errorf("no case is in split %q; choose from %s", p.Split, strings.Join(splits, ", "))
	}
	if p.Size != 0 && (p.Size < minSize || p.Size > maxSize) {
		return p, fmt.Errorf("size must be from %d to %d, or 0 for each scan's own, not %d", minSize, maxSize, p.Size)
	}
	_, scanErr := frame.ParseChannel(string(p.ScanChannel))
	_, translationErr := frame.ParseChannel(string(p.TranslationChannel))
	return p, cmp.Or(p.Params.Validate(), scanErr, translationErr)
}

func (p Protocol) workingSize(scan image.Point) image.Point {
	return image.Pt(cmp.Or(p.Size, scan.X), cmp.Or(p.Size, scan.Y))
}

// String states the protocol in words.
func (p Protocol) String() string {
	size := "at their own size"
	if p.Size != 0 {
		size = fmt.Sprintf("at %d×%d", p.Size, p.Size)
	}
	threshold := fmt.Sprintf("%.4g", p.Params.Threshold)
	if p.Params.AutoThreshold {
		threshold = "auto"
	}
	return fmt.Sprintf("Not automatic segmentation: MorphGAC starts from one click at the deepest point of each traced mask. "+
		"Scans (%s) and masks %s; radius %.4g, alpha %.6g, sigma %.4g, threshold %s, balloon %.4g, smoothing %d, "+
		"%d iterations for every case.",
		p.ScanChannel, size, p.Params.Radius, p.Params.Alpha, p.Params.Sigma, threshold, p.Params.Balloon,
		p.Params.Smoothing, p.Params.Iterations)
}
