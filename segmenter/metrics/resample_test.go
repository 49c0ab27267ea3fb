package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func normalScores(random *rand.Rand, n int, mean float64) (scores []float64, groups []string) {
	for i := range n {
		scores, groups = append(scores, mean+random.NormFloat64()), append(groups, strconv.Itoa(i))
	}
	return scores, groups
}

func TestDuplicatesAddNoConfidence(t *testing.T) {
	scores, groups := normalScores(rand.New(rand.NewPCG(1, 3)), 30, 0.3)
	once := Bootstrap(scores, groups)
	copies, copiedGroups := slices.Repeat(scores, 4), slices.Repeat(groups, 4)
	grouped, ungrouped := Bootstrap(copies, copiedGroups), Bootstrap(copies, make([]string, len(copies)))
	if math.Abs(grouped.Low-once.Low) > 1e-9 || grouped.Groups != 30 || PairedP(copies, copiedGroups) != PairedP(scores, groups) {
		t.Errorf("copies in their groups gave %+v, the originals %+v", grouped, once)
	}
	if ungrouped.High-ungrouped.Low > 0.6*(once.High-once.Low) {
		t.Errorf("without groups the interval should about halve: %+v against %+v", ungrouped, once)
	}
}

func TestChanceRarelyPassesForADifference(t *testing.T) {
	random, missed, significant := rand.New(rand.NewPCG(2, 3)), 0, 0
	for range 200 {
		scores, groups := normalScores(random, 25, 0)
		if estimate := Bootstrap(scores, groups); estimate.Low > 0 || estimate.High < 0 {
			missed++
		}
		if PairedP(scores, groups) < 0.05 {
			significant++
		}
	}
	if missed < 3 || missed > 24 || significant < 3 || significant > 20 {
		t.Errorf("of 200, %d intervals missed the mean and %d tests were significant; about 10 should", missed, significant)
	}
}

func TestFewOrUndefinedScores(t *testing.T) {
	if p := PairedP([]float64{1, 2, math.NaN(), 3}, make([]string, 4)); p != 0.25 {
		t.Errorf("three differences of one sign: p = %v, want 2 in 8", p)
	}
	if p := PairedP([]float64{0, 0}, make([]string, 2)); p != 1 {
		t.Errorf("no difference: p = %v", p)
	}
	if one := Bootstrap([]float64{1, 3}, []string{"a", "a"}); one.Mean != 2 || !math.IsNaN(one.Low) {
		t.Errorf("one group: %+v", one)
	}
	if none := Bootstrap(nil, nil); !math.IsNaN(none.Mean) || !math.IsNaN(PairedP(nil, nil)) {
		t.Errorf("no scores: %+v", none)
	}
}
