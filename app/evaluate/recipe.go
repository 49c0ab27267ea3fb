package evaluate

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"sonolens/app/outline"
	"sonolens/inference"
	"sonolens/segmenter"
)

const formatVersion = 1

// Recipe is all that decides a run's results, apart from the study's files. Every saved run records it.
type Recipe struct {
	Format     int              `json:"format"`
	Version    string           `json:"version"`
	Kind       string           `json:"command"` // the one that makes such a run
	Protocol   Protocol         `json:"protocol"`
	Translator *inference.Model `json:"translator,omitempty"`
	Range      inference.Range  `json:"range,omitzero"`
	Assistant  *inference.Model `json:"assistant,omitempty"`
	Plan       *Plan            `json:"sweep,omitempty"`
	// Structures are what the protocol's labels came to. There are none if all are merged, or if the study has only one.
	Structures []Structure `json:"structures,omitempty"`
}

// Record is the part of a saved run's JSON file that it takes to run it again.
type Record struct {
	Recipe
	// Digest is the SHA-256 of the run's scores, by which a second run is known to be the same.
	Digest string `json:"scores_sha256"`
}

// ErrOtherScores is for a repeated run whose Digest is not the earlier one's.
var ErrOtherScores = errors.New("the scores are not those recorded: the study's files, the device, the version or the use of --real-names differ")

// ReadRecord reads the JSON file of an evaluation, a sweep or a repeatability run.
func ReadRecord(path string) (Record, error) {
	var record Record
	record.Protocol.Params = segmenter.DefaultParams()                             // for a setting that the file lacks
	record.Protocol.Labels, record.Protocol.FirstFrame = []string{AllLabels}, true // as 0.1.0 scored, whose files lack both
	content, err := os.ReadFile(path)
	if err != nil {
		return record, err
	}
	switch err = json.Unmarshal(content, &record); {
	case record.Format > formatVersion:
		return record, fmt.Errorf("%s was written by a newer version of Sonolens", path)
	case err != nil:
		return record, fmt.Errorf("%s is not the record of a run: %w", path, err)
	case record.Digest == "" || len(record.Protocol.Methods) == 0:
		return record, fmt.Errorf("%s is not the record of a run", path)
	}
	return record, nil
}

// checkModels refuses to stand in for an earlier run with other models than it had.
func (r Recipe) checkModels(earlier Recipe) error {
	for _, pair := range [][2]*inference.Model{{earlier.Translator, r.Translator}, {earlier.Assistant, r.Assistant}} {
		if then, now := pair[0], pair[1]; then != nil && now != nil && now.SHA256 != then.SHA256 {
			return fmt.Errorf("the run was made with %s, not with %s", describeModel(then), describeModel(now))
		}
	}
	return nil
}

func describeModel(model *inference.Model) string {
	return fmt.Sprintf("model %s (SHA-256 %.12s)", model.Name, model.SHA256)
}

// sources says what made the masks.
func (r Recipe) sources() string {
	parts := []string{"Sonolens " + r.Version}
	if r.Translator != nil {
		parts = append(parts, fmt.Sprintf("translation (%s) by %s", r.Protocol.TranslationChannel, describeModel(r.Translator)))
	}
	if r.Assistant != nil {
		parts = append(parts, "assistant "+describeModel(r.Assistant))
	}
	if r.Protocol.uses(outline.UsesAnnotations) {
		parts = append(parts, "annotations by "+r.Protocol.Annotator)
	}
	if r.Protocol.Reference != "" {
		parts = append(parts, "the traced masks are the annotations by "+r.Protocol.Reference)
	}
	return strings.Join(parts, "; ") + "."
}
