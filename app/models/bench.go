package models

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/inference/optimize"
	"sonolens/viewer/frame"
)

// Speed is how fast a network translated, without reading or writing files.
type Speed struct {
	Provider  string  `json:"provider"`
	PerSecond float64 `json:"per_second"`
}

// Comparison is a network on some device against a reference on the CPU.
type Comparison struct {
	Model     Speed `json:"model"`
	Reference Speed `json:"reference"`
	optimize.Fidelity
}

func (c Comparison) String() string {
	return fmt.Sprintf("%.1f pictures a second on %s; the reference, %.1f on %s.\n"+
		"Over %d scans they differ by at most %d of 255; the PSNR is %.1f dB on average and %.1f dB at worst.",
		c.Model.PerSecond, c.Model.Provider, c.Reference.PerSecond, c.Reference.Provider, c.Pictures, c.LargestDifference, c.MeanPSNR, c.WorstPSNR)
}

// Bench compares a translator with the reference model, unrounded on the CPU, which is the same model if that is "".
func Bench(ctx context.Context, options inference.Options, reference string, from *study.Study) (c Comparison, err error) {
	const count = 8
	s := newSampler(from)
	scans := s.take(ctx, count, func(study.Case) bool { return true })
	if len(scans) == 0 {
		return c, cmp.Or(ctx.Err(), s.tooFew(from, "a scan"))
	}
	onCPU := options
	onCPU.Model, onCPU.Device, onCPU.Unrounded = cmp.Or(reference, options.Model), inference.CPU, true
	with := func(options inference.Options) opener {
		return func() (*inference.Translator, error) { return inference.OpenTranslator(options) }
	}
	return compare(ctx, with(options), with(onCPU), scans)
}

type opener func() (*inference.Translator, error)

func compare(ctx context.Context, model, reference opener, scans []*frame.Frame) (c Comparison, err error) {
	var pictures, expected []*frame.Frame
	if c.Model, pictures, err = timeModel(ctx, model, scans); err != nil {
		return c, err
	}
	if c.Reference, expected, err = timeModel(ctx, reference, scans); err != nil {
		return c, err
	}
	c.Fidelity = optimize.Compare(expected, pictures)
	return c, nil
}

// timeModel does not time its first pass over the scans, in which a GPU prepares for each size.
func timeModel(ctx context.Context, open opener, scans []*frame.Frame) (speed Speed, pictures []*frame.Frame, err error) {
	translator, err := open()
	if err != nil {
		return speed, nil, err
	}
	defer func() { _ = translator.Close() }()
	if pictures, err = optimize.Draw(ctx, translator, scans); err != nil {
		return speed, nil, err
	}
	perSecond, err := rate(ctx, func(i int) error {
		_, err := translator.Translate(scans[i%len(scans)])
		return err
	})
	return Speed{translator.Placement().Provider, perSecond}, pictures, err
}

// rate is how often work is done in a second. The first time is not counted, since a device then prepares itself.
func rate(ctx context.Context, work func(done int) error) (float64, error) {
	const enough = 2 * time.Second
	if err := work(0); err != nil {
		return 0, err
	}
	done, start := 0, time.Now()
	for ; time.Since(start) < enough; done++ {
		if err := cmp.Or(work(done), ctx.Err()); err != nil {
			return 0, err
		}
	}
	return float64(done) / time.Since(start).Seconds(), nil
}
