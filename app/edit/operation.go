package edit

import "sonolens/segmenter/mask"

// Operation is a change to a whole mask that needs no pointer.
type Operation struct {
	Name  string
	Apply func(*mask.Mask) *mask.Mask
}

func (o Operation) String() string { return o.Name }

// The operations.
var (
	FillHoles   = Operation{"fill holes", (*mask.Mask).FillHoles}
	KeepLargest = Operation{"keep largest", (*mask.Mask).Largest}
	Smooth      = Operation{"smooth", func(m *mask.Mask) *mask.Mask { return m.Smooth(3) }}
	Grow        = Operation{"grow", func(m *mask.Mask) *mask.Mask { return m.Grow(1) }}
	Shrink      = Operation{"shrink", func(m *mask.Mask) *mask.Mask { return m.Shrink(1) }}
	Clear       = Operation{"clear", func(m *mask.Mask) *mask.Mask { return mask.New(m.W, m.H) }}
)

// Operations lists every operation.
func Operations() []Operation {
	return []Operation{FillHoles, KeepLargest, Smooth, Grow, Shrink, Clear}
}
