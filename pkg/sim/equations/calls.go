package equations

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/summary"
)

// gathered is one number that the steps gather about the path of an expression.
type gathered struct {
	kind   summary.Kind
	of     node
	window summary.Window
	// result is the input that holds it, for the path so far.
	result node
}

// reading is a call of at, which has a time, or of series, which has points.
type reading struct {
	of, time node
	points   int
}

// summarise returns the input that holds a summary.
func (s *system) summarise(kind summary.Kind, of node, window summary.Window) node {
	for _, known := range s.summaries {
		if known.kind == kind && known.of == of && known.window == window {
			return known.result
		}
	}
	s.summaries = append(s.summaries, gathered{kind, of, window, s.g.Input("summary")})
	return s.summaries[len(s.summaries)-1].result
}

// resolveSummaries returns an output's value with each summary read at the end
// of its window.
func (p *parser) resolveSummaries(field string, value node, ends []float64) node {
	window, err := p.timeline().Window(ends)
	p.faults.Nest(field, err)
	resolved := p.calls.Resolve(value, window, p.duration, func(kind summary.Kind, of node, over summary.Window) node {
		return p.read(reading{of: p.summarise(kind, of, over), time: p.g.Const(over.To)})
	})
	isSeries := func(n node) bool { return p.readings[n].points > 0 }
	if window != nil && len(p.faults) == 0 && resolved == value && !slices.ContainsFunc(p.g.Inputs(value), isSeries) {
		p.faults.Add(field, "has no effect, as the value has no summary or series; try mean(x), or at(x, %v)", window.To)
	}
	return resolved
}

// addSummary answers the call of a summary.
func (p *parser) addSummary(c autodiff.Call, name string, of node) (node, error) {
	switch {
	case !summary.TakesCondition(name):
	case !p.g.IsCondition(of):
		return zero, c.Errorf("%s takes a condition, such as x > 30", name)
	case p.holdsForInstants(of):
		return zero, c.Errorf("%s uses == on a value that changes continuously; use >= or <=", name)
	}
	p.onPath = append(p.onPath, p.calls.Add(name, of))
	return p.onPath[len(p.onPath)-1], nil
}

func (p *parser) addSummaries() {
	for _, name := range summary.Names {
		p.pathFunc(name, 1, func(c autodiff.Call, args []node) (node, error) { return p.addSummary(c, name, args[0]) })
	}
	p.pathFunc("at", 2, p.at)
	p.pathFunc("series", 2, p.series)
}

// pathFunc adds a function of the whole path.
func (p *parser) pathFunc(name string, arity int, build func(autodiff.Call, []node) (node, error)) {
	p.scope.Func(name, arity, func(c autodiff.Call) (node, error) {
		if p.form == formula {
			return zero, c.Errorf("%s summarises a path, and a model without states has none", name)
		}
		args, err := c.Values()
		if err != nil {
			return zero, err
		}
		for _, arg := range args {
			if p.g.DependsOn(arg, p.onPath...) {
				return zero, c.Errorf("%s cannot take another summary of the path", name)
			}
			if p.g.DependsOn(arg, p.motions...) {
				return zero, c.Errorf("%s cannot take one of noises; give a state that noise and a rate of 0", name)
			}
		}
		return build(c, args)
	})
}

func (p *parser) read(r reading) node {
	n := p.g.Input("reading")
	p.readings[n], p.onPath = r, append(p.onPath, n)
	return n
}

// timeline leaves out the length of the run if that may be at fault itself.
func (p *parser) timeline() sim.Timeline {
	line := sim.Timeline{Graph: p.g}
	if p.validSettings {
		if line.Duration = p.duration; !p.isContinuous() {
			line.Steps = p.steps
		}
	}
	return line
}

func (p *parser) at(c autodiff.Call, args []node) (node, error) {
	if err := p.timeline().CheckAt(c, args[1], slices.Concat(p.xs(), []node{p.t}, p.sourcesOf(args[1]))...); err != nil {
		return zero, err
	}
	return p.read(reading{of: args[0], time: args[1]}), nil
}

func (p *parser) series(c autodiff.Call, args []node) (node, error) {
	points, err := p.timeline().SeriesLength(c, args[1])
	if err != nil {
		return zero, err
	}
	return p.read(reading{of: args[0], points: points}), nil
}
