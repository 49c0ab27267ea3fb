// Package train trains translators and segmenters with GoMLX and exports them as ONNX.
package train

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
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
	started  map[string]bool // the variables that StartFrom has set
	labels   []Label         // those that the scans tell apart
	pools    [2]pool         // past fakes, by Direction

	// Metadata is added to that of the exported generator.
	Metadata map[string]string

	preview, outline, guesser *program
	usual                     func() (*gaussian, error) // the training scans' features
}

// New prepares a run. Targets are the pictures that a translator learns to draw.
func New(settings Settings, scans, targets []Example, hardware Hardware) (*Trainer, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	if len(scans) == 0 || settings.NeedsTissue() && len(targets) == 0 {
		return nil, errors.New("training needs scans and, for a translator, target pictures")
	}
	targets, settings.Grey = withoutColour(targets)
	if settings.Grey && settings.Guided {
		return nil, errors.New("the target pictures are grey, and guidance draws lesions in colour; turn guidance off")
	}
	if !settings.Grey && settings.Architecture == Residual {
		return nil, errors.New("the residual generator turns grey into grey, and the target pictures have colour; remove it, or choose another preset")
	}
	if settings.Grey && settings.Acoustic {
		return nil, errors.New("the target pictures are grey, and the acoustic loss draws lesions in colour; turn it off")
	}
	if settings.Acoustic {
		scans = withoutMasks(scans)
	}
	if len(LabelsOf(scans)) > 1 && (settings.Kind != UNet || settings.Prompts) {
		return nil, errors.New("only a segmenter without prompts learns several labels")
	}
	store, err := newStore(settings.Seed, hardware)
	if err != nil {
		return nil, err
	}
	t := &Trainer{settings: settings, store: store, data: digest(scans, targets), labels: LabelsOf(scans), started: map[string]bool{}}
	if len(t.labels) > 1 {
		t.settings.Classes = len(t.labels)
	}
	t.usual = sync.OnceValues(func() (*gaussian, error) { return t.learnNovelty(scans) })
	c := translation{Trainer: t, scans: scans, tissue: targets, palette: measurePalette(targets)}
	switch {
	case settings.Kind == UNet:
		t.phases = []phase{t.segmentPhase(scans)}
	case settings.Kind == CUT:
		t.phases = []phase{c.warmPhase(), c.contrastPhase()}
	case settings.Guided:
		t.phases = append([]phase{t.guidancePhase(scans)}, c.generatorPhases()...)
	case settings.Acoustic:
		c.scans = slices.Clone(scans)
		t.phases = append(t.unpairedPhases(scans, targets), t.outlinedBySelf(c.scans, c.generatorPhases())...)
	default:
		t.phases = c.generatorPhases()
	}
	return t, nil
}

// Device is "cpu" or "cuda".
func (t *Trainer) Device() string { return t.store.provider }

// Placement says in words where it trains.
func (t *Trainer) Placement() string { return t.store.placement() }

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
	return t.done, t.settings.Steps()
}

// Step learns from one batch. After an error the trainer is good only for Close.
func (t *Trainer) Step() (Record, error) {
	if t.settings.Encoder.Used() && t.settings.Encoder.Width == 0 {
		return Record{}, errors.New("the encoder's weights have not been imported")
	}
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
