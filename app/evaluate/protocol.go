// Package evaluate scores ways of outlining lesions against a study's masks, sweeps MorphGAC's
// settings, and makes the tables and figures of Barkat et al. from the scores.
package evaluate

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"sonolens/app/preset"
	"sonolens/app/study"
	"sonolens/segmenter"
	"sonolens/viewer/frame"
)

// The limits of Protocol.Size, other than 0.
const (
	minSize = 16
	maxSize = 4096
)

// Protocol is what decides the scores, apart from the study and the models.
type Protocol struct {
	// Split is one of Splits. Empty means DefaultSplit.
	Split string `json:"split"`
	// Methods are joined by their controls. The first is the one that the others are compared with.
	Methods []Method `json:"methods"`
	// Size is the side of the square that scans and masks are resized to; 0 keeps their own size.
	Size   int              `json:"size"`
	Params segmenter.Params `json:"params"`
	// The channels that MorphGAC reads from colour pictures.
	ScanChannel        frame.Channel `json:"scan_channel"`
	TranslationChannel frame.Channel `json:"translation_channel"`
	// Annotator's masks are those of the method Annotations. Empty means the user's own.
	Annotator string `json:"annotator,omitempty"`
}

// PaperProtocol returns the size and settings of the paper's authors.
func PaperProtocol() Protocol {
	paper := preset.Paper()
	return Protocol{Methods: []Method{Translation}, Size: paper.Size, Params: paper.Params, ScanChannel: frame.Luma, TranslationChannel: frame.Blue}
}

// resolved checks the protocol against a study, and fills in its split and its controls.
func (p Protocol) resolved(s *study.Study) (Protocol, error) {
	p.Split = cmp.Or(strings.ToLower(p.Split), DefaultSplit(s))
	if splits := Splits(s); !slices.Contains(splits, p.Split) {
		return p, fmt.Errorf("no case is in split %q; choose from %s", p.Split, strings.Join(splits, ", "))
	}
	if p.Size != 0 && (p.Size < minSize || p.Size > maxSize) {
		return p, fmt.Errorf("size must be from %d to %d, or 0 for each scan's own, not %d", minSize, maxSize, p.Size)
	}
	if len(p.Methods) == 0 || slices.ContainsFunc(p.Methods, func(m Method) bool { return !slices.Contains(Methods(), m) }) {
		return p, fmt.Errorf("the methods must be among %v, unlike %v", Methods(), p.Methods)
	}
	p.Methods = withControls(p.Methods)
	_, scanErr := frame.ParseChannel(string(p.ScanChannel))
	_, translationErr := frame.ParseChannel(string(p.TranslationChannel))
	return p, cmp.Or(p.Params.Validate(), scanErr, translationErr)
}

// withControls puts the raw scan beside a translation, and a blank image beside both.
func withControls(asked []Method) []Method {
	var methods []Method
	add := func(method Method) {
		if !slices.Contains(methods, method) {
			methods = append(methods, method)
		}
	}
	for _, method := range asked {
		add(method)
	}
	if slices.Contains(methods, Translation) {
		add(Scan)
	}
	if slices.Contains(methods, Scan) {
		add(Blank)
	}
	return methods
}

func (p Protocol) uses(methods ...Method) bool {
	return slices.ContainsFunc(p.Methods, func(m Method) bool { return slices.Contains(methods, m) })
}

func (p Protocol) workingSize(scan image.Point) image.Point {
	return image.Pt(cmp.Or(p.Size, scan.X), cmp.Or(p.Size, scan.Y))
}

// String states the protocol in words.
func (p Protocol) String() string { return p.stating(segmenter.Settings()) }

func (p Protocol) stating(settings []segmenter.Setting) string {
	size := "at their own size"
	if p.Size != 0 {
		size = fmt.Sprintf("at %d×%d", p.Size, p.Size)
	}
	text := fmt.Sprintf("Scans (%s) and masks %s. MorphGAC for every case: %s.", p.ScanChannel, size, p.Params.Describe(settings...))
	if slices.ContainsFunc(p.Methods, Method.needsClick) {
		text = "Outlines start from one click at the deepest point of each traced mask, which is not automatic segmentation. " + text
	}
	return text
}
