package metrics

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	resamples = 2000
	// Up to 1<<exactGroups ways to swap the groups are all tried; beyond that, so many at random.
	exactGroups = 14
)

// cluster sums the defined scores of one group.
type cluster struct{ sum, count float64 }

// clusters gathers scores by group. A score whose group is empty is a group by itself.
func clusters(scores []float64, groups []string) []cluster {
	var found []cluster
	places := map[string]int{}
	for i, score := range scores {
		if math.IsNaN(score) {
			continue
		}
		place, known := places[groups[i]]
		if !known || groups[i] == "" {
			place, found = len(found), append(found, cluster{})
			places[groups[i]] = place
		}
		found[place].sum += score
		found[place].count++
	}
	return found
}

// The seed is fixed, so that the same scores give the same interval.
func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// Estimate is a mean with its 95% confidence interval, which is undefined for fewer than two groups.
type Estimate struct {
	Mean, Low, High float64
	N, Groups       int
}

// Bootstrap estimates the mean of the defined scores by the percentile bootstrap. It draws
// whole groups, such as patients, because their scores are not independent of each other.
func Bootstrap(scores []float64, groups []string) Estimate {
	all := clusters(scores, groups)
	var total cluster
	for _, c := range all {
		total.add(c)
	}
	estimate := Estimate{total.mean(), math.NaN(), math.NaN(), int(total.count), len(all)}
	if len(all) < 2 {
		return estimate
	}
	random, means := newRandom(), make([]float64, resamples)
	for i := range means {
		var drawn cluster
		for range all {
			drawn.add(all[random.IntN(len(all))])
		}
		means[i] = drawn.mean()
	}
	slices.Sort(means)
	estimate.Low, estimate.High = quantile(means, 0.025), quantile(means, 0.975)
	return estimate
}

func (c *cluster) add(other cluster) { c.sum, c.count = c.sum+other.sum, c.count+other.count }

func (c cluster) mean() float64 { return c.sum / c.count }

// PairedP is the two-sided p-value of a permutation test that paired differences have mean 0.
// The differences of a group change sign together. It is undefined if none is defined.
func PairedP(differences []float64, groups []string) float64 {
	all := clusters(differences, groups)
	if len(all) == 0 {
		return math.NaN()
	}
	observed, magnitude := 0.0, 0.0
	for _, c := range all {
		observed, magnitude = observed+c.sum, magnitude+math.Abs(c.sum)
	}
	least := math.Abs(observed) - 1e-12*magnitude // rounding must not break a tie
	random, trials, extreme := newRandom(), 1<<min(len(all), exactGroups), 0
	for trial := range trials {
		sum, swaps := 0.0, uint64(trial) // trial 0 is what was observed
		for i, c := range all {
			if i%64 == 0 && len(all) > exactGroups && trial > 0 {
				swaps = random.Uint64()
			}
			sum += c.sum * (1 - 2*float64(swaps>>(i%64)&1))
		}
		if math.Abs(sum) >= least {
			extreme++
		}
	}
	return float64(extreme) / float64(trials)
}

// MarshalJSON writes what is undefined as null.
func (e Estimate) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{"mean": Defined(e.Mean), "low": Defined(e.Low), "high": Defined(e.High), "n": e.N, "groups": e.Groups})
}
