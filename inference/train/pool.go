package train

import (
	"math/rand/v2"
)

// pool keeps past fakes, so that a discriminator does not forget what its generator used to draw.
type pool []array

// exchange returns the picture to show the discriminator. Once the pool is full,
// half of the time that is an old fake, whose place the new one takes.
func (p *pool) exchange(fake array, capacity int, random *rand.Rand) array {
	if len(*p) < capacity {
		*p = append(*p, fake)
		return fake
	}
	if capacity == 0 || random.IntN(2) == 0 {
		return fake
	}
	i := random.IntN(capacity)
	fake, (*p)[i] = (*p)[i], fake
	return fake
}
