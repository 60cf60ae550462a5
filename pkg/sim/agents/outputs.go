package agents

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// report says how a run's outputs follow from its path.
type report struct {
	columns []sim.Column
	// outputs has a formula for each column, of the final shares and the
	// summaries. subjects has those that the summaries follow along the path.
	outputs, subjects *formulas
	subjectCount      int
	summaries         []summary
	// everyStep is set if a subject reads t, and so changes when nobody moves.
	everyStep bool
	// thresholds lists, for each column, the moving parameters it jumps in.
	thresholds [][]int
}

// summary is one number that describes a subject's path.
type summary struct {
	kind    string
	subject int
	// when is the subject that gives the time, for at.
	when int
}

// series is a call of series, which stands for one value at each of its times.
type series []autodiff.Node

const maxSeries = 10_000

func (c *compiler) declareSummaries() {
	c.series = map[autodiff.Node]series{}
	for kind := range maps.Keys(summarisers) {
		c.scope.Func(kind, 1, func(call autodiff.Call) (autodiff.Node, error) {
			args, err := c.summaryArguments(call)
			if err != nil {
				return autodiff.Zero, err
			}
			return c.summarise(kind, args[0], autodiff.Zero), nil
		})
	}
	c.scope.Func("at", 2, c.resolveAt)
	c.scope.Func("series", 2, c.resolveSeries)
}

func (c *compiler) summaryArguments(call autodiff.Call) ([]autodiff.Node, error) {
	args, err := call.Values()
	for _, input := range c.graph.Inputs(args...) {
		if !c.isOfPopulation(input) {
			return nil, call.Errorf("a summary follows shares, t and parameters, and cannot read %s", c.graph.Name(input))
		}
	}
	return args, err
}

// isOfPopulation reports whether an input is a parameter, t or a share.
func (c *compiler) isOfPopulation(input autodiff.Node) bool {
	i := slices.Index(c.inputs[:c.model.inputs.neighbours(0)], input)
	return i >= 0 && i != c.model.inputs.degree()
}

func (c *compiler) resolveAt(call autodiff.Call) (autodiff.Node, error) {
	args, err := c.summaryArguments(call)
	if err != nil {
		return autodiff.Zero, err
	}
	t, isConstant := c.graph.Value(args[1])
	if isConstant && !(t >= 0 && t <= float64(c.model.steps)) || c.graph.DependsOn(args[1], c.inputs[c.model.inputs.time():]...) {
		return autodiff.Zero, call.Errorf("the time in at must be from 0 to %d, and may read parameters alone", c.model.steps)
	}
	return c.summarise("at", args[0], args[1]), nil
}

func (c *compiler) resolveSeries(call autodiff.Call) (autodiff.Node, error) {
	args, err := c.summaryArguments(call)
	if err != nil {
		return autodiff.Zero, err
	}
	n, isConstant := c.graph.Value(args[1])
	if !isConstant || n != math.Trunc(n) || n < 1 || n > maxSeries {
		return autodiff.Zero, call.Errorf("the length of a series must be a whole number from 1 to %d", maxSeries)
	}
	whole := c.graph.Input("series")
	for i := range int(n) {
		t := c.graph.Const(float64((i + 1) * c.model.steps / int(n)))
		c.series[whole] = append(c.series[whole], c.summarise("at", args[0], t))
	}
	return whole, nil
}

// summarise returns a new input that stands for a summary.
func (c *compiler) summarise(kind string, subject, when autodiff.Node) autodiff.Node {
	index := func(n autodiff.Node) int {
		if !slices.Contains(c.subjects, n) {
			c.subjects = append(c.subjects, n)
		}
		return slices.Index(c.subjects, n)
	}
	r := &c.model.report
	r.summaries = append(r.summaries, summary{kind, index(subject), index(when)})
	c.inputs = append(c.inputs, c.graph.Input(kind))
	return c.inputs[len(c.inputs)-1]
}

// parseOutputs returns a node for each column.
func (c *compiler) parseOutputs(outputs []sim.Output) (nodes []autodiff.Node, columns []sim.Column) {
	for o, output := range outputs {
		field := fault.Index("outputs", o) + ".value"
		n, err := c.scope.Parse(output.Value)
		c.faults.Nest(field, err)
		points := []autodiff.Node{n}
		names := []string{output.Name}
		for _, input := range c.graph.Inputs(n) {
			if s := c.series[input]; s != nil && points[0] != n {
				c.faults.Add(field, "holds more than one series; write series(a - b, n) to combine them")
			} else if s != nil {
				points, names = nil, nil
				for i, at := range s {
					points = append(points, c.graph.Substitute(map[autodiff.Node]autodiff.Node{input: at}, n)...)
					names = append(names, fmt.Sprintf("%s[%d]", output.Name, i))
				}
			} else if slices.Contains(c.inputs[:c.model.inputs.summary(0)], input) && !c.isOfPopulation(input) {
				c.faults.Add(field, "cannot read %s: an output describes the whole population", c.graph.Name(input))
			}
		}
		nodes = append(nodes, points...)
		for _, name := range names {
			columns = append(columns, sim.Column{Name: name, Output: o})
		}
	}
	return nodes, columns
}

func (c *compiler) compileReport(outputs []autodiff.Node, columns []sim.Column) {
	r, in := &c.model.report, c.model.inputs
	r.columns = columns
	r.outputs = c.compileFormulas(c.inputs, outputs)
	r.subjects, r.subjectCount = c.compileFormulas(c.inputs[:in.summary(0)], c.subjects), len(c.subjects)
	r.everyStep = slices.Contains(c.graph.Inputs(c.subjects...), c.inputs[in.time()])
	for _, output := range outputs {
		roots := []autodiff.Node{output}
		for _, input := range c.graph.Inputs(output) {
			if i := slices.Index(c.inputs[in.summary(0):], input); i >= 0 {
				s := r.summaries[i]
				subject := c.subjects[s.subject]
				if s.kind == "peak_time" {
					subject = c.graph.Apply(autodiff.Floor, subject)
				}
				roots = append(roots, subject, c.graph.Apply(autodiff.Floor, c.subjects[s.when]))
			}
		}
		r.thresholds = append(r.thresholds, c.findThresholds(roots...))
	}
}
