package agents

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// report says how a run's outputs follow from its path.
type report struct {
	columns []sim.Column
	// outputs has a formula for each column, of the final shares and the
	// summaries. subjects has those that the summaries follow along the path,
	// and times has, for each summary, the time that it reads, if it is an at.
	outputs, subjects, times *formulas
	subjectCount             int
	summaries                []summary
	// everyStep is set if a subject reads t, and so changes when nobody moves.
	everyStep bool
	// thresholds lists, for each column, the moving parameters it jumps in.
	thresholds [][]int
}

// summary is one number that describes a subject's path.
type summary struct {
	// kind is "at", or a key of summarisers.
	kind    string
	subject int
}

// series is a call of series, which stands for the subject at evenly spaced times.
type series struct {
	subject autodiff.Node
	points  int
}

// maxSummaries bounds the summaries of a model, each point of a series included.
const maxSummaries = 2 * sim.MaxColumns

func (c *compiler) declareSummaries() {
	c.series = map[autodiff.Node]series{}
	for kind := range summarisers {
		c.declareOfPath(kind, 1, func(_ autodiff.Call, args []autodiff.Node) (autodiff.Node, error) {
			return c.summarise(kind, args[0], autodiff.Zero), nil
		})
	}
	c.declareOfPath("at", 2, c.resolveAt)
	c.declareOfPath("series", 2, c.resolveSeries)
}

// declareOfPath adds a function of the whole path.
func (c *compiler) declareOfPath(name string, arity int, resolve func(autodiff.Call, []autodiff.Node) (autodiff.Node, error)) {
	c.scope.Func(name, arity, func(call autodiff.Call) (autodiff.Node, error) {
		args, err := call.Values()
		if err != nil {
			return autodiff.Zero, err
		}
		for _, input := range c.graph.Inputs(args...) {
			if !c.isOfPopulation(input) {
				return autodiff.Zero, call.Errorf("%s follows shares, t and parameters, and cannot read %s", name, c.graph.Name(input))
			}
		}
		if len(c.times) >= maxSummaries {
			return autodiff.Zero, call.Errorf("the model has more than %d summaries", maxSummaries)
		}
		return resolve(call, args)
	})
}

// isOfPopulation reports whether an input is a parameter, t or a share.
func (c *compiler) isOfPopulation(input autodiff.Node) bool {
	i, isInput := c.position[input]
	return isInput && i < c.model.inputs.neighbours(0) && (i < c.model.inputs.degree() || i >= c.model.inputs.share(0))
}

func (c *compiler) timeline() sim.Timeline {
	return sim.Timeline{Graph: c.graph, Duration: float64(c.model.steps), Steps: c.model.steps}
}

func (c *compiler) resolveAt(call autodiff.Call, args []autodiff.Node) (autodiff.Node, error) {
	in := c.model.inputs
	if err := c.timeline().CheckAt(call, args[1], c.inputs[in.time():in.summary(0)]...); err != nil {
		return autodiff.Zero, err
	}
	return c.summarise("at", args[0], args[1]), nil
}

func (c *compiler) resolveSeries(call autodiff.Call, args []autodiff.Node) (autodiff.Node, error) {
	points, err := c.timeline().SeriesLength(call, args[1])
	if err != nil {
		return autodiff.Zero, err
	}
	whole := c.graph.Input("series")
	c.series[whole] = series{args[0], points}
	return whole, nil
}

// summarise returns a new input that stands for a summary.
func (c *compiler) summarise(kind string, subject, time autodiff.Node) autodiff.Node {
	if !slices.Contains(c.subjects, subject) {
		c.subjects = append(c.subjects, subject)
	}
	c.times = append(c.times, time)
	c.model.report.summaries = append(c.model.report.summaries, summary{kind, slices.Index(c.subjects, subject)})
	return c.addInput(c.graph.Input(kind))
}

// parseOutputs returns a node for each column.
func (c *compiler) parseOutputs(outputs []sim.Output) (nodes []autodiff.Node) {
	r := &c.model.report
	for o, output := range outputs {
		field := fault.Index("outputs", o) + ".value"
		n, err := output.Parse(c.scope)
		c.faults.Nest(field, err)
		wholes, points := c.checkOutput(field, n)
		r.columns = append(r.columns, sim.Columns(output.Name, o, points)...)
		if len(r.columns) > sim.MaxColumns || len(c.times)+points*len(wholes) > maxSummaries {
			c.faults.Add("outputs", "put out more than %d numbers, or read more than %d from the path", sim.MaxColumns, maxSummaries)
			return nil
		}
		for k := range max(points, 1) {
			replacements := map[autodiff.Node]autodiff.Node{}
			for _, whole := range wholes {
				replacements[whole] = c.summarise("at", c.series[whole].subject, c.timeline().SeriesTime(k, points))
			}
			if nodes = append(nodes, c.graph.Substitute(replacements, n)...); c.graph.Len() > maxNodes {
				c.faults.Add(field, "is too large to compute")
				return nil
			}
		}
	}
	return nodes
}

// checkOutput returns the series in an output, and their length.
func (c *compiler) checkOutput(field string, output autodiff.Node) (wholes []autodiff.Node, points int) {
	for _, input := range c.graph.Inputs(output) {
		s, isSeries := c.series[input]
		switch {
		case isSeries && points > 0 && s.points != points:
			c.faults.Add(field, "mixes series of %d and %d points", points, s.points)
		case isSeries:
			wholes, points = append(wholes, input), s.points
		case c.position[input] < c.model.inputs.summary(0) && !c.isOfPopulation(input):
			c.faults.Add(field, "cannot read %s: an output describes the whole population", c.graph.Name(input))
		}
	}
	return wholes, points
}

func (c *compiler) compileReport(outputs []autodiff.Node) {
	r, in := &c.model.report, c.model.inputs
	r.outputs, r.times = c.compileFormulas(c.inputs, outputs), c.compileFormulas(c.inputs[:in.parameters], c.times)
	r.subjects, r.subjectCount = c.compileFormulas(c.inputs[:in.summary(0)], c.subjects), len(c.subjects)
	r.everyStep = slices.Contains(c.graph.Inputs(c.subjects...), c.inputs[in.time()])
	for _, output := range outputs {
		// Times are whole steps, so they jump in all that they read.
		roots := []autodiff.Node{output}
		for _, input := range c.graph.Inputs(output) {
			if i := c.position[input] - in.summary(0); i >= 0 {
				subject := c.subjects[r.summaries[i].subject]
				if r.summaries[i].kind == "peak_time" {
					subject = c.graph.Apply(autodiff.Floor, subject)
				}
				roots = append(roots, subject, c.graph.Apply(autodiff.Floor, c.times[i]))
			}
		}
		r.thresholds = append(r.thresholds, c.findThresholds(roots...))
	}
}
