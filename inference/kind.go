package inference

import (
	"cmp"
	"fmt"
	"slices"

	onnx "github.com/gomlx/compute-onnx/support/protos"
)

// Kind is what a network is for.
type Kind string

// The kinds.
const (
	Translates Kind = "translator"
	Assists    Kind = "assistant" // it follows clicks
	Segments   Kind = "segmenter" // it takes the scan alone
	// Unstated is a network with one picture in and one out, which does not say what that picture means.
	Unstated Kind = "translator or segmenter"
)

func (k Kind) described() string {
	return map[Kind]string{
		Translates: "a translator, which draws pictures",
		Assists:    "an assistant, which outlines what is clicked",
		Segments:   "a segmenter, which labels pixels",
	}[k]
}

// ending is the operator that decides what an output's values mean.
func ending(graph *onnx.GraphProto, output string) string {
	keepsValues := []string{"Cast", "Identity", "Transpose", "Reshape", "Squeeze", "Unsqueeze", "Resize", "Slice"}
	for _, node := range slices.Backward(graph.Node) { // which are in the order that they run
		if !slices.Contains(node.Output, output) {
			continue
		}
		if !slices.Contains(keepsValues, node.OpType) || len(node.Input) == 0 {
			return node.OpType
		}
		output = node.Input[0]
	}
	return ""
}

// kindByOutput tells translators from segmenters, where the output's shape or its last operator does.
func (m *Model) kindByOutput(shape []int64) Kind {
	isPicture := func(channels int64) bool { return channels < 0 || channels == 1 || channels == 3 }
	switch {
	case slices.Contains([]string{"Softmax", "LogSoftmax", "ArgMax", "Greater"}, m.ending), len(shape) == 3:
		return Segments
	case len(shape) == 4 && m.layout.channelsLast && !isPicture(shape[3]) && shape[1] != 1 && shape[1] != 3,
		len(shape) == 4 && !m.layout.channelsLast && !isPicture(shape[1]) && shape[3] != 1 && shape[3] != 3:
		return Segments
	case m.ending == "Tanh", len(m.outputs) > 1:
		return Translates
	}
	return Unstated
}

// takeAsTranslator refuses a network that cannot draw pictures in its range.
func (m *Model) takeAsTranslator() error {
	if m.Kind != Translates && m.Kind != Unstated {
		return fmt.Errorf("it is %s, not %s", m.Kind.described(), Translates.described())
	}
	reach, bounded := map[string]Range{"Tanh": {-1, 1}, "Sigmoid": {0, 1}}[m.ending]
	if drawn := m.OutputRange(); bounded && (drawn.Low < reach.Low || drawn.High > reach.High) {
		return m.otherOutputRange(reach)
	}
	return nil
}

// otherOutputRange is the error for a translator whose output does not keep to its range.
func (m *Model) otherOutputRange(seen Range) error {
	drawn := m.OutputRange()
	likely := "LO,HI"
	if slices.Contains([]Range{{-1, 1}, {0, 1}, {0, 255}}, seen) {
		likely = seen.String()
	}
	advice := "give --output-range " + likely + " to translate, or to sonolens model add, which keeps it"
	if m.Kind == Unstated {
		advice = "the file does not say what it is. If it is a translator, " + advice + "; if a segmenter, outline with it instead"
	}
	return fmt.Errorf("its output runs from %.3g to %.3g, not from %g to %g: %s", seen.Low, seen.High, drawn.Low, drawn.High, advice)
}

// takeAsAssistant refuses a network that cannot outline, and gives a segmenter the range that most are trained with.
func (m *Model) takeAsAssistant() error {
	if m.Kind == Translates {
		return fmt.Errorf("it is %s, not an assistant or a segmenter", m.Kind.described())
	}
	if m.Kind != Assists {
		m.kindAssumed, m.Kind = m.Kind == Unstated, Segments
		if m.metadata[RangeKey] == "" {
			m.GivenRange = m.values
		}
		m.values = cmp.Or(m.values, Range{0, 1})
	}
	return nil
}

// Assumptions says what was taken for granted of a segmenter whose file does not state it. It is empty if nothing was.
func (m Model) Assumptions() string {
	if m.Kind != Segments || m.scalingStated {
		return ""
	}
	unstated, taken := "its input scaling", "given values from 0 to 1"
	if m.kindAssumed {
		unstated, taken = "its kind or its input scaling", "taken for a segmenter, and "+taken
	}
	return fmt.Sprintf("%s does not state %s, so it is %s", m.Name, unstated, taken)
}
