package inference

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"
)

// The metadata by which a network's file says how to use it.
const (
	KindKey        = "sonolens.kind"
	TitleKey       = "sonolens.title"
	SizeKey        = "sonolens.size" // SIDE or WIDTH,HEIGHT
	RangeKey       = "sonolens.range"
	OutputRangeKey = "sonolens.output_range"
	MeanKey        = "sonolens.mean" // a number, one for each colour, or OwnMean
	DeviationKey   = "sonolens.deviation"
	LabelsKey      = "sonolens.labels" // a JSON list of Label
	PrecisionKey   = "sonolens.precision"
	GraphicsKey    = "sonolens.graphics"
	PromptsKey     = "sonolens.prompts"
	NetworksKey    = "sonolens.networks" // the trainer's own
	MirrorsKey     = "sonolens.mirrors"
	RendererKey    = "sonolens.renderer" // of the slices that a generator learned from
	ConeKey        = "sonolens.cone"     // their angles, as LO,HI
)

// OwnMean standardises each scan by its own mean and deviation, as nnU-Net does.
const OwnMean = "scan"

const mostClasses = 255

// Label is a class that a network outlines.
type Label struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// readMetadata applies what the file states, which overrides options.
func (m *Model) readMetadata(entries []*onnx.StringStringEntryProto) error {
	m.metadata = map[string]string{}
	for _, entry := range entries {
		m.metadata[entry.Key] = entry.Value
	}
	m.Title, m.Precision = cmp.Or(m.metadata[TitleKey], m.Name), Precision(m.metadata[PrecisionKey])
	m.GraphicsHidden = m.metadata[GraphicsKey] == "hidden"
	m.prompted, m.mirrors = m.metadata[PromptsKey] == "true", m.metadata[MirrorsKey] == "true"
	return cmp.Or(m.readKind(), m.readSize(), m.readRanges(), m.readStandard(), m.readLabels())
}

// isOurs reports whether our trainer made the network.
func (m *Model) isOurs() bool {
	_, titled := m.metadata[TitleKey]
	return titled
}

func (m *Model) readKind() error {
	switch stated := Kind(m.metadata[KindKey]); {
	case stated == "" && m.Kind == Unstated && (m.isOurs() || m.Precision != ""):
		m.Kind = Translates // our trainer and optimiser state only the other kinds
	case stated == "", stated == m.Kind, stated == Segments && m.Kind == Assists:
	case stated != Translates && stated != Segments:
		return fmt.Errorf("the kind %q is neither translator nor segmenter", stated)
	case m.Kind == Assists, m.Kind == Segments:
		return fmt.Errorf("it is %s, not %s", m.Kind.described(), stated.described())
	default:
		m.Kind = stated
	}
	return nil
}

func (m *Model) readSize() error {
	if text := m.metadata[SizeKey]; text != "" {
		width, height, both := strings.Cut(strings.NewReplacer("x", ",", "×", ",", " ", "").Replace(text), ",")
		if !both {
			height = width
		}
		x, xErr := strconv.Atoi(width)
		y, yErr := strconv.Atoi(height)
		if xErr != nil || yErr != nil || min(x, y) < 1 || max(x, y) > 4*maxFreeSide {
			return fmt.Errorf("the size %q is not SIDE or WIDTH,HEIGHT in pixels, up to %d", text, 4*maxFreeSide)
		}
		m.size = image.Pt(cmp.Or(m.size.X, x), cmp.Or(m.size.Y, y))
		m.statedSize = image.Pt(x, y)
	}
	if m.Kind == Assists && !m.isSAM && (m.size.X == 0 || m.size.X != m.size.Y) {
		return errors.New("it does not record the square size that it was trained at")
	}
	return nil
}

func (m *Model) readRanges() (err error) {
	for key, values := range map[string]*Range{RangeKey: &m.values, OutputRangeKey: &m.drawn} {
		if text := m.metadata[key]; text != "" {
			if *values, err = ParseRange(text); err != nil {
				return err
			}
		}
	}
	m.scalingStated = m.values != Range{} || m.metadata[MeanKey] != ""
	return nil
}

// readStandard reads the mean and deviation, which apply to values in the range.
func (m *Model) readStandard() (err error) {
	mean, deviation := m.metadata[MeanKey], m.metadata[DeviationKey]
	switch {
	case mean == OwnMean && deviation != "":
		return errors.New("with each scan's own mean goes its own deviation, so state none")
	case mean == OwnMean, mean == "" && deviation == "":
		m.standard.own = mean == OwnMean
		return nil
	case mean == "" || deviation == "":
		return errors.New("a mean and a deviation go together")
	}
	if m.standard.mean, err = perChannel(mean, m.layout.channels); err != nil {
		return fmt.Errorf("the mean %w", err)
	}
	if m.standard.deviation, err = perChannel(deviation, m.layout.channels); err != nil {
		return fmt.Errorf("the deviation %w", err)
	}
	if slices.Min(m.standard.deviation) <= 0 {
		return fmt.Errorf("the deviation %q is not above 0", deviation)
	}
	if values := cmp.Or(m.values, Range{0, 1}); slices.Min(m.standard.mean) < values.Low || slices.Max(m.standard.mean) > values.High {
		return fmt.Errorf("the mean %q is outside the range %s: state the range too, such as 0,255", mean, values)
	}
	return nil
}

func perChannel(text string, channels int) (numbers []float32, err error) {
	for field := range strings.SplitSeq(text, ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(field), 32)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, fmt.Errorf("%q is not numbers with commas between them", text)
		}
		numbers = append(numbers, float32(number))
	}
	if len(numbers) != 1 && len(numbers) != channels {
		return nil, fmt.Errorf("%q has %d numbers, and the input's channels number %d", text, len(numbers), channels)
	}
	return slices.Repeat(numbers, channels/len(numbers)), nil
}

func (m *Model) readLabels() error {
	text := m.metadata[LabelsKey]
	if text == "" {
		return nil
	}
	if json.Unmarshal([]byte(text), &m.Labels) != nil {
		return fmt.Errorf(`its %s is not a list such as [{"id":1,"name":"cavity"}]`, LabelsKey)
	}
	for i, label := range m.Labels {
		if label.ID < 1 || label.ID > mostClasses || strings.TrimSpace(label.Name) == "" {
			return fmt.Errorf("label %d, %q, needs a name and a number from 1 to %d", label.ID, label.Name, mostClasses)
		}
		if slices.ContainsFunc(m.Labels[:i], func(other Label) bool { return other.ID == label.ID || strings.EqualFold(other.Name, label.Name) }) {
			return fmt.Errorf("label %d, %q, has the number or the name of another", label.ID, label.Name)
		}
	}
	return nil
}

// Stated returns what the file records under a key.
func (m Model) Stated(key string) string { return m.metadata[key] }

// WithMetadata returns an ONNX file with some entries replaced. An empty value removes its entry.
func WithMetadata(content []byte, metadata map[string]string) ([]byte, error) {
	if len(metadata) == 0 {
		return content, nil
	}
	network := &onnx.ModelProto{}
	if err := proto.Unmarshal(content, network); err != nil {
		return nil, err
	}
	network.MetadataProps = slices.DeleteFunc(network.MetadataProps, func(entry *onnx.StringStringEntryProto) bool {
		_, replaced := metadata[entry.Key]
		return replaced
	})
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if metadata[key] != "" {
			network.MetadataProps = append(network.MetadataProps, &onnx.StringStringEntryProto{Key: key, Value: metadata[key]})
		}
	}
	return proto.Marshal(network)
}
