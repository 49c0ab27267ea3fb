package session

import (
	"context"

	"sonolens/app/trust"
)

type trustState struct {
	assessing      job
	showUnreliable bool
}

// Assessment says how far the translation on screen can be trusted, or is nil until that is known.
func (s *Session) Assessment() *trust.Assessment {
	if s.currentTranslation() == nil {
		return nil
	}
	assessment, _ := s.loader.assessments.peek(translationKey{s.shown.key, s.model})
	return assessment
}

// ShowsUnreliable reports whether the areas where the translation is unreliable are tinted.
func (s *Session) ShowsUnreliable() bool { return s.showUnreliable }

// ShowUnreliable tints those areas, or stops doing so.
func (s *Session) ShowUnreliable(show bool) {
	s.showUnreliable = show
	s.notify(OverlayChanged | ControlsChanged)
}

// assess takes several runs of the network, so a playing cine goes without.
func (s *Session) assess() {
	translation := s.currentTranslation()
	if translation == nil || s.Playing() || s.Assessment() != nil {
		s.assessing.drop()
		return
	}
	loader, model, reverse, assistant, f := s.loader, s.model, s.reverseModel(), s.assistant, s.shown.loadedFrame
	s.assessing.start(func(ctx context.Context) func() {
		_, err := loader.assessments.get(translationKey{f.key, model}, func() (*trust.Assessment, error) {
			var judge trust.Judge
			var err error
			if judge.Translator, err = model.wait(ctx); err != nil {
				return nil, err
			}
			judge.Assistant, _ = assistant.wait(ctx) // it manages without a second opinion
			if reverse != nil {
				if judge.Reverse, err = reverse.wait(ctx); err != nil {
					return nil, err
				}
			}
			return judge.Assess(ctx, f.input, translation)
		})
		return func() {
			if err != nil {
				s.Say("The translation could not be checked: %v", err)
			}
			s.notify(PictureChanged | OverlayChanged)
		}
	})
}
