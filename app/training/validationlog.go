package training

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"sonolens/app/output"
)

// ValidationLog is a run's validations so far, and the step of the best.
type ValidationLog struct {
	Best int          `json:"best_step"`
	Rows []Validation `json:"validations"`
}

// At returns the validations of the latest step that is not after the given one.
func (l ValidationLog) At(step int) []Validation {
	latest := 0
	for _, row := range l.Rows {
		if row.Step <= step {
			latest = row.Step
		}
	}
	return slices.DeleteFunc(slices.Clone(l.Rows), func(row Validation) bool { return row.Step != latest })
}

// ReadValidations returns an empty log for a run that has had no validation.
func (job Job) ReadValidations() (log ValidationLog, err error) {
	text, err := os.ReadFile(job.path(validationFile))
	if errors.Is(err, fs.ErrNotExist) {
		return log, nil
	} else if err != nil {
		return log, err
	}
	if err := json.Unmarshal(text, &log); err != nil {
		return log, fmt.Errorf("%s: %w", job.path(validationFile), err)
	}
	return log, nil
}

// logValidation adds one step's rows, in place of any from there on that a killed run wrote.
func (job Job) logValidation(rows []Validation, best int) error {
	log, err := job.ReadValidations()
	if err != nil {
		return err
	}
	earlier := slices.DeleteFunc(log.Rows, func(row Validation) bool { return row.Step >= rows[0].Step })
	log = ValidationLog{best, append(earlier, rows...)}
	if err := output.WriteJSON(job.path(validationFile), log); err != nil {
		return err
	}
	if job.OnValidation != nil {
		job.OnValidation(log)
	}
	return nil
}
