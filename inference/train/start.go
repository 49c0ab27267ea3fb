package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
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
	trained  map[string]bool   // by network
	metadata map[string]string // a model's
}

// networks is the part of a run's settings that decides which weights there are.
type networks struct {
	Kind         Kind         `json:"kind,omitempty"`
	Architecture Architecture `json:"architecture"`
	Guided       bool         `json:"guided,omitempty"` // it has a lesion branch, however that was taught
	Grey         bool         `json:"grey,omitempty"`
	BatchNorm    bool         `json:"batch_norm,omitempty"`
	Classes      int          `json:"classes,omitempty"`
	Encoder      [3]int       `json:"encoder,omitzero"` // blocks, frozen blocks and width

	FullResolution bool `json:"full_resolution,omitempty"`
}

// networksKey is the metadata of an exported model that holds its networks.
const networksKey = inference.NetworksKey

func (s Settings) networks() networks {
	return networks{s.Kind, s.Architecture, s.HasLesionBranch(), s.Grey, s.BatchNorm, s.Classes, [3]int{s.Encoder.Blocks, s.Encoder.Frozen, s.Encoder.Width}, s.drawsDetail()}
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
	w := Weights{c.Settings.networks(), map[string]array{}, map[string]bool{}, nil}
	for name, values := range c.Variables {
		if weight, isMoment := momentOwner(name); isMoment {
			w.trained[networkOf(weight)] = true
		} else if networkOf(name) != bestRecord && name != guessesRecord {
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
	w := Weights{values: storedWeights(model.Graph), trained: map[string]bool{}, metadata: metadata}
	if json.Unmarshal([]byte(metadata[networksKey]), &w.networks) != nil || metadata[inference.PrecisionKey] != "" {
		return Weights{}, errors.New("only a model as this version's trainer writes it, before any optimising, can be trained further; give its run's folder")
	}
	for name := range w.values {
		w.trained[networkOf(name)] = true
	}
	w.copyNetwork(averagedNet, segmenterNet)
	return w, nil
}

// SegmenterSettings returns those of a run that goes on from a segmenter's model, and needs no file for its encoder.
func (w Weights) SegmenterSettings() (Settings, error) {
	s, n := UNet.Defaults(), w.networks
	size, err := strconv.Atoi(w.metadata[inference.SizeKey])
	if err != nil || n.Kind != UNet {
		return s, errors.New("it is not a segmenter")
	}
	s.Size, s.BatchNorm = size, n.BatchNorm
	s.Prompts, s.GraphicsHidden = w.metadata[inference.PromptsKey] == "true", w.metadata[inference.GraphicsKey] != ""
	if n.Encoder != [3]int{} {
		s.Encoder = Encoder{Blocks: n.Encoder[0], Frozen: n.Encoder[1], Width: n.Encoder[2], Rate: DefaultEncoder().Rate}
	}
	return s, nil
}

// FullResolution is the setting that a run needs in order to go on with these weights' forward generator, if they have a trained one.
func (w Weights) FullResolution() (full, trained bool) {
	return w.networks.FullResolution, w.trained[toTissueNet]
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
	segmenter := Weights{networks{Kind: UNet, Architecture: Compact, Encoder: w.networks.Encoder}, map[string]array{}, w.trained, nil}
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
	if !w.trained[toTissueNet] {
		theirs.FullResolution = ours.FullResolution
	}
	theirs.Classes = ours.Classes // only the last layer differs, and that starts anew
	if theirs != ours {
		return fmt.Errorf("its networks differ from this run's: it has %s, and this run %s", w.networks, ours)
	}
	for name, values := range w.values {
		switch network := networkOf(name); {
		case network == maskNetwork && !sameEncoder:
		case network == toTissueNet && w.networks.FullResolution != ours.FullResolution:
		case w.networks.Classes != ours.Classes && strings.HasPrefix(name, network+headPart):
		case strings.HasSuffix(name, positionsPart) && t.store.variables[name] != nil: // Import has fitted them to this run's size
		case w.trained[network] || !t.started[name]: // a network that a run only carried along still beats Import's weights
			t.store.set(name, values.tensor())
			t.started[name] = true
		}
	}
	return nil
}
