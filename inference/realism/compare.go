package realism

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// FewestGroups leaves two rows in each half of a set.
	FewestGroups = 4
	// Halvings is how often the reference is split for the floor.
	Halvings = 10

	jackknifeParts = 20
)

// Group is the rows of pictures that are not independent of each other, such as one patient's.
type Group [][]float64

// Interval is a value between two bounds.
type Interval struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Comparison is a distance, with what it takes to judge it.
type Comparison struct {
	// Whole is between all of both sets, with a 95% interval for sets of these sizes.
	Whole Interval `json:"whole"`
	// A distance can depend on the sets' sizes. Floor is between two halves of the reference, and
	// Matched between one of these and the other set, with MatchedSize rows on every side.
	// Both give the mean, lowest and highest of the Halvings.
	Matched     Interval `json:"matched"`
	Floor       Interval `json:"floor"`
	MatchedSize int      `json:"matched_size"`
}

// Compare measures two sets of at least FewestGroups groups. The same sets give the same result.
func Compare(ctx context.Context, distance Distance, reference, other []Group) (Comparison, error) {
	var problem error
	measure := func(a, b [][]float64) float64 {
		if problem != nil {
			return 0
		}
		value := distance(a, b)
		if problem = ctx.Err(); math.IsNaN(value) || math.IsInf(value, 0) {
			problem = errors.New("the features give no finite distance")
		}
		return value
	}
	c := Comparison{Whole: jackknife(measure, reference, other)}
	c.Matched, c.Floor, c.MatchedSize = halve(measure, reference, other)
	return c, problem
}

func shuffled[T any](items []T, seed uint64) []T {
	items = slices.Clone(items)
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// jackknife leaves out one part of both sets' groups at a time. The bootstrap will not do: its
// repeated rows make every resampled Fréchet distance larger than the one observed.
func jackknife(distance Distance, reference, other []Group) Interval {
	parts := min(jackknifeParts, len(reference), len(other))
	reference, other = shuffled(reference, 0), shuffled(other, 0)
	without := func(groups []Group, part int) (rows [][]float64) {
		for i, group := range groups {
			if i%parts != part {
				rows = append(rows, group...)
			}
		}
		return rows
	}
	values := make([]float64, parts)
	for part := range values {
		values[part] = distance(without(reference, part), without(other, part))
	}
	freedom := float64(parts - 1)
	reach := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975) * math.Sqrt(freedom*stat.PopVariance(values, nil))
	whole := distance(slices.Concat(reference...), slices.Concat(other...))
	return Interval{whole, whole - reach, whole + reach}
}

func halve(distance Distance, reference, other []Group) (matched, floor Interval, size int) {
	var sides [Halvings][3][][]float64
	size = math.MaxInt
	for i := range sides {
		seed := uint64(i + 1)
		groups := shuffled(reference, seed)
		for j, side := range [][]Group{groups[:len(groups)/2], groups[len(groups)/2:], other} {
			sides[i][j] = shuffled(slices.Concat(side...), seed)
			size = min(size, len(sides[i][j]))
		}
	}
	against := func(side int) Interval {
		values := make([]float64, Halvings)
		for i := range values {
			values[i] = distance(sides[i][0][:size], sides[i][side][:size])
		}
		return Interval{stat.Mean(values, nil), slices.Min(values), slices.Max(values)}
	}
	return against(2), against(1), size
}
