package train

import (
	"math"
	"slices"
	"strings"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
)

// clock tells an optimiser its learning rate and the step's number, counted from 1.
type clock struct{ rate, step node }

// optimizer returns a weight's next values, in any shape.
type optimizer func(p *program, name string, gradient node, c clock) node

// minimize makes each run of the program one step down the loss for the networks' weights.
func (p *program) minimize(loss node, update optimizer, c clock, networks ...string) {
	names := slices.DeleteFunc(p.weights(networks...), func(name string) bool {
		// Batch statistics have been given their new values already.
		return slices.Contains(p.written, name) || strings.Contains(name, frozenPart)
	})
	weights := make([]node, len(names))
	for i, name := range names {
		weights[i] = p.parameters[name]
	}
	for i, gradient := range autodiff.Gradient(loss, weights...) {
		p.assign(names[i], graph.ReshapeWithShape(update(p, names[i], gradient, c), gradient.Shape()))
	}
}

// An optimiser's variables are named moment/PHASE/KIND/WEIGHT.
const momentPrefix = "moment/"

// momentOwner returns the weight that a variable is a moment of, if it is one.
func momentOwner(name string) (weight string, ok bool) {
	if !strings.HasPrefix(name, momentPrefix) {
		return "", false
	}
	parts := strings.SplitN(name, "/", 4)
	return parts[len(parts)-1], true
}

// average keeps an exponential moving average of value in the named moment, and returns it flat.
func (p *program) average(name string, value node, decay float64) node {
	old := p.variable(momentPrefix+name, initial{}, value.Shape().Dimensions...)
	updated := graph.Add(graph.MulScalar(p.flat(old), decay), graph.MulScalar(p.flat(value), 1-decay))
	p.assign(momentPrefix+name, graph.ReshapeWithShape(updated, value.Shape()))
	return updated
}

// flat lists a tensor's values for a CPU, which is slow to scale one whose last axis is short, as a kernel's is.
// A GPU is spared the further nodes.
func (p *program) flat(x node) node {
	if !p.store.onCPU() {
		return x
	}
	return graph.Reshape(x, -1)
}

// adam is Kingma and Ba's optimiser. Each phase keeps moments of its own.
func adam(phase string, beta1, beta2 float64) optimizer {
	return func(p *program, name string, gradient node, c clock) node {
		filled := func(beta float64) node { return graph.OneMinus(graph.Exp(graph.MulScalar(c.step, math.Log(beta)))) }
		mean := p.average(phase+"/mean/"+name, gradient, beta1)
		square := p.average(phase+"/square/"+name, graph.Mul(gradient, gradient), beta2)
		spread := graph.AddScalar(graph.Sqrt(graph.Div(square, filled(beta2))), 1e-8)
		return graph.Sub(p.flat(p.parameters[name]), graph.Mul(graph.Div(mean, spread), graph.Div(c.rate, filled(beta1))))
	}
}

// muon moves each hidden kernel along its orthogonalised momentum (Jordan et al., 2024), with weight
// decay, and leaves the other weights to Adam. It suits the supervised phases, where steps are few.
func muon(phase string) optimizer {
	const momentum, weightDecay, adamStepSize, fewestRows = 0.95, 0.1, 0.2, 8
	others := adam(phase, 0.9, 0.99)
	return func(p *program, name string, gradient node, c clock) node {
		shape := gradient.Shape()
		if shape.Rank() != 4 {
			return others(p, name, gradient, c)
		}
		rows := shape.Dimensions[0]
		if rows < fewestRows {
			// Adam moves every tap alike, which at this rate would saturate the ResNet's wide last layer at once.
			const mostTaps = 128.0
			c.rate = graph.MulScalar(c.rate, min(mostTaps/float64(shape.Size()/rows), 1))
			return others(p, name, gradient, c)
		}
		mean := p.average(phase+"/mean/"+name, gradient, momentum)
		ahead := graph.Add(graph.MulScalar(mean, momentum), graph.MulScalar(p.flat(gradient), 1-momentum))
		direction := graph.ReshapeWithShape(orthogonalize(graph.Reshape(ahead, rows, -1), p.store.onCPU()), ahead.Shape())
		// Scaled so that a step has the size of Adam's, and one learning rate serves both.
		size := graph.MulScalar(c.rate, adamStepSize*math.Sqrt(float64(max(rows, shape.Size()/rows))))
		decayed := graph.Mul(p.flat(p.parameters[name]), graph.OneMinus(graph.MulScalar(c.rate, weightDecay)))
		return graph.Sub(decayed, graph.Mul(direction, size))
	}
}

// orthogonalize brings a matrix's singular values near 1 by five Newton-Schulz iterations.
// Each multiplies it by a polynomial of its Gram matrix, so for a wide matrix it is quicker to follow only the small Gram
// matrix, and to multiply once. That needs all of float32's digits, which a GPU's products do not keep.
func orthogonalize(x node, fullPrecision bool) node {
	const iterations, a, b, c = 5, 3.4445, -4.7750, 2.0315
	rows, columns := x.Shape().Dimensions[0], x.Shape().Dimensions[1]
	polynomial := func(gram node) node {
		return graph.Add(graph.MulScalar(gram, b), graph.MulScalar(graph.MatMul(gram, gram), c))
	}
	x = graph.Div(x, graph.AddScalar(graph.L2Norm(x), 1e-12))
	if !fullPrecision || columns < 2*rows {
		for range iterations {
			x = graph.Add(graph.MulScalar(x, a), graph.MatMul(polynomial(timesTransposed(x, x)), x))
		}
		return x
	}
	diagonal := newArray(rows, rows)
	for i := range rows {
		diagonal.Data[i*rows+i] = a
	}
	var product node
	gram := timesTransposed(x, x)
	for i := range iterations {
		factor := graph.Add(polynomial(gram), graph.ConstTensor(x.Graph(), diagonal.tensor()))
		gram = graph.MatMul(factor, graph.MatMul(gram, factor))
		if i > 0 {
			factor = graph.MatMul(factor, product)
		}
		product = factor
	}
	return graph.MatMul(product, x)
}

// schedule scales the learning rate: a ramp over the first steps, flat until
// the given share of the phase has passed, then a straight line towards zero.
func schedule(step, steps, ramp int, flat float64) float64 {
	rising := float64(step+1) / float64(ramp+1)
	falling := (1 - float64(step)/float64(steps)) / (1 - flat)
	return min(rising, 1, falling)
}
