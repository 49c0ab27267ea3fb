package session

import (
	"context"

	"sonolens/app/background"
	"sonolens/app/trust"
	"sonolens/segmenter/mask"
)

type trustState struct {
	warning        string
	showUnreliable bool
	probing        *background.Job
	probed         translationKey // the last whose unreliable areas were asked for
}

// Warning says why the translation should not be trusted, or is "".
func (s *Session) Warning() string { return s.warning }

// ShowsUnreliable reports whether the areas where the translation is unreliable are tinted.
func (s *Session) ShowsUnreliable() bool { return s.showUnreliable }

// ShowUnreliable tints those areas, or stops doing so.
func (s *Session) ShowUnreliable(show bool) { s.update(func() { s.showUnreliable = show }) }

// unreliable is nil until those areas have been asked for and found.
func (s *Session) unreliable() *mask.Mask {
	if !s.showUnreliable || s.currentTranslation() == nil {
		return nil
	}
	areas, _ := s.loader.unreliable.peek(translationKey{s.shown.key, s.model})
	return areas
}

// syncTrust keeps a warning for as long as a cine plays, since one that blinks cannot be read.
// Finding the unreliable areas takes several runs of the network, so a playing cine goes without.
func (s *Session) syncTrust() {
	translation := s.currentTranslation()
	if translation == nil {
		return
	}
	if warning := trust.Warning(translation); warning != "" || !s.Playing() {
		s.warning = warning
	}
	key := translationKey{s.shown.key, s.model}
	if !s.showUnreliable || s.Playing() || s.probed == key {
		return
	}
	s.probed = key
	loader, model, reverse, in := s.loader, s.model, s.reverseModel(), s.shown.input
	s.probing.Start(func(ctx context.Context) func() {
		_, err := loader.unreliable.get(key, func() (_ *mask.Mask, err error) {
			var judge trust.Judge
			if judge.Translator, err = model.wait(ctx); err == nil && reverse != nil {
				judge.Reverse, err = reverse.wait(ctx)
			}
			if err != nil {
				return nil, err
			}
			return judge.Unreliable(ctx, in, translation)
		})
		return func() {
			if err != nil {
				s.Say("The translation could not be checked: %v", err)
			}
			s.update(func() {})
		}
	})
}
