package augment

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"sonolens/app"
	"sonolens/segmenter/metrics"
)

// Result is a finished study.
type Result struct {
	Version string `json:"version"`
	Design  Design `json:"design"`

	Real      Origin   `json:"real"`
	Synthetic []Origin `json:"synthetic"`
	// Excluded counts the real scans of the generators' patients.
	Excluded int   `json:"excluded"`
	Test     Count `json:"test"`
	// FixedMask is the Dice of one mask for every test scan, which a U-Net has to beat.
	FixedMask metrics.Estimate `json:"fixed_mask_dice"`
	// Columns has the real pictures behind each of the design's shares.
	Columns []Count    `json:"columns"`
	Entries []Entry    `json:"entries"`
	Ranking []Standing `json:"ranking"`
	UNets   []UNet     `json:"unets"`
}

// Origin describes a set.
type Origin struct {
	Name   string `json:"name"`
	Label  int    `json:"label"`
	Images int    `json:"images"`
}

// Count is an amount of real data.
type Count struct {
	Images   int `json:"images"`
	Patients int `json:"patients"`
}

// Entry is the U-Nets of one mix of pictures, one from each fold. Dice runs from 0 to 100.
type Entry struct {
	Synthetic string `json:"synthetic"` // empty for real pictures alone
	Share     int    `json:"share"`
	// Dice is on the test patients.
	Dice metrics.Estimate `json:"dice"`
	// Delta is the gain over the same real pictures alone; nil without both kinds.
	Delta *metrics.Estimate `json:"delta,omitempty"`
}

// UNet is one of the study's networks, with its mean Dice on its fold's real patients and on the test's.
type UNet struct {
	Name       string  `json:"name"`
	Validation float64 `json:"validation_dice"`
	Test       float64 `json:"test_dice"`
}

func (s *source) origin() Origin { return Origin{s.Name, s.label, len(s.samples)} }

func (p *plan) tabulate(done map[cell]scores) *Result {
	patients := p.testPatients()
	r := &Result{
		Version: app.Version, Design: p.Design, Real: p.real.origin(), Excluded: p.excluded, FixedMask: p.fixedMask(),
		Test: Count{len(p.test), len(slices.Compact(slices.Sorted(slices.Values(patients))))},
	}
	for _, share := range p.Shares {
		r.Columns = append(r.Columns, Count{len(slices.Concat(p.share(share)...)), len(p.share(share))})
	}
	for _, synthetic := range p.sources() {
		name := ""
		if synthetic != nil {
			name, r.Synthetic = synthetic.Name, append(r.Synthetic, synthetic.origin())
		}
		for _, share := range p.Shares {
			if share == 0 && synthetic == nil {
				continue
			}
			entry := Entry{Synthetic: name, Share: share}
			var dice [folds][]float64
			for fold := range folds {
				c := p.cell(synthetic, share, fold)
				dice[fold] = done[c].Test
				r.UNets = append(r.UNets, UNet{c.name(), stat.Mean(done[c].Validation, nil), stat.Mean(done[c].Test, nil)})
			}
			entry.Dice = estimate(dice, patients)
			entry.Dice.Low, entry.Dice.High = max(entry.Dice.Low, 0), min(entry.Dice.High, 100)
			if share > 0 && synthetic != nil {
				entry.Delta = new(estimate(p.gains(done, synthetic, share), patients))
			}
			r.Entries = append(r.Entries, entry)
		}
	}
	return r
}

func (p *plan) testPatients() []string {
	patients := make([]string, len(p.test))
	for i, s := range p.test {
		patients[i] = s.patient
	}
	return patients
}

// gains are what a synthetic set adds on each test picture in each fold, as a mean over shares, none of them 0.
func (p *plan) gains(done map[cell]scores, synthetic *source, shares ...int) (byFold [folds][]float64) {
	weight := 1 / float64(len(shares))
	for fold := range folds {
		byFold[fold] = make([]float64, len(done[p.cell(nil, shares[0], fold)].Test))
		for _, share := range shares {
			floats.AddScaled(byFold[fold], weight, done[p.cell(synthetic, share, fold)].Test)
			floats.AddScaled(byFold[fold], -weight, done[p.cell(nil, share, fold)].Test)
		}
	}
	return byFold
}

// estimate gives the mean over folds and pictures. Its interval has two independent parts, added in squares:
// which patients were tested, by the bootstrap, and the luck of training, by Student's t over the folds.
func estimate(byFold [folds][]float64, patients []string) metrics.Estimate {
	byPicture, foldMeans := make([]float64, len(patients)), make([]float64, folds)
	for fold, values := range byFold {
		floats.AddScaled(byPicture, 1.0/folds, values)
		foldMeans[fold] = stat.Mean(values, nil)
	}
	training := distuv.StudentsT{Sigma: 1, Nu: folds - 1}.Quantile(0.975) * stat.StdErr(stat.StdDev(foldMeans, nil), folds)
	e := metrics.Bootstrap(byPicture, patients)
	e.Low, e.High = e.Mean-math.Hypot(e.Mean-e.Low, training), e.Mean+math.Hypot(e.High-e.Mean, training)
	return e
}
