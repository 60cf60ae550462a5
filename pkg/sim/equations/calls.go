package equations

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// summary is one number that the steps gather about the path of an expression.
type summary struct {
	kind summaryKind
	of   node
	// result is the input that holds it, for the path so far.
	result node
}

type summaryKind int

const (
	peak summaryKind = iota
	peakTime
	mean
	variance
	total // over the steps of a map or an SDE
)

// reading is a call of at, which has a time, or of series, which has points.
type reading struct {
	of, time node
	points   int
}

// summarise returns the input that holds a summary.
func (s *system) summarise(kind summaryKind, of node) node {
	for _, known := range s.summaries {
		if known.kind == kind && known.of == of {
			return known.result
		}
	}
	s.summaries = append(s.summaries, summary{kind, of, s.g.Input("summary")})
	return s.summaries[len(s.summaries)-1].result
}

func (p *parser) addSummaries() {
	g := p.g
	gather := func(kind summaryKind, of node) node {
		result := p.summarise(kind, of)
		p.onPath = append(p.onPath, result)
		return result
	}
	for name, build := range map[string]func(x node) node{
		"peak":      func(x node) node { return gather(peak, x) },
		"peak_time": func(x node) node { return gather(peakTime, x) },
		"trough":    func(x node) node { return g.Sub(zero, gather(peak, g.Neg(x))) },
		"mean":      func(x node) node { return gather(mean, x) },
		"sd":        func(x node) node { return g.Apply(autodiff.Sqrt, g.Max(gather(variance, x), zero)) },
	} {
		p.pathFunc(name, 1, func(_ autodiff.Call, args []node) (node, error) { return build(args[0]), nil })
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
		if line.Duration = p.duration; p.form != ode {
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
