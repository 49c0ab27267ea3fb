package train

import "math/rand/v2"

// drawAhead returns a function that gives a step's batch, and the step's random numbers as drawing left them.
// Meanwhile it draws the next steps' batches, which depend on their numbers alone, so that no GPU waits for one.
func drawAhead[T any](s *store, phase string, steps int, draw func(*rand.Rand) T) func(step int) (T, *rand.Rand) {
	type drawing struct {
		batch  T
		random *rand.Rand
	}
	ahead := 4
	if s.onCPU() && s.threads == 1 {
		ahead = 0
	}
	started := map[int]chan drawing{}
	return func(step int) (T, *rand.Rand) {
		for next := step; next <= step+ahead && next < max(steps, step+1); next++ {
			if started[next] == nil {
				done, random := make(chan drawing, 1), s.random(phase, next)
				started[next] = done
				go func() { done <- drawing{draw(random), random} }()
			}
		}
		drawn := <-started[step]
		delete(started, step)
		return drawn.batch, drawn.random
	}
}
