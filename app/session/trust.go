package session

import (
	"context"

	"sonolens/app/background"
	"sonolens/app/trust"
)

type trustState struct {
	assessing      *background.Job
	assessed       translationKey    // the last that was asked for
	caseAssessment *trust.Assessment // the latest of any of the case's frames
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
func (s *Session) ShowUnreliable(show bool) { s.update(func() { s.showUnreliable = show }) }

// Warning says why the translation should not be trusted, or is "". A frame that has not been assessed, as in a playing cine, keeps the case's last.
func (s *Session) Warning() string { return s.caseAssessment.Warning() }

// syncAssessment takes several runs of the network, so a playing cine is assessed only once.
func (s *Session) syncAssessment() {
	if known := s.Assessment(); known != nil && (known.Flagged() || !s.Playing()) {
		s.caseAssessment = known
		return
	}
	translation := s.currentTranslation()
	if translation == nil || s.assessed == (translationKey{s.shown.key, s.model}) || s.Playing() && s.assessed != (translationKey{}) {
		return
	}
	s.assessed = translationKey{s.shown.key, s.model}
	loader, key, judge, f := s.loader, s.assessed, s.judge(), s.shown.loadedFrame
	s.assessing.Start(func(ctx context.Context) func() {
		assessment, err := loader.assessments.get(key, func() (*trust.Assessment, error) {
			judge, err := judge(ctx)
			if err != nil {
				return nil, err
			}
			return judge.Assess(ctx, f.input, translation)
		})
		return func() {
			if err != nil {
				s.Say("The translation could not be checked: %v", err)
			}
			s.update(func() { s.caseAssessment = assessment })
		}
	})
}

// judge returns a function, for any goroutine, that waits for the present networks.
func (s *Session) judge() func(context.Context) (trust.Judge, error) {
	model, reverse, assistant := s.model, s.reverseModel(), s.assistant
	return func(ctx context.Context) (judge trust.Judge, err error) {
		judge.Assistant, _ = assistant.wait(ctx) // it manages without a second opinion
		if judge.Translator, err = model.wait(ctx); err == nil && reverse != nil {
			judge.Reverse, err = reverse.wait(ctx)
		}
		return judge, err
	}
}
