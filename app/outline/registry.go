package outline

import (
	"cmp"
	"slices"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/segmenter"
)

// MethodName names a method in flags and files.
type MethodName string

// The methods.
const (
	Translation MethodName = "translation"
	Assistant   MethodName = "assistant"
	Refined     MethodName = "assist+gac"
	MorphGAC    MethodName = "gac"
	Automatic   MethodName = "automatic"
	Annotations MethodName = "annotations"
	Folder      MethodName = "folder"
	Scan        MethodName = "scan"
	Blank       MethodName = "blank"
)

// Use is a set of things that a method's mask depends on. It decides which flags are allowed, and which models are loaded.
type Use uint

// The uses.
const (
	UsesClicks Use = 1 << iota
	UsesAssistant
	UsesPicture  // one channel of the scan or of its translation
	UsesSettings // MorphGAC's
	UsesAnnotations
	UsesFolder

	usesContour = UsesClicks | UsesPicture | UsesSettings
)

// Place is a set of places where a method is offered.
type Place uint

// The places.
const (
	InSegment Place = 1 << iota
	InEvaluation

	everywhere = InSegment | InEvaluation
)

// Spec is a method with all that the window, the commands and an evaluation need to know of it.
type Spec struct {
	Name  MethodName
	Alias string // another name that is accepted for it
	Title string // in tables and plots
	// Method is nil for masks that were made elsewhere, which an evaluation only reads.
	Method Method
	Uses   Use
	In     Place

	On         pipeline.Picture // the picture that it uses; empty if the user chooses
	Iterations int              // its own default, if it has one
	Control    MethodName       // what it has to beat, and is always scored beside
}

var registry = []Spec{
	{
		Name: Translation, Title: "Translation", Method: morphGAC{},
		Uses: usesContour, On: pipeline.OnTranslation, Control: Scan, In: InSegment | InEvaluation,
	},
	{
		Name: Assistant, Alias: "assist", Title: "Assistant, clicked", Method: assistant{},
		Uses: UsesClicks | UsesAssistant, In: everywhere,
	},
	{
		Name: Refined, Title: "Assistant, then MorphGAC", Method: refined{},
		Uses: usesContour | UsesAssistant, Control: Assistant, In: everywhere,
		Iterations: 10, // the contour starts at the rim, and a long run would only leak where that is faint
	},
	// An evaluation tells this one's two pictures apart, as Translation and Scan.
	{Name: MorphGAC, Title: "MorphGAC", Method: morphGAC{}, Uses: usesContour, In: InSegment},
	{Name: Automatic, Title: "Assistant, no prompt", Method: assistant{}, Uses: UsesAssistant, In: InSegment | InEvaluation},
	{Name: Annotations, Title: "Saved annotations", Uses: UsesAnnotations, In: InEvaluation},
	{Name: Folder, Title: "Folder of masks", Uses: UsesFolder, In: InEvaluation},
	{Name: Scan, Title: "Raw scan", Method: morphGAC{}, Uses: usesContour, On: pipeline.OnScan, Control: Blank, In: InSegment | InEvaluation},
	{Name: Blank, Title: "Blank image", Method: blank{}, Uses: UsesClicks | UsesSettings, In: InEvaluation},
}

// Methods lists those that are offered in a place.
func Methods(place Place) (names []MethodName) {
	for _, spec := range registry {
		if spec.In&place != 0 {
			names = append(names, spec.Name)
		}
	}
	return names
}

// Parse reads the name of one of a place's methods.
func Parse(text string, place Place) (MethodName, error) {
	for _, spec := range registry {
		if spec.Alias != "" && strings.EqualFold(text, spec.Alias) {
			text = spec.Name.String()
		}
	}
	return annotation.Parse(text, Methods(place))
}

// Spec describes a method. One that is unknown uses nothing and is offered nowhere.
func (n MethodName) Spec() Spec {
	if i := slices.IndexFunc(registry, func(spec Spec) bool { return spec.Name == n }); i >= 0 {
		return registry[i]
	}
	return Spec{Name: n, Title: n.String()}
}

func (n MethodName) String() string { return string(n) }

// Title names the method in tables and plots.
func (n MethodName) Title() string { return n.Spec().Title }

// Uses reports whether the method uses all of some things.
func (n MethodName) Uses(use Use) bool { return n.Spec().Uses&use == use }

// GrowsFromSeeds reports whether the method is MorphGAC from a disk at each click.
func (n MethodName) GrowsFromSeeds() bool { return n.Uses(UsesSettings) && !n.Uses(UsesAssistant) }

// ChoosesPicture reports whether the user says which picture the method outlines.
func (n MethodName) ChoosesPicture() bool { return n.Uses(UsesPicture) && n.Spec().On == "" }

// Translates reports whether the method needs a translation, given the picture that the user chose.
func (n MethodName) Translates(chosen pipeline.Picture) bool {
	return n.Uses(UsesPicture) && cmp.Or(n.Spec().On, chosen) == pipeline.OnTranslation
}

// Iterations is how many the method runs unless the user says otherwise.
func (n MethodName) Iterations() int {
	return cmp.Or(n.Spec().Iterations, segmenter.DefaultParams().Iterations)
}
