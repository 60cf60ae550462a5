package equations

import (
	"math"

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

func (p *parser) at(c autodiff.Call, args []node) (node, error) {
	time, constant := p.g.Value(args[1])
	switch {
	case p.g.DependsOn(args[1], append(p.xs(), p.t)...) || len(p.sourcesOf(args[1])) > 0:
		return zero, c.Errorf("the time of at may use only numbers and parameters")
	case constant && !(0 <= time && time <= p.duration) && len(p.faults) == 0:
		return zero, c.Errorf("the time %v is outside the run, which goes from 0 to %v", time, p.duration)
	}
	return p.read(reading{of: args[0], time: args[1]}), nil
}

func (p *parser) series(c autodiff.Call, args []node) (node, error) {
	points, _ := p.g.Value(args[1])
	switch {
	case points != math.Floor(points) || points < 1 || points > sim.MaxColumns:
		return zero, c.Errorf("the length of a series must be a whole number from 1 to %d", sim.MaxColumns)
	case p.form != ode && int(points) > p.steps && len(p.faults) == 0:
		return zero, c.Errorf("a series of %v points needs as many steps, and the model takes %d", points, p.steps)
	}
	return p.read(reading{of: args[0], points: int(points)}), nil
}
