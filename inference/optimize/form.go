package optimize

import onnx "github.com/gomlx/compute-onnx/support/protos"

// elementwise operators treat every value alike, wherever it lies.
var elementwise = []string{"Add", "Sub", "Mul", "Relu", "LeakyRelu", "Tanh", "Sigmoid", "Identity"}

// form is another way to hold a network's values. A run of nodes that can work in it converts only at its ends.
type form struct {
	*graph
	enter, leave func(x string) string
	held         map[string]string // the names in this form, by the source's names
}

func (f form) holds(name string) bool { return f.held[name] != "" }

// of returns one of the source's values in this form.
func (f form) of(name string) string {
	if !f.holds(name) {
		return f.enter(name) // ONNX Runtime merges repeats
	}
	return f.held[name]
}

// put makes y, which is in this form, stand for a node's output. The way back is dropped later if nothing needs it.
func (f form) put(node *onnx.NodeProto, y string) {
	f.held[node.Output[0]] = y
	f.leave(y)
	f.standFor(node)
}

// putOrKeep is put, or keeps the node as it is if y is "".
func (f form) putOrKeep(node *onnx.NodeProto, y string) {
	if y == "" {
		f.nodes = append(f.nodes, node)
	} else {
		f.put(node, y)
	}
}
