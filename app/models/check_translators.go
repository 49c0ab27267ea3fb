package models

import (
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"sonolens/app/output"
	"sonolens/inference"
	"sonolens/inference/optimize"
	"sonolens/inference/train"
	"sonolens/viewer/frame"
)

// squares are the scans at the size that PyTorch is timed on.
func (c deviceCheck) squares() (scans []*frame.Frame) {
	for _, scan := range c.scans {
		scans = append(scans, scan.Resize(image.Pt(256, 256)))
	}
	return scans
}

// ofManySizes are like a study's scans, for each of which a GPU may have to plan anew.
func (c deviceCheck) ofManySizes() (scans []*frame.Frame) {
	for i := range 12 {
		scans = append(scans, c.scans[i%len(c.scans)].Resize(image.Pt(500+17*i, 520-11*i)))
	}
	return scans
}

func opening(model string, options inference.Options) opener {
	options.Model = model
	return func() (*inference.Translator, error) { return inference.OpenTranslator(options) }
}

func checkFidelity(f optimize.Fidelity, result string) (string, error) {
	if f.WorstPSNR < optimize.LeastPSNR {
		return "", fmt.Errorf("its pictures are not the CPU's: %s", result)
	}
	return result, nil
}

// oneAtATime is how the window translates.
func (c deviceCheck) oneAtATime(model, original string) measure {
	return func(ctx context.Context) (string, error) {
		comparison, err := compare(ctx, opening(model, inference.Options{Device: c.device}), opening(original, reference()), c.squares())
		if err != nil {
			return "", err
		}
		return checkFidelity(comparison.Fidelity, comparison.String())
	}
}

// severalAtOnce is how commands translate a study.
func (c deviceCheck) severalAtOnce(model, original string, scans []*frame.Frame) measure {
	return func(ctx context.Context) (string, error) {
		const count = 24
		lanes := inference.LanesFor(count)
		onCPU, err := opening(original, reference())()
		if err != nil {
			return "", err
		}
		defer func() { _ = onCPU.Close() }()
		expected, err := optimize.Draw(ctx, onCPU, scans)
		if err != nil {
			return "", err
		}
		for i, scan := range scans {
			expected[i] = expected[i].Resize(scan.Size())
		}
		translator, err := opening(model, inference.Options{Device: c.device, Lanes: lanes})()
		if err != nil {
			return "", err
		}
		defer func() { _ = translator.Close() }()
		pictures := make([]*frame.Frame, count)
		if !translator.Placement().OnGPU() {
			pictures = pictures[:max(len(scans), 2*lanes)] // enough for a slow device
		}
		perSecond, err := rate(ctx, func(int) error {
			var group errgroup.Group
			group.SetLimit(lanes + 1)
			for i := range pictures {
				group.Go(func() (err error) {
					pictures[i], err = translator.Translate(scans[i%len(scans)])
					return err
				})
			}
			return group.Wait()
		})
		if err != nil {
			return "", err
		}
		fidelity := optimize.Compare(slices.Repeat(expected, count)[:len(pictures)], pictures)
		return checkFidelity(fidelity, fmt.Sprintf("%.1f pictures a second, %d at once; the PSNR is %.1f dB at worst.",
			perSecond*float64(len(pictures)), lanes, fidelity.WorstPSNR))
	}
}

// writePapersGenerator gives it random weights, which take as long as trained ones.
func (c deviceCheck) writePapersGenerator(path string) error {
	settings := train.DefaultSettings()
	settings.Architecture, settings.Guided, settings.WarmSteps, settings.CycleSteps = train.ResNet, false, 0, 0
	trainer, err := train.New(settings, []train.Example{train.NewScan(c.scans[0], nil, settings.Size)}, nil, train.Hardware{Device: inference.CPU})
	if err != nil {
		return err
	}
	defer trainer.Close()
	return output.Write(path, func(w io.Writer) error { return trainer.Export(w, train.ToTissue, "") })
}

// optimise does what the command does on this device.
func (c deviceCheck) optimise(ctx context.Context, from, to string) error {
	scans := c.squares()
	result, err := optimize.Run(ctx, optimize.Request{Model: inference.Options{Model: from, Device: c.device}, Calibration: scans[:1], Check: scans[1:]})
	if err != nil {
		return err
	}
	return os.WriteFile(to, result.Content, 0o600)
}
