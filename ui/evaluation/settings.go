package evaluation

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/preset"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

// choices are all that the user has set for a run.
type choices struct {
	method        outline.MethodName
	folder, split string
	reference     string // an annotator, or empty for the masks that came with the study
	labels        string // as --label takes them
	size          int
	corrections   int

	// These are the session's.
	params    segmenter.Params
	on        pipeline.Picture
	annotator string
	model     inference.Options
}

// settings is the sidebar. Its sliders are those of Inspect.
type settings struct {
	host    workspace.Host
	chosen  choices
	changed func()

	method            *control.Choice[outline.MethodName]
	split, reference  *control.Choice[string]
	size, corrections *control.Choice[int]
	labels            *control.Entry
	correctionsRow    *fyne.Container
	presets           *control.Presets
	sliders           *control.Params
	content           *fyne.Container
}

func newSettings(host workspace.Host, changed func()) *settings {
	s := &settings{host: host, changed: changed, chosen: choices{method: outline.Translation}}
	methods := slices.DeleteFunc(outline.Methods(outline.InEvaluation), func(m outline.MethodName) bool { return m == outline.Blank })
	s.method = control.NewChoice(methods, methodName, s.chooseMethod)
	s.split = control.NewChoice(nil, func(split string) string { return split }, setter(&s.chosen.split, changed))
	s.reference = control.NewChoice(nil, referenceName, setter(&s.chosen.reference, changed))
	s.size = control.NewChoice([]int{0, preset.Paper().Size}, sizeName, setter(&s.chosen.size, changed))
	s.corrections = control.NewChoice([]int{0, 1, 2, 4}, func(n int) string { return strconv.Itoa(1 + n) }, setter(&s.chosen.corrections, changed))
	s.labels = control.NewEntry("Each; or 1,3 or 1+2 or all")
	s.labels.OnChanged = func(text string) { s.typedLabels(text, false) }
	s.labels.OnSubmitted = func(text string) { s.typedLabels(text, true) }
	s.correctionsRow = control.Row("Clicks", s.corrections)
	s.presets = control.NewPresets(host.Window,
		func() preset.Preset { return preset.Preset{Params: s.params(), Size: s.chosen.size} },
		func(p preset.Preset) {
			s.chosen.size = p.Size
			s.setParams(p.Params)
		})
	s.sliders = control.NewParams(s.params, s.setParams)
	s.content = container.NewVBox(
		control.Row("Method", s.method), s.correctionsRow, control.Row("Against", s.reference), control.Row("Labels", s.labels),
		control.Row("Split", s.split), control.Row("Size", s.size), widget.NewSeparator(),
		s.presets.Content, s.sliders.All())
	return s
}

// setter returns a widget's callback that stores the new value and then calls changed.
func setter[T any](target *T, changed func()) func(T) {
	return func(value T) {
		*target = value
		changed()
	}
}

func sizeName(size int) string {
	if size == 0 {
		return "Own size, as in Inspect"
	}
	return fmt.Sprintf("%d×%d", size, size)
}

func referenceName(annotator string) string {
	if annotator == "" {
		return "The study's masks"
	}
	return "Finished by " + annotator
}

func methodName(method outline.MethodName) string {
	if method == outline.Folder {
		return method.Title() + "…"
	}
	return method.Title()
}

func (s *settings) chooseMethod(method outline.MethodName) {
	if method != outline.Folder {
		s.chosen.method, s.chosen.folder = method, ""
		s.changed()
		return
	}
	s.display() // until there is a folder
	s.host.AskFolder("", func(folder string) {
		s.chosen.method, s.chosen.folder = method, filepath.Clean(folder)
		s.changed()
	})
}

// typedLabels leaves half-typed labels to Enter or Run.
func (s *settings) typedLabels(text string, entered bool) {
	if s.chosen.labels = strings.TrimSpace(text); entered {
		s.changed()
	}
}

func (s *settings) params() segmenter.Params { return s.host.Session.Contour().Params }

func (s *settings) setParams(params segmenter.Params) {
	s.host.Session.UseParams(params)
	s.changed()
}

// setStudy starts away from the test split, since whoever moves a slider here is tuning.
func (s *settings) setStudy(current *study.Study) {
	if s.chosen.method == outline.Folder {
		s.chosen.method, s.chosen.folder = outline.Translation, ""
	}
	if current != nil {
		if s.chosen.reference = ""; !slices.ContainsFunc(current.Cases, func(c study.Case) bool { return len(c.MaskPaths) > 0 }) {
			s.chosen.reference = s.host.Session.Annotator()
		}
		s.chosen.labels = ""
		s.labels.Display("")
		s.split.SetValues(current.Splits())
		s.chosen.split = current.ExploringSplit()
	}
}

func (s *settings) choices() choices {
	chosen := s.chosen
	chosen.params, chosen.annotator, chosen.model = s.params(), s.host.Session.Annotator(), s.host.Session.ModelOptions()
	if chosen.method.ChoosesPicture() {
		chosen.on = s.host.Session.Contour().On
	}
	if chosen.method != outline.Assistant {
		chosen.corrections = 0
	}
	return chosen
}

func (s *settings) display() {
	s.method.Display(s.chosen.method)
	s.split.Display(s.chosen.split)
	s.size.Display(s.chosen.size)
	s.reference.SetValues(slices.Compact([]string{"", s.host.Session.Annotator(), edit.ConsensusReader}))
	s.reference.Display(s.chosen.reference)
	s.corrections.Display(s.chosen.corrections)
	control.SetVisible(s.content, s.correctionsRow, s.chosen.method == outline.Assistant)
	s.presets.Display()
	s.sliders.Display(s.params())
}
