package train

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/support/exceptions"
)

type node = *graph.Node

// array is a tensor in Go's memory, last axis first to vary. Pictures are batch, channel, row, column.
type array struct {
	Dims []int
	Data []float32
}

func newArray(dims ...int) array {
	return array{Dims: dims, Data: make([]float32, shapes.Make(dtypes.Float32, dims...).Size())}
}

func scalar(value float64) array { return array{Data: []float32{float32(value)}} }

func arrayOf(t *tensors.Tensor) array {
	return array{Dims: t.Shape().Dimensions, Data: tensors.MustCopyFlatData[float32](t)}
}

func (a array) tensor() *tensors.Tensor { return tensors.FromFlatDataAndDimensions(a.Data, a.Dims...) }

// item returns one picture of a batch as a batch of one that shares its values.
func (a array) item(i int) array {
	size := len(a.Data) / a.Dims[0]
	return array{Dims: append([]int{1}, a.Dims[1:]...), Data: a.Data[i*size : (i+1)*size]}
}

// first returns the first pictures of a batch, sharing their values.
func (a array) first(count int) array {
	return array{Dims: append([]int{count}, a.Dims[1:]...), Data: a.Data[:len(a.Data)/a.Dims[0]*count]}
}

// initial describes a variable's first values: normal, with this mean and deviation.
type initial struct{ mean, deviation float64 }

// store holds every weight and every optimiser moment by name, and the backend that computes with them.
type store struct {
	backend   compute.Backend
	provider  string
	noCUDA    error // why not, if it was tried
	threads   int   // 0 for one on each core
	seed      uint64
	variables map[string]*tensors.Tensor
}

func (s *store) onCPU() bool { return s.provider == "cpu" }

func (s *store) close() {
	for _, variable := range s.variables {
		variable.MustFinalizeAll()
	}
	s.backend.Finalize()
}

// random returns the numbers for one purpose and step. They depend on nothing
// that was drawn before, so a resumed run needs no generator state.
func (s *store) random(purpose string, step int) *rand.Rand {
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, s.seed, " ", purpose, " ", step)
	return rand.New(rand.NewPCG(hash.Sum64(), s.seed))
}

// variable returns the named variable, making it on first use.
func (s *store) variable(name string, start initial, dims ...int) *tensors.Tensor {
	if s.variables[name] == nil {
		values, random := newArray(dims...), s.random(name, 0)
		for i := range values.Data {
			values.Data[i] = float32(start.mean + start.deviation*random.NormFloat64())
		}
		s.variables[name] = values.tensor()
	}
	return s.variables[name]
}

// names lists the variables that start with any of the prefixes.
func (s *store) names(prefixes ...string) (names []string) {
	for name := range s.variables {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			names = append(names, name)
		}
	}
	return names
}

func (s *store) set(name string, value *tensors.Tensor) {
	if old := s.variables[name]; old != nil {
		old.MustFinalizeAll()
	}
	s.variables[name] = value
}

// program is a computation that reads and updates the store's variables.
// It is compiled on its first run, for the shapes of that run's inputs.
type program struct {
	store *store
	build func(p *program, inputs []node) []node

	// step is the number of the step, in a program that sets it in order to learn batch statistics.
	step node

	graph      *graph.Graph
	read       []string
	parameters map[string]node
	written    []string
	newValues  []node

	heldByPixel map[node]banded // see byPixel
}

func (s *store) program(build func(p *program, inputs []node) []node) *program {
	return &program{store: s, build: build, parameters: map[string]node{}, heldByPixel: map[node]banded{}}
}

func (p *program) variable(name string, start initial, dims ...int) node {
	if p.parameters[name] == nil {
		p.parameters[name] = graph.Parameter(p.graph, name, p.store.variable(name, start, dims...).Shape())
		p.read = append(p.read, name)
	}
	return p.parameters[name]
}

// weights names the variables read so far that belong to any of the networks.
func (p *program) weights(networks ...string) []string {
	var names []string
	for _, name := range p.read {
		for _, network := range networks {
			if strings.HasPrefix(name, network+"/") {
				names = append(names, name)
			}
		}
	}
	return names
}

// assign gives a variable a new value at the end of each run.
func (p *program) assign(name string, value node) {
	p.written = append(p.written, name)
	p.newValues = append(p.newValues, value)
}

func (p *program) compile(inputs []array) error {
	p.graph = graph.NewGraph(p.store.backend, "sonolens")
	nodes := make([]node, len(inputs))
	for i, input := range inputs {
		nodes[i] = graph.Parameter(p.graph, fmt.Sprint("input", i), shapes.Make(dtypes.Float32, input.Dims...))
	}
	outputs := p.build(p, nodes)
	return p.graph.Compile(append(p.newValues, outputs...)...)
}

// run computes the program's outputs. GoMLX reports failures by panicking; they come back as errors.
func (p *program) run(inputs ...array) (outputs []array, err error) {
	failure := exceptions.TryCatch[error](func() {
		if p.graph == nil {
			if err = p.compile(inputs); err != nil {
				return
			}
		}
		var arguments []any
		for _, input := range inputs {
			tensor := input.tensor()
			defer tensor.MustFinalizeAll()
			arguments = append(arguments, tensor)
		}
		for _, name := range p.read {
			arguments = append(arguments, p.store.variables[name])
		}
		results := p.graph.Run(arguments...)
		for i, name := range p.written {
			p.store.set(name, results[i])
		}
		for _, result := range results[len(p.written):] {
			outputs = append(outputs, arrayOf(result))
			result.MustFinalizeAll()
		}
	})
	if failure != nil {
		return nil, failure
	}
	return outputs, err
}
