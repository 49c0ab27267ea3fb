package mask

// Delta is the difference between two masks of one size: the words that differ, and how.
type Delta []wordChange

type wordChange struct {
	index   int
	flipped uint64
}

// Diff returns the delta that turns either mask into the other.
func Diff(a, b *Mask) Delta {
	var delta Delta
	for i, word := range a.Words {
		if flipped := word ^ b.Words[i]; flipped != 0 {
			delta = append(delta, wordChange{i, flipped})
		}
	}
	return delta
}

// Apply returns a copy of m with the delta's pixels flipped.
func (d Delta) Apply(m *Mask) *Mask {
	changed := m.Clone()
	for _, change := range d {
		changed.Words[change.index] ^= change.flipped
	}
	return changed
}
