package train

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// Checkpoint is all that a run needs to go on exactly as if it had not stopped.
type Checkpoint struct {
	Settings  Settings
	Data      string
	Done      int
	Variables map[string]array
	Pools     [2]pool
}

// Checkpoint copies the trainer's state. It fails with ErrDiverged rather than preserve a broken weight.
func (t *Trainer) Checkpoint() (*Checkpoint, error) {
	c := &Checkpoint{Settings: t.settings, Data: t.data, Done: t.done, Variables: map[string]array{}}
	for i, pool := range t.pools {
		c.Pools[i] = slices.Clone(pool)
	}
	broken := func(value float32) bool { return math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) }
	for name, variable := range t.store.variables {
		c.Variables[name] = arrayOf(variable)
		if slices.ContainsFunc(c.Variables[name].Data, broken) {
			return nil, fmt.Errorf("%w at step %d: %s is not finite", ErrDiverged, t.done, name)
		}
	}
	return c, nil
}

// Write encodes the checkpoint.
func (c *Checkpoint) Write(w io.Writer) error { return gob.NewEncoder(w).Encode(c) }

// ReadCheckpoint decodes what Write wrote.
func ReadCheckpoint(r io.Reader) (*Checkpoint, error) {
	var c Checkpoint
	if err := gob.NewDecoder(r).Decode(&c); err != nil {
		return nil, fmt.Errorf("not a checkpoint, or a damaged one: %w", err)
	}
	return &c, nil
}

// Resume puts a new trainer where the checkpoint's run was.
func (t *Trainer) Resume(c *Checkpoint) error {
	if c.Settings != t.settings {
		return errors.New("it was made with other settings")
	}
	if c.Data != t.data {
		return errors.New("it was made from other pictures or masks")
	}
	t.done, t.pools = c.Done, c.Pools
	for name, variable := range c.Variables {
		t.store.set(name, variable.tensor())
	}
	return nil
}
