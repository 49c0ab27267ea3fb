// Package optimize rewrites a generator for speed, and measures what that gains and what it costs.
// What it writes is standard ONNX.
package optimize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sonolens/inference"
	"sonolens/viewer/frame"
)

// LeastPSNR is the fidelity, in decibels, that every checked picture must have.
const LeastPSNR = 35

// worthwhile is the least gain in speed that counts as one, and that is worth any loss of fidelity.
const worthwhile = 1.1

// leastChecks is how many scans must vouch for int8 before it is chosen unasked: its error differs from scan to scan.
const leastChecks = 4

// MostCalibrated is how many scans are used to choose the layers that can be int8.
const MostCalibrated = 4

// Request asks for a faster version of a translator.
type Request struct {
	Model inference.Options
	// Precision is the one to use whatever its speed. If it is empty, the fastest on Model's device is chosen.
	Precision inference.Precision
	// Calibration chooses the layers that are int8. Check only judges the result.
	Calibration, Check []*frame.Frame
	Progress           func(done, total int) // may be nil
}

// candidate is one rewrite, with its speed.
type candidate struct {
	content   []byte
	precision inference.Precision
	quantized int
	timing
}

// Run returns the fastest rewrite that is faithful enough.
func Run(ctx context.Context, request Request) (Result, error) {
	if len(request.Calibration) == 0 || len(request.Check) == 0 {
		return Result{}, errors.New("it takes a scan to calibrate on and another to check with")
	}
	if request.Precision == inference.Int8 || request.Precision == inference.Float32 {
		request.Model.Device = inference.CPU
	}
	original, err := inference.OpenTranslator(request.Model)
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = original.Close() }()
	t := &trial{Request: request, ctx: ctx, original: original}
	result, err := t.run()
	if err != nil {
		return Result{}, fmt.Errorf("cannot optimise %s: %w", original.Model().Name, err)
	}
	return result, nil
}

const stages = 4

func (t *trial) reached(stage int) {
	if t.Progress != nil {
		t.Progress(stage, stages)
	}
}

func (t *trial) run() (result Result, err error) {
	model := t.original.Model()
	if model.Precision != "" {
		return result, errors.New("it has been optimised already; start from the original")
	}
	t.reached(0)
	defer t.reached(stages)
	expected, err := Draw(t.ctx, t.original, t.Check)
	if err != nil {
		return result, err
	}
	if t.source, err = readSource(model.Content()); err != nil {
		return result, err
	}
	t.reached(1)
	candidates, err := t.candidates()
	if err != nil {
		return result, err
	}
	t.reached(3)
	for _, c := range candidates {
		if t.Precision == "" && c.speedup() < worthwhile {
			break
		}
		fidelity, err := t.fidelity(c.content, t.Check, expected)
		if err != nil {
			return result, err
		}
		if fidelity.WorstPSNR >= LeastPSNR {
			return t.result(c, fidelity)
		}
		if t.Precision != "" {
			return result, fmt.Errorf("in %s its worst picture has a PSNR of %.1f dB, which is under %d dB", c.precision, fidelity.WorstPSNR, LeastPSNR)
		}
	}
	same := candidates[0].timing
	same.rewritten = same.original
	return t.result(candidate{content: model.Content(), timing: same}, Compare(expected, expected))
}

// candidates lists the rewrites to check, best first.
func (t *trial) candidates() ([]candidate, error) {
	onGPU := t.original.Placement().OnGPU()
	if t.Precision == inference.Float16 || t.Precision == "" && onGPU {
		half, err := t.timed(forGPU(t.source), inference.Float16)
		return []candidate{half}, err
	}
	t.Model.Device = inference.CPU
	if err := t.learnShapes(); err != nil {
		return nil, err
	}
	var exact candidate
	var err error
	if t.Precision != inference.Int8 {
		if exact, err = t.timed(forCPU(t.source, nil), inference.Float32); err != nil {
			return nil, err
		}
	}
	if t.Precision == inference.Float32 || t.Precision == "" && len(t.Check) < leastChecks {
		return []candidate{exact}, nil
	}
	t.reached(2)
	toBeat := 0.0
	if t.Precision == "" {
		toBeat = worthwhile * max(exact.speedup(), 1)
	}
	switch rounded, err := t.inInt8(toBeat); {
	case t.Precision == inference.Int8:
		return []candidate{rounded}, err
	case errors.As(err, new(noInt8)):
		return []candidate{exact}, nil
	default:
		return []candidate{rounded, exact}, err
	}
}

// noInt8 says why a network gains nothing from int8.
type noInt8 string

func (n noInt8) Error() string { return string(n) }

// inInt8 quantizes as many convolutions as fidelity allows, if the network is then faster than toBeat times the original.
func (t *trial) inInt8(toBeat float64) (candidate, error) {
	timed := func(layers []*convolution) (candidate, error) {
		c, err := t.timed(forCPU(t.source, layers), inference.Int8)
		if c.quantized = len(layers); err == nil && c.speedup() < toBeat {
			err = noInt8("int8 is no faster")
		}
		return c, err
	}
	suited := func() []*convolution {
		return slices.DeleteFunc(t.source.convolutions(), func(c *convolution) bool { return !c.suitsInt8() })
	}
	if len(suited()) == 0 {
		return candidate{}, noInt8("it has no convolution that suits int8")
	}
	if toBeat > 0 { // speed is quick to learn, and fidelity slow
		if _, err := timed(suited()); err != nil {
			return candidate{}, err
		}
	}
	layers, err := t.tolerant(suited())
	if err != nil {
		return candidate{}, err
	}
	if len(layers) == 0 {
		return candidate{}, noInt8(fmt.Sprintf("with any of its convolutions in int8, the PSNR is near or under %d dB", LeastPSNR))
	}
	return timed(layers)
}
