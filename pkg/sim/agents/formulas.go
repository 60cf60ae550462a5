package agents

import (
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// formulas is a list of expressions, compiled.
type formulas struct {
	values *autodiff.Program
	// slopes compiles them with their partial derivatives on first use.
	slopes func() *slopes
}

// slopes is a program whose outputs are the values of formulas, then those of
// their partial derivatives that are not always zero.
type slopes struct {
	program *autodiff.Program
	// partials has a list for each formula, and outputs counts the outputs.
	partials [][]partial
	outputs  int
}

// partial places the derivative by one input among a program's outputs.
type partial struct{ input, output int }

// compileFormulas compiles the roots, whose inputs are all among those given.
func (c *compiler) compileFormulas(inputs, roots []autodiff.Node) *formulas {
	return &formulas{
		values: c.graph.Compile(inputs, roots),
		slopes: sync.OnceValue(func() *slopes {
			c.growing.Lock()
			defer c.growing.Unlock()
			return c.compileSlopes(inputs, roots)
		}),
	}
}

func (c *compiler) compileSlopes(inputs, roots []autodiff.Node) *slopes {
	s := &slopes{partials: make([][]partial, len(roots))}
	outputs := slices.Clone(roots)
	for i, root := range roots {
		for _, node := range c.graph.Inputs(root) {
			input := c.position[node]
			if input >= c.model.inputs.moving && input < c.model.inputs.share(0) {
				continue
			}
			if slope := c.graph.Derive(node, root)[0]; slope != autodiff.Zero {
				s.partials[i] = append(s.partials[i], partial{input, len(outputs)})
				outputs = append(outputs, slope)
			}
		}
	}
	s.program, s.outputs = c.graph.Compile(inputs, outputs), len(outputs)
	return s
}

// evaluator computes formulas for one goroutine.
type evaluator struct {
	*autodiff.Machine
	// partials is nil unless the evaluator was made with them.
	partials [][]partial
}

func (f *formulas) evaluator(withPartials bool) evaluator {
	if !withPartials {
		return evaluator{Machine: f.values.NewMachine()}
	}
	s := f.slopes()
	return evaluator{s.program.NewMachine(), s.partials}
}

// load sets the parameters in the first lanes.
func (e evaluator) load(parameters []float64, lanes int) {
	for i, value := range parameters {
		register := e.Input(i)[:lanes]
		for lane := range register {
			register[lane] = value
		}
	}
}

// differentiate sets dst to the derivative of one formula by each moving
// parameter. tangent gives that of any other input, or nil if it has none.
func (e evaluator) differentiate(dst []float64, formula, lane int, tangent func(input int) []float64) {
	clear(dst)
	for _, p := range e.partials[formula] {
		if slope := e.Output(p.output)[lane]; p.input < len(dst) {
			dst[p.input] += slope
		} else {
			addScaled(dst, slope, tangent(p.input))
		}
	}
}

// addScaled adds a·x to dst, by [product].
func addScaled(dst []float64, a float64, x []float64) {
	for j, value := range x {
		dst[j] += product(a, value)
	}
}

// product returns a·x, or 0 if x is, even where a is infinite.
func product(a, x float64) float64 {
	if x == 0 {
		return 0
	}
	return a * x
}
