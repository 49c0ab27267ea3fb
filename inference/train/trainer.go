// Package train trains the translation networks with GoMLX and exports them as ONNX.
package train

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
)

// ErrDiverged means that a loss or a weight has left the range that training can come back from.
var ErrDiverged = errors.New("training diverged")

// largestLoss is far above anything a healthy run gives: every loss starts near 1.
const largestLoss = 1e4

// phase is a stretch of a run with one kind of step. A kind of training is a list of phases.
type phase struct {
	name   string
	steps  int
	losses []string
	// step learns from one batch and returns the losses. Steps count from 0 within the phase.
	step func(step int, random *rand.Rand) ([]array, error)
}

// Trainer holds a run's networks and its place in the run. It is for one goroutine.
type Trainer struct {
	settings Settings
	data     string // digest of the training pictures
	store    *store
	phases   []phase
	done     int
	pools    [2]pool // past fakes, by Direction
	preview  *program
}

// Loss is one term of a step's loss, before weighting.
type Loss struct {
	Name  string
	Value float64
}

// Record describes a step that has been taken.
type Record struct {
	Step   int // counted from 1 over the whole run
	Phase  string
	Losses []Loss
}

// Close frees the networks.
func (t *Trainer) Close() { t.store.close() }

// Progress counts the steps taken and those of the whole run.
func (t *Trainer) Progress() (done, total int) {
	for _, phase := range t.phases {
		total += phase.steps
	}
	return t.done, total
}

// Step learns from one batch. After an error the trainer is good only for Close.
func (t *Trainer) Step() (Record, error) {
	step := t.done
	for _, phase := range t.phases {
		if step < phase.steps {
			return t.take(phase, step)
		}
		step -= phase.steps
	}
	return Record{}, errors.New("the run has no steps left")
}

func (t *Trainer) take(phase phase, step int) (Record, error) {
	values, err := phase.step(step, t.store.random(phase.name, step))
	if err != nil {
		return Record{}, fmt.Errorf("step %d: %w", t.done+1, err)
	}
	t.done++
	record := Record{Step: t.done, Phase: phase.name}
	for i, name := range phase.losses {
		value := float64(values[i].Data[0])
		if math.IsNaN(value) || math.Abs(value) > largestLoss {
			return Record{}, fmt.Errorf("%w at step %d: the %s loss is %.3g", ErrDiverged, t.done, name, value)
		}
		record.Losses = append(record.Losses, Loss{name, value})
	}
	return record, nil
}
