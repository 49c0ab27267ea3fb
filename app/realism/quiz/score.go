package quiz

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Confusion counts real (R) and synthetic (S) pictures by what they were taken for. A cohort has its members' means.
type Confusion struct {
	RealAsReal           float64 `json:"real_as_real"`
	RealAsSynthetic      float64 `json:"real_as_synthetic"`
	SyntheticAsReal      float64 `json:"synthetic_as_real"`
	SyntheticAsSynthetic float64 `json:"synthetic_as_synthetic"`
}

// Percent is a rate with its 95% interval.
type Percent struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Score is how well a participant or a cohort told the pictures apart.
type Score struct {
	Name         string `json:"name"`
	Cohort       string `json:"cohort,omitempty"` // of a participant
	Participants int    `json:"participants"`
	Confusion
	Accuracy Percent `json:"accuracy"`
	// F1 takes real for the positive class.
	F1 Percent `json:"f1"`
	// Caught is the accuracy on each synthetic set. The lower it is, the more real that set looks.
	Caught map[string]Percent `json:"accuracy_by_set"`
}

// tally is the right answers among some.
type tally struct{ right, all float64 }

func (t tally) plus(other tally) tally { return tally{t.right + other.right, t.all + other.all} }

// marks are a participant's tallies by synthetic set, with the real pictures under "".
type marks map[string]tally

func (k key) mark(answers []Answer) marks {
	m := marks{}
	for i, s := range k.Sources {
		one := tally{all: 1}
		if (answers[i] == Real) == (s.Set == "") {
			one.right = 1
		}
		m[s.Set] = m[s.Set].plus(one)
	}
	return m
}

func (m marks) synthetic() (sum tally) {
	for set, t := range m {
		if set != "" {
			sum = sum.plus(t)
		}
	}
	return sum
}

// score takes one participant's marks, or those of several.
func (k key) score(name string, members ...marks) Score {
	s, n := Score{Name: name, Participants: len(members), Caught: map[string]Percent{}}, float64(len(members))
	var realOnes, synthetic tally
	for _, m := range members {
		realOnes, synthetic = realOnes.plus(m[""]), synthetic.plus(m.synthetic())
	}
	s.Confusion = Confusion{realOnes.right / n, (realOnes.all - realOnes.right) / n, (synthetic.all - synthetic.right) / n, synthetic.right / n}
	s.Accuracy = rate(members, func(m marks) tally { return m[""].plus(m.synthetic()) })
	for _, set := range k.Sets {
		s.Caught[set] = rate(members, func(m marks) tally { return m[set] })
	}
	// F1 rises with the share of true positives among all but the true negatives, and so takes its interval from that.
	overlap := rate(members, func(m marks) tally { return m[""].plus(tally{all: m.synthetic().all - m.synthetic().right}) })
	f1 := func(percent float64) float64 { return 200 * percent / (100 + percent) }
	s.F1 = Percent{f1(overlap.Value), f1(overlap.Low), f1(overlap.High)}
	return s
}

// rate pools the members' tallies. Its interval is Wilson's, widened to Student's over the members where they differ more.
func rate(members []marks, of func(marks) tally) Percent {
	var pooled tally
	var shares []float64
	for _, m := range members {
		t := of(m)
		pooled, shares = pooled.plus(t), append(shares, t.right/t.all)
	}
	z, share := distuv.UnitNormal.Quantile(0.975), pooled.right/pooled.all
	centre := (pooled.right + z*z/2) / (pooled.all + z*z)
	reach := z * math.Sqrt(pooled.right*(1-share)+z*z/4) / (pooled.all + z*z)
	low, high := centre-reach, centre+reach
	if n := float64(len(members)); n > 1 {
		reach = distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdErr(stat.StdDev(shares, nil), n)
		low, high = min(low, share-reach), max(high, share+reach)
	}
	return Percent{100 * share, 100 * max(low, 0), 100 * min(high, 1)}
}
