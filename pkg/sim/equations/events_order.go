package equations

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// parseOrder reads the fields that part an event's condition from its effect.
func (p *parser) parseOrder(field string, spec sim.Event, e *event) {
	e.priority, e.lapses, e.atStart = p.g.Const(math.Inf(-1)), spec.Lapses, spec.AtStart
	needsCondition := spec.Delay != "" || spec.Lapses || spec.AtStart
	switch {
	case !p.isContinuous() && (needsCondition || spec.Priority != ""):
		p.faults.Add(field, "has delay, priority, lapses or at_start, which %s cannot have", p.form)
	case e.timed && needsCondition:
		p.faults.Add(field, "has delay, lapses or at_start, which need when")
	}
	if spec.Delay != "" {
		e.delay = p.eventExpression(field+".delay", spec.Delay)
	}
	if delay, known := p.g.Value(e.delay); known && !(delay >= 0) {
		p.faults.Add(field+".delay", "must be 0 or more, not %v", delay)
	}
	if spec.Priority != "" {
		e.priority = p.eventExpression(field+".priority", spec.Priority)
	}
}

// allowCaptures gives at_trigger its meaning for the new values of an event, or
// takes that away if the event is nil.
func (p *parser) allowCaptures(e *event) {
	p.scope.Func("at_trigger", 1, func(c autodiff.Call) (node, error) {
		args, err := c.Values()
		switch {
		case err != nil:
			return zero, err
		case e == nil || p.g.DependsOn(args[0], slices.Concat(e.captures, p.onPath, p.sourcesOf(args[0]))...):
			return zero, c.Errorf("at_trigger belongs in the set of an event, around an expression of the states")
		case e.timed || !p.isContinuous() || !p.g.DependsOn(args[0], append(p.xs(), p.t)...):
			return args[0], nil
		}
		e.captures, e.captured = append(e.captures, p.g.Input("at trigger")), append(e.captured, args[0])
		return e.captures[len(e.captures)-1], nil
	})
}

// findContenders marks the events that may tie in priority with another, where
// it matters which goes first: one changes what the other sets or reads.
func (s *system) findContenders() {
	g := s.g
	ranked := slices.DeleteFunc(slices.Clone(s.events), func(e *event) bool { return e.priority == g.Const(math.Inf(-1)) })
	touched := make([][]node, len(ranked))
	for i, e := range ranked {
		roots := []node{e.priority}
		for x, value := range e.set {
			roots = append(roots, x, value)
		}
		if e.lapses {
			roots = append(roots, e.when)
		}
		touched[i] = g.Inputs(roots...)
	}
	for i, a := range ranked {
		for _, b := range ranked {
			differ := g.Op(a.priority) == autodiff.Const && g.Op(b.priority) == autodiff.Const && a.priority != b.priority
			if a != b && !differ && slices.ContainsFunc(touched[i], func(x node) bool { _, sets := b.set[x]; return sets }) {
				a.contends, b.contends = true, true
			}
		}
	}
}
