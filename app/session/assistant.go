package session

import (
	"context"
	"errors"
	"fmt"

	"sonolens/app/background"
	"sonolens/app/models"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
)

const stillReading = "The network is still reading this scan; the outline will follow"

// assistantState is what the session does for a network that outlines, before it is asked anything.
type assistantState struct {
	preparing  *background.Job
	introduced *assistantModel // the last one whose faults and assumptions were told
	toPrepare  preparation
	prepared   preparation
}

type preparation struct {
	frameKey
	model *assistantModel
}

// syncAssistant has a segmenter or a SAM read the frame on screen, and then the next case, while the user is still looking.
func (s *Session) syncAssistant() {
	model := s.assistant
	if s.message == stillReading {
		s.message = ""
	}
	if !model.ready {
		s.explainWait()
		return
	}
	if s.introduced != model {
		s.introduce(model)
	}
	if model.err != nil || !model.network.Prepares() || s.shown == nil || s.Playing() || s.tool != ClickTool {
		return
	}
	wanted := preparation{s.shown.key, model}
	if s.prepared != wanted {
		s.explainWait()
	}
	if wanted == s.toPrepare {
		return
	}
	s.toPrepare = wanted
	loader, input, cases := s.loader, s.shown.input, s.Study().Cases
	next, hasNext := s.neighbour(1)
	s.preparing.Start(func(context.Context) func() {
		_ = pipeline.Prepare(model.network, input) // a failure is reported at the click
		return func() {
			if s.update(func() { s.prepared = wanted }); !hasNext || s.toPrepare != wanted {
				return
			}
			s.preparing.Start(func(context.Context) func() {
				if loaded, err := loader.load(cases[next], 0); err == nil {
					_ = pipeline.Prepare(model.network, loaded.input)
				}
				return nil
			})
		}
	})
}

func (s *Session) explainWait() {
	if s.request != nil && s.tool == ClickTool {
		s.message = stillReading
	}
}

// introduce tells what the user must know of a network that they chose.
func (s *Session) introduce(model *assistantModel) {
	switch s.introduced = model; {
	case model.options.Model == "":
	case model.err != nil:
		s.Warn(fmt.Errorf("%w: %w", errNoAssistant, model.err))
	case model.network.Model().Assumptions() != "":
		s.Warn(errors.New(model.network.Model().Assumptions() + ". Model › Add your own network states how it was trained"))
	}
}

// clicksChooseClasses reports whether a click picks one of a segmenter's finds, with its label.
func (s *Session) clicksChooseClasses(method outline.MethodName) bool {
	return method == outline.Assistant && s.assistant.ready && s.assistant.err == nil && s.assistant.network.Model().SeveralClasses()
}

// withFoundLabel gives a new lesion the label of the class that its click chose.
func (s *Session) withFoundLabel(r *request, made *outcome) *request {
	if _, old := s.run.before.Find(r.lesion.Number); old || len(made.Layers) != 1 || !s.clicksChooseClasses(methodOf(r.lesion)) {
		return r
	}
	library := s.loader.library
	label, err := pipeline.LabelsFor(s.assistant.network.Model(), library.Labels()).Adopt(library, made.Layers.IDs()[0])
	if s.Warn(err) {
		return r
	}
	lesion := r.lesion
	lesion.Label = label.ID
	s.choose(lesion)
	return s.fromSource(lesion, r.gesture)
}

// AddModel keeps the user's own network. It calls kept with its path, or refused with why it cannot be used as stated.
func (s *Session) AddModel(job models.Addition, kept func(path string), refused func(error)) {
	var entry models.Entry
	var err error
	s.runTask("Trying the network", func(context.Context, progressFunc) (string, []error) {
		if entry, _, err = job.Keep(); err != nil {
			return "", nil
		}
		return fmt.Sprintf("Kept the %s %s", entry.Kind, entry.Name), nil
	}, func() {
		if err != nil {
			refused(err)
		} else {
			kept(entry.Path)
		}
	})
}
