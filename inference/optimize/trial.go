package optimize

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sort"
	"time"

	"sonolens/inference"
	"sonolens/viewer/frame"
)

// trial runs rewrites of one network.
type trial struct {
	Request
	ctx        context.Context
	original   *inference.Translator
	source     *source
	calibrated int // how many scans have chosen the layers
}

// with calls use on a rewrite that has been loaded.
func (t *trial) with(content []byte, use func(*inference.Translator) error, taps ...string) error {
	options := t.Model
	options.Model = "as rewritten"
	translator, err := inference.OpenContent(content, options, taps...)
	if err != nil {
		return err
	}
	return errors.Join(use(translator), translator.Close())
}

// learnShapes shows the network a scan.
func (t *trial) learnShapes() error {
	p, err := newProbe(t.source)
	if err != nil {
		return err
	}
	return t.with(p.content, func(probing *inference.Translator) error {
		_, taps, err := probing.Observe(t.Calibration[0])
		if err == nil {
			p.record(taps, t.source.shapes)
			t.calibrated = 1
		}
		return cmp.Or(err, t.ctx.Err())
	}, p.taps...)
}

// Draw returns pictures at the network's own size, since enlarging them would smooth errors away.
func Draw(ctx context.Context, translator *inference.Translator, scans []*frame.Frame) (pictures []*frame.Frame, err error) {
	for _, scan := range scans {
		picture, _, err := translator.Observe(scan)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		pictures = append(pictures, picture)
	}
	return pictures, nil
}

func (t *trial) fidelity(content []byte, scans, expected []*frame.Frame) (fidelity Fidelity, err error) {
	err = t.with(content, func(rewritten *inference.Translator) error {
		pictures, err := Draw(t.ctx, rewritten, scans)
		if err == nil {
			fidelity = Compare(expected, pictures)
		}
		return err
	})
	return fidelity, err
}

// timing is the least time that each network took for one picture.
type timing struct {
	provider            string
	original, rewritten time.Duration
}

func (t timing) speedup() float64 { return t.original.Seconds() / t.rewritten.Seconds() }

// timed runs the original and a rewrite in turns, so that other work on the machine slows both alike.
func (t *trial) timed(g *graph, precision inference.Precision) (c candidate, err error) {
	const leastRounds, mostRounds, enough = 3, 100, time.Second
	c = candidate{precision: precision, timing: timing{original: math.MaxInt64, rewritten: math.MaxInt64}}
	if c.content, err = g.encode(); err != nil {
		return c, err
	}
	scan := t.Calibration[0]
	scans := []*frame.Frame{scan.Resize(t.original.Model().WorkingSize(scan.Size()))}
	run := func(translator *inference.Translator, least *time.Duration) error {
		start := time.Now()
		_, err := Draw(t.ctx, translator, scans)
		*least = max(min(*least, time.Since(start)), time.Microsecond)
		return err
	}
	err = t.with(c.content, func(rewritten *inference.Translator) error {
		for round, start := 0, time.Now(); round < leastRounds || round < mostRounds && time.Since(start) < enough; round++ {
			if err := cmp.Or(run(t.original, &c.original), run(rewritten, &c.rewritten)); err != nil {
				return err
			}
		}
		c.provider = rewritten.Placement().Provider
		return nil
	})
	if g.added == 0 { // nothing was rewritten, so any difference is noise
		c.rewritten = c.original
	}
	return c, err
}

// tolerant returns as many of the layers as can be int8 together. Those go first that save most time for their error.
// It looks only at calibration scans, and leaves a margin for the scans that it has not seen.
func (t *trial) tolerant(layers []*convolution) ([]*convolution, error) {
	const margin = 1
	scans := t.Calibration[:min(len(t.Calibration), MostCalibrated)]
	t.calibrated = len(scans)
	expected, err := Draw(t.ctx, t.original, scans)
	psnr := func(quantized []*convolution, count int) float64 {
		var content []byte
		var fidelity Fidelity
		if err == nil {
			content, err = forCPU(t.source, quantized).encode()
		}
		if err == nil {
			fidelity, err = t.fidelity(content, scans[:count], expected[:count])
		}
		return fidelity.WorstPSNR
	}
	faithful := func(count int) bool { return psnr(layers[:count], len(scans)) >= LeastPSNR+margin }
	if faithful(len(layers)) {
		return layers, err
	}
	cost := map[*convolution]float64{}
	for i, layer := range layers {
		cost[layer] = math.Pow(10, -psnr(layers[i:i+1], 1)/10) / layer.gainFromInt8()
	}
	slices.SortStableFunc(layers, func(a, b *convolution) int { return cmp.Compare(cost[a], cost[b]) })
	count := sort.Search(len(layers)-1, func(last int) bool { return !faithful(last + 1) })
	return layers[:count], err
}
