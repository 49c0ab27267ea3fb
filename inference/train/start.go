package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"sonolens/inference"
	"sonolens/inference/internal/cue"
)

// Weights are networks that a new run can start from.
type Weights struct {
	networks networks
	values   map[string]array
	trained  map[string]bool // by network
}

// networks is the part of a run's settings that decides which weights there are.
type networks struct {
	Kind         Kind         `json:"kind,omitempty"`
	Architecture Architecture `json:"architecture"`
	Guided       bool         `json:"guided,omitempty"`
	Grey         bool         `json:"grey,omitempty"`
	BatchNorm    bool         `json:"batch_norm,omitempty"`
	Encoder      [3]int       `json:"encoder,omitzero"` // blocks, frozen blocks and width
}

// networksKey is the metadata of an exported model that holds its networks.
const networksKey = "sonolens.networks"

func (s Settings) networks() networks {
	return networks{s.Kind, s.Architecture, s.Guided, s.Grey, s.BatchNorm, [3]int{s.Encoder.Blocks, s.Encoder.Frozen, s.Encoder.Width}}
}

func (n networks) String() string {
	text, _ := json.Marshal(n) // fails only for a type that JSON cannot hold
	return string(text)
}

func networkOf(variable string) string {
	network, _, _ := strings.Cut(variable, "/")
	return network
}

// Weights leaves out the optimiser's state.
func (c *Checkpoint) Weights() Weights {
	w := Weights{c.Settings.networks(), map[string]array{}, map[string]bool{}}
	for name, values := range c.Variables {
		if weight, isMoment := momentOwner(name); isMoment {
			w.trained[networkOf(weight)] = true
		} else if networkOf(name) != bestRecord {
			w.values[name] = values
		}
	}
	return w
}

// ModelWeights reads the weights back from an exported model.
func ModelWeights(content []byte) (Weights, error) {
	var model onnx.ModelProto
	if err := proto.Unmarshal(content, &model); err != nil {
		return Weights{}, errors.New("not an ONNX model, or a damaged one")
	}
	metadata := map[string]string{}
	for _, entry := range model.MetadataProps {
		metadata[entry.Key] = entry.Value
	}
	w := Weights{values: storedWeights(model.Graph), trained: map[string]bool{}}
	if json.Unmarshal([]byte(metadata[networksKey]), &w.networks) != nil || metadata[inference.PrecisionKey] != "" {
		return Weights{}, errors.New("only a model as this version's trainer writes it, before any optimising, can be trained further; give its run's folder")
	}
	for name := range w.values {
		w.trained[networkOf(name)] = true
	}
	w.copyNetwork(averagedNet, segmenterNet)
	return w, nil
}

func (w Weights) copyNetwork(from, to string) {
	for name, values := range w.values {
		if networkOf(name) == from {
			w.values[to+strings.TrimPrefix(name, from)], w.trained[to] = values, true
		}
	}
}

// asSegmenter makes a segmenter of a lesion branch with an encoder. It is blind to prompts until it learns them.
func (w Weights) asSegmenter() Weights {
	w.copyNetwork(lesionNet, segmenterNet)
	segmenter := Weights{networks{Kind: UNet, Architecture: Compact, Encoder: w.networks.Encoder}, map[string]array{}, w.trained}
	for name, values := range w.values {
		if networkOf(name) == segmenterNet {
			segmenter.values[name] = values
		}
	}
	const first = segmenterNet + "/fine/kernel"
	if narrow, found := segmenter.values[first]; found {
		wide := newArray(narrow.Dims[0], narrow.Dims[1]+cue.Channels, narrow.Dims[2], narrow.Dims[3])
		for output := range narrow.Dims[0] {
			copy(wide.item(output).Data, narrow.item(output).Data)
		}
		segmenter.values[first] = wide
	}
	return segmenter
}

// StartFrom gives a new trainer other weights, and nothing else of their run. It may be
// called several times: later weights replace only the networks that were trained.
func (t *Trainer) StartFrom(w Weights) error {
	ours, maskNetwork := t.settings.networks(), t.settings.maskNetwork()
	if ours.Kind == UNet && w.networks.Guided && w.networks.Encoder != [3]int{} {
		w = w.asSegmenter()
	}
	theirs, sameEncoder := w.networks, w.networks.Encoder == ours.Encoder
	if !w.trained[maskNetwork] { // it has nothing to give the encoder, and so need not have had one
		theirs.Encoder = ours.Encoder
	}
	if theirs != ours {
		return fmt.Errorf("its networks differ from this run's: it has %s, and this run %s", w.networks, ours)
	}
	for name, values := range w.values {
		switch network := networkOf(name); {
		case network == maskNetwork && !sameEncoder:
		case strings.HasSuffix(name, positionsPart): // Import has fitted them to this run's size
		case w.trained[network] || t.store.variables[name] == nil:
			t.store.set(name, values.tensor())
		}
	}
	return nil
}
