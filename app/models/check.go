package models

import (
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/inference/synth"
	"sonolens/inference/train"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/frame"
)

// Measurement is one line of a device's check.
type Measurement struct {
	Name   string `json:"name"`
	Result string `json:"result"`
	Failed bool   `json:"failed"`
}

// deviceCheck holds simulated scans, so that a check needs no data and its report tells of no patient.
type deviceCheck struct {
	device  inference.Device
	scans   []*frame.Frame
	lesions []*mask.Mask
}

// reference is what a device's results are held against.
func reference() inference.Options { return inference.Options{Device: inference.CPU, Unrounded: true} }

// Check measures everything that runs on a device, and holds its results against the CPU's.
// It reports each measurement at once and the quick ones first, since a driver may crash or hang.
func Check(ctx context.Context, device inference.Device, report func(Measurement)) error {
	const count = 3
	probe, err := inference.OpenTranslator(inference.Options{Model: "tissue-reverse", Device: device})
	if err != nil {
		return err
	}
	_ = probe.Close() // it has shown that the provider loads
	c := deviceCheck{device: device}
	for seed := range uint64(count) {
		scan, lesion := synth.SimulateScan(synth.BenignScan, image.Pt(800, 600), seed)
		c.scans, c.lesions = append(c.scans, frame.New(scan)), append(c.lesions, lesion)
	}
	folder, err := os.MkdirTemp("", "sonolens-check")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	papers, optimised := filepath.Join(folder, "paper.onnx"), filepath.Join(folder, "optimised.onnx")
	for _, step := range []struct {
		name    string
		measure measure
	}{
		{"cyclegan", c.oneAtATime("cyclegan", "cyclegan")}, {inference.DefaultModel, c.oneAtATime(inference.DefaultModel, inference.DefaultModel)},
		{"study", c.severalAtOnce(inference.DefaultModel, inference.DefaultModel, c.ofManySizes())},
		{"click", c.click}, {"cine", c.cine}, {"training", c.training},
		{"paper's generator", after(func(context.Context) error { return c.writePapersGenerator(papers) }, c.oneAtATime(papers, papers))},
		{"paper's generator, in a batch", c.severalAtOnce(papers, papers, c.squares())},
		{"paper's generator, optimised", after(func(ctx context.Context) error { return c.optimise(ctx, papers, optimised) }, c.oneAtATime(optimised, papers))},
		{"paper's generator, optimised, in a batch", c.severalAtOnce(optimised, papers, c.squares())},
	} {
		result, err := step.measure(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			result = err.Error()
		}
		report(Measurement{step.name, result, err != nil})
	}
	return nil
}

type measure func(context.Context) (string, error)

func after(prepare func(context.Context) error, m measure) measure {
	return func(ctx context.Context) (string, error) {
		if err := prepare(ctx); err != nil {
			return "", err
		}
		return m(ctx)
	}
}

func (c deviceCheck) click(ctx context.Context) (string, error) {
	seed, _ := metrics.DeepestPoint(c.lesions[0])
	outline := func(options inference.Options) (found *mask.Mask, perSecond float64, err error) {
		assistant, err := inference.OpenAssistant(options)
		if err != nil {
			return nil, 0, err
		}
		defer func() { _ = assistant.Close() }()
		perSecond, err = rate(ctx, func(int) (err error) {
			found, err = assistant.Predict(c.scans[0], inference.Prompt{Positive: []image.Point{seed}})
			return err
		})
		return found, perSecond, err
	}
	found, perSecond, err := outline(inference.Options{Device: c.device})
	if err != nil {
		return "", err
	}
	expected, _, err := outline(reference())
	if err != nil {
		return "", err
	}
	scores, err := metrics.Compare(expected, found)
	return fmt.Sprintf("%.1f ms; Dice %.3f against the CPU's outline.", 1000/perSecond, scores.Dice), err
}

// cine takes each frame through all that the window does between decoding and drawing.
func (c deviceCheck) cine(ctx context.Context) (string, error) {
	translator, err := inference.OpenTranslator(inference.Options{Device: c.device})
	if err != nil {
		return "", err
	}
	defer func() { _ = translator.Close() }()
	perSecond, err := rate(ctx, func(i int) error {
		f := c.scans[i%len(c.scans)]
		_, err := pipeline.Translate(translator, &pipeline.Input{Frame: f, Area: f.Bounds(), Prepared: f})
		return err
	})
	return fmt.Sprintf("%.1f frames of 800×600 a second.", perSecond), err
}

func (c deviceCheck) training(ctx context.Context) (string, error) {
	if c.device != inference.CPU && c.device != inference.CUDA {
		return "not measured: training runs on the CPU or on CUDA.", nil
	}
	settings := train.UNet.Defaults()
	scan := train.NewDetailedScan(c.scans[0], c.lesions[0], settings.Size)
	trainer, err := train.New(settings, []train.Example{scan}, nil, train.Hardware{Device: c.device})
	if err != nil {
		return "", err
	}
	defer trainer.Close()
	perSecond, err := rate(ctx, func(int) error {
		_, err := trainer.Step()
		return err
	})
	return fmt.Sprintf("%.0f ms a step of the U-Net, with %d scans.", 1000/perSecond, settings.Batch), err
}
