package equations

import (
	"maps"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
)

const maxEvents = 1000

// event changes states in an instant.
type event struct {
	timed, repeats bool
	// A timed event happens at at, at + every, and so on, up to until.
	at, every, until node
	// when is the condition of any other.
	when node
	// set maps states to their new values.
	set map[node]node
	// Those read captures, which are inputs that hold the captured expressions as
	// they were when the condition became true.
	captures, captured []node
	delay, priority    node
	lapses, atStart    bool
	// contends is set if a tie in priority with another event would matter.
	contends bool
}

// due returns the time of a timed event that has happened count times, which is
// infinite if it is over.
func (e *event) due(g *autodiff.Graph, count node) node {
	never := g.Const(math.Inf(1))
	if !e.repeats {
		return g.If(count, never, e.at)
	}
	time := g.AddProduct(e.at, count, e.every)
	// Three times 0.1 is a little over 0.3.
	return g.If(g.LessEqual(time, g.AddProduct(e.until, g.Const(1e-9), e.every)), time, never)
}

// values returns all the states after the event.
func (e *event) values(xs []node) []node {
	return each(xs, func(x node) node {
		if value, changes := e.set[x]; changes {
			return value
		}
		return x
	})
}

// checkSchedule fails a run whose parameters give a timed event no proper times.
func (l *loop) checkSchedule(e *event) {
	g := l.g
	proper := g.LessEqual(zero, e.at)
	if e.repeats {
		proper = g.And(proper, g.And(g.Less(zero, e.every), g.Equal(e.until, e.until)))
	}
	l.report(g.Not(proper), badSchedule)
}

func (p *parser) parseEvents(specs []sim.Event) {
	switch {
	case len(specs) > 0 && p.form == formula:
		p.faults.Add("events", "does not belong in a formula, which has no states")
	case len(specs) > maxEvents:
		p.faults.Add("events", "has %d entries, and the limit is %d", len(specs), maxEvents)
	default:
		for i, spec := range specs {
			p.events = append(p.events, p.parseEvent(fault.Index("events", i), spec))
		}
		p.findContenders()
	}
}

func (p *parser) parseEvent(field string, spec sim.Event) *event {
	e := &event{timed: spec.At != "", repeats: spec.Every != "", set: map[node]node{}}
	switch {
	case spec.When != "" && spec.At+spec.Every+spec.Until != "":
		p.faults.Add(field, "has both when and a time; give one of them")
	case spec.When != "":
		e.when = p.parseCondition(field+".when", spec.When)
	case !e.timed:
		p.faults.Add(field, "needs at, the time at which it first happens, or when, a condition")
	default:
		p.parseSchedule(field, spec, e)
	}
	p.parseOrder(field, spec, e)
	p.allowCaptures(e)
	defer p.allowCaptures(nil)
	if len(spec.Set) == 0 {
		p.faults.Add(field+".set", "is required, as in {x: \"x + 1\"}")
	}
	var names []string
	for _, st := range p.states {
		names = append(names, st.name)
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Set)) {
		if i := slices.Index(names, name); i >= 0 {
			e.set[p.states[i].x] = p.eventExpression(field+".set."+name, spec.Set[name])
		} else {
			p.faults.Add(field+".set", "%.40q is not a state%s", name, fault.Suggest(name, names))
		}
	}
	return e
}

func (p *parser) eventExpression(field, text string) node {
	n := p.equation(field, text)
	if len(p.sourcesOf(n)) > 0 {
		p.faults.Add(field, "cannot draw; draw once, as the initial value of a state that stays the same")
	}
	return n
}

func (p *parser) parseCondition(field, text string) node {
	before := len(p.faults)
	n := p.eventExpression(field, text)
	switch {
	case len(p.faults) > before:
	case !p.g.IsCondition(n):
		p.faults.Add(field, "must be a condition, such as x > 30")
	case p.holdsForInstants(n):
		p.faults.Add(field, "uses == on a value that changes continuously; use >= or <=, or at for a time")
	}
	return n
}

func (p *parser) parseSchedule(field string, spec sim.Event, e *event) {
	time := func(name, text string) node {
		n := p.eventExpression(field+"."+name, text)
		if p.g.DependsOn(n, append(p.xs(), p.t)...) {
			p.faults.Add(field+"."+name, "may use only numbers and parameters")
		}
		return n
	}
	before := len(p.faults)
	e.at, e.until = time("at", spec.At), p.g.Const(math.Inf(1))
	if e.repeats {
		e.every = time("every", spec.Every)
	}
	if spec.Until != "" {
		e.until = time("until", spec.Until)
	}
	at, atKnown := p.g.Value(e.at)
	every, everyKnown := p.g.Value(e.every)
	until, untilKnown := p.g.Value(e.until)
	switch {
	case len(p.faults) > before:
	case spec.Until != "" && !e.repeats:
		p.faults.Add(field+".until", "ends a repetition, and so needs every")
	case atKnown && !(at >= 0):
		p.faults.Add(field+".at", "must be 0 or more, not %v", at)
	case e.repeats && everyKnown && !(every > 0):
		p.faults.Add(field+".every", "must be above 0, not %v", every)
	case atKnown && untilKnown && !(at <= until):
		p.faults.Add(field+".until", "is before at, so the event would never happen")
	}
}

// holdsForInstants reports whether a condition tests a continuous value by ==.
func (p *parser) holdsForInstants(condition node) bool {
	return p.form != mapping && len(p.instants(condition, p.flowing...)) > 0
}

// instants returns the equalities in an expression that hold for no length of
// time, as their sides change continuously with one of the variables.
func (p *parser) instants(expression node, variables ...node) []node {
	g, speeds := p.g, pairs(variables, each(variables, func(node) node { return p.g.Input("speed") }))
	return slices.DeleteFunc(g.Reach(expression), func(n node) bool {
		return g.Op(n) != autodiff.Equal || g.Tangents(speeds, g.Sub(g.Args(n)[0], g.Args(n)[1]))[0] == zero
	})
}

// refuseInstants refuses a rate like dose*(t == 0.5), which would add nothing.
// It allows t == 0 ? 1 : sin(t)/t, where the test only avoids a division by zero.
func (p *parser) refuseInstants(field string, rate node) {
	g := p.g
	instants := p.instants(rate, p.t)
	if len(instants) == 0 || p.accepted {
		return
	}
	singular := func(n node) bool {
		return g.Op(n) == autodiff.Div && g.DependsOn(g.Args(n)[1], p.t) || g.Op(n) == autodiff.Log && g.DependsOn(n, p.t)
	}
	guards := map[node]bool{}
	for _, n := range g.Reach(rate) {
		if g.Op(n) == autodiff.Select && slices.ContainsFunc(g.Reach(g.Args(n)[2]), singular) {
			guards[g.Args(n)[0]] = true
		}
	}
	if slices.ContainsFunc(instants, func(n node) bool { return !guards[n] }) {
		p.faults.Add(field, "compares the time by ==, which holds for an instant and so changes nothing; "+
			"to change a state at a time, use events, as in events: [{at: 0.5, set: {x: \"x + 1\"}}]")
	}
}
