// Package evaluate scores ways of outlining lesions against a study's masks, sweeps MorphGAC's
// settings, and makes the tables and figures of Barkat et al. from the scores.
package evaluate

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"sonolens/app/outline"
	"sonolens/app/pipeline"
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
	// Split is one of the study's Splits. Empty means its ScoringSplit.
	Split string `json:"split"`
	// Methods are joined by their controls. The first is the one that the others are compared with.
	Methods []outline.MethodName `json:"methods"`
	// On is the picture of the methods that leave it open. Empty means the scan.
	On pipeline.Picture `json:"on,omitempty"`
	// Size is the side of the square that scans and masks are resized to; 0 keeps their own size.
	Size   int              `json:"size"`
	Params segmenter.Params `json:"params"`
	// The channels that MorphGAC reads from colour pictures.
	ScanChannel        frame.Channel `json:"scan_channel"`
	TranslationChannel frame.Channel `json:"translation_channel"`
	// Annotator's masks are those of the method Annotations. Empty means the user's own.
	Annotator string `json:"annotator,omitempty"`
	// Reference is the annotator whose finished cases are the truth. Empty means the masks that came with the study,
	// or if there are none, the user's own finished cases. Unaccepted also takes those that nobody has accepted.
	Reference  string `json:"reference_annotator,omitempty"`
	Unaccepted bool   `json:"include_unaccepted,omitempty"`
	// Corrections is how many further clicks the method Assistant gets for each lesion, each on its worst error.
	Corrections int `json:"corrections,omitempty"`
	// Labels are what is scored. Each is a label's name or number, A+B for several merged, or AllLabels, and may end in =N
	// for its number in the masks that are scored. None means each label by itself.
	Labels []string `json:"labels"`
	// FirstFrame scores a cine or a volume on frame 0 alone, as version 0.1.0 did.
	FirstFrame bool `json:"first_frame_only"`
}

// PaperProtocol returns the size and settings of the paper's authors.
func PaperProtocol() Protocol {
	paper := preset.Paper()
	return Protocol{Methods: []outline.MethodName{outline.Translation}, Size: paper.Size, Params: paper.Params, ScanChannel: frame.Luma, TranslationChannel: frame.Blue}
}

// resolved checks the protocol against a study, and fills in its split and its controls.
func (p Protocol) resolved(s *study.Study) (Protocol, error) {
	p.Split = cmp.Or(strings.ToLower(p.Split), s.ScoringSplit())
	if splits := s.Splits(); !slices.Contains(splits, p.Split) {
		return p, fmt.Errorf("no case is in split %q; choose from %s", p.Split, strings.Join(splits, ", "))
	}
	if p.Size != 0 && (p.Size < minSize || p.Size > maxSize) {
		return p, fmt.Errorf("size must be from %d to %d, or 0 for each scan's own, not %d", minSize, maxSize, p.Size)
	}
	if p.Corrections < 0 || p.Corrections > mostCorrections {
		return p, fmt.Errorf("corrections must be from 0 to %d, not %d", mostCorrections, p.Corrections)
	}
	known := outline.Methods(outline.InEvaluation)
	if len(p.Methods) == 0 || slices.ContainsFunc(p.Methods, func(m outline.MethodName) bool { return !slices.Contains(known, m) }) {
		return p, fmt.Errorf("the methods must be among %v, unlike %v", known, p.Methods)
	}
	p.Methods, p.On = withControls(p.Methods), cmp.Or(p.On, pipeline.OnScan)
	if !slices.ContainsFunc(p.Methods, outline.MethodName.ChoosesPicture) {
		p.On = ""
	}
	_, scanErr := frame.ParseChannel(string(p.ScanChannel))
	_, translationErr := frame.ParseChannel(string(p.TranslationChannel))
	return p, cmp.Or(p.Params.Validate(), scanErr, translationErr)
}

// withControls adds what each method has to beat, and what that has to beat in turn.
func withControls(asked []outline.MethodName) (methods []outline.MethodName) {
	for queue := slices.Clone(asked); len(queue) > 0; queue = queue[1:] {
		if method := queue[0]; method != "" && !slices.Contains(methods, method) {
			methods, queue = append(methods, method), append(queue, method.Spec().Control)
		}
	}
	return methods
}

// uses reports whether any of the methods does.
func (p Protocol) uses(use outline.Use) bool {
	return slices.ContainsFunc(p.Methods, func(m outline.MethodName) bool { return m.Uses(use) })
}

// references are those worth showing. The re-segmented scan says something only of MorphGAC.
func (p Protocol) references() []Reference {
	if p.uses(outline.UsesSettings) {
		return References()
	}
	return []Reference{Traced}
}

// isControl reports whether a method is there for another's sake.
func (p Protocol) isControl(method outline.MethodName) bool {
	return method != p.Methods[0] && (method == outline.Scan || method == outline.Blank)
}

func (p Protocol) translates() bool {
	return slices.ContainsFunc(p.Methods, func(m outline.MethodName) bool { return m.Translates(p.On) })
}

func (p Protocol) workingSize(scan image.Point) image.Point {
	return image.Pt(cmp.Or(p.Size, scan.X), cmp.Or(p.Size, scan.Y))
}

// String states the protocol in words.
func (p Protocol) String() string { return p.stating(segmenter.Settings()) }

func (p Protocol) sizeName() string {
	if p.Size == 0 {
		return "their own size"
	}
	return fmt.Sprintf("%d×%d", p.Size, p.Size)
}

func (p Protocol) stating(settings []segmenter.Setting) string {
	text := fmt.Sprintf("Masks are scored at %s.", p.sizeName())
	if p.uses(outline.UsesSettings) {
		text = fmt.Sprintf("Scans (%s) and masks at %s. MorphGAC for every case: %s.", p.ScanChannel, p.sizeName(), p.Params.Describe(settings...))
	}
	for _, method := range p.Methods {
		if method.ChoosesPicture() {
			text += fmt.Sprintf(" %s: on the %s.", method.Title(), p.On)
		}
	}
	if p.Corrections > 0 {
		text += fmt.Sprintf(" %s: %d further clicks, each on the worst error.", outline.Assistant.Title(), p.Corrections)
	}
	if p.uses(outline.UsesClicks) {
		text = "Outlines start from one click at the deepest point of each traced mask, which is not automatic segmentation. " + text
	}
	return text
}
