package equations

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/reactions"
	"github.com/gamut-sim/gamut/pkg/sim/summary"
	"github.com/gamut-sim/gamut/pkg/space"
)

type node = autodiff.Node

const (
	zero = autodiff.Zero
	one  = autodiff.One
)

// system is a parsed model.
type system struct {
	settings
	g          *autodiff.Graph
	space      *space.Space
	parameters []node
	t          node
	states     []state
	reactions  []reactions.Reaction
	events     []*event
	summaries  []gathered

	// Each draw rests on a source: an input that is filled with random numbers,
	// either once a run or once a step.
	sources         map[node]distribution
	perRun, perStep []node

	// outputs read the path only through probes.
	probes      []probe
	outputs     []node
	columns     []sim.Column
	outputNames []string

	// ordering analyses the Jacobian of an ODE.
	ordering func() ordering
}

type state struct {
	name                string
	x                   node
	initial, rate, next node
	noise               []loading
	// slope is an input that holds an ODE's rate at the current time.
	slope node
}

// each returns one node of every item.
func each[T any](items []T, of func(T) node) []node {
	nodes := make([]node, len(items))
	for i, item := range items {
		nodes[i] = of(item)
	}
	return nodes
}

func (s *system) xs() []node       { return each(s.states, func(st state) node { return st.x }) }
func (s *system) initials() []node { return each(s.states, func(st state) node { return st.initial }) }
func (s *system) rates() []node    { return each(s.states, func(st state) node { return st.rate }) }

// pairs returns the substitution of each node of from by that of to.
func pairs(from, to []node) map[node]node {
	substitution := make(map[node]node, len(from))
	for i, n := range from {
		substitution[n] = to[i]
	}
	return substitution
}

// parser builds a system, and gathers its faults.
type parser struct {
	*system
	scope         *autodiff.Scope
	faults        fault.List
	validSettings bool
	accepted      bool
	// readings holds the calls of at and series, by the input that stands for each.
	readings map[node]reading
	// onPath holds the inputs that stand for summaries and readings.
	onPath []node
	calls  *summary.Calls
	// motions holds the noises that states may share.
	motions []node
	// flowing holds the time, and the states that change between events.
	flowing []node
}

func parse(m *sim.Model, parameters *space.Space, inputs []*autodiff.Curve) (*system, error) {
	g := autodiff.NewGraph()
	p := &parser{
		system:   &system{g: g, space: parameters, sources: map[node]distribution{}},
		scope:    autodiff.NewScope(g),
		readings: map[node]reading{},
		calls:    summary.NewCalls(g),
		accepted: m.Accepted,
	}
	if p.settings = readSettings(m, &p.faults); len(m.States) > maxStates {
		return nil, p.faults
	}
	p.validSettings = len(p.faults) == 0
	p.declare(m.States)
	p.declareInputs(m.Inputs, inputs)
	p.declareNoises(m.Noises)
	p.addDraws()
	p.addSummaries()
	p.faults.Nest("define", p.scope.Define(m.Define))
	for i, spec := range m.States {
		if len(m.Reactions) > 0 && p.form != mapping {
			spec.Rate = cmp.Or(spec.Rate, "0")
		}
		p.parseState(fault.Index("states", i), spec, &p.states[i])
	}
	p.parseReactions(m.Reactions)
	if p.parseEvents(m.Events); p.form == jump {
		p.checkJumps(m.States)
	}
	values := make([]node, len(m.Outputs))
	for i, output := range m.Outputs {
		values[i] = p.resolveSummaries(fault.Index("outputs", i)+".window", p.output(valueField(i), output), output.Window)
		p.refuseMotions(valueField(i), values[i])
		p.outputNames = append(p.outputNames, output.Name)
	}
	if g.Len() > maxNodes {
		p.faults.Add("", "has %d operations, and the limit is %d", g.Len(), maxNodes)
	}
	if len(p.faults) == 0 {
		p.sortDraws(values)
		p.resolveInitials()
		p.observeOutputs(m.Outputs, values)
	}
	return p.system, p.faults.Err()
}

func valueField(output int) string { return fault.Index("outputs", output) + ".value" }

// declare names the parameters, time and the states.
func (p *parser) declare(states []sim.State) {
	names := p.space.Names()
	p.parameters = p.space.Declare(p.scope)
	if p.t = p.g.Input("t"); p.form != formula {
		if i := slices.Index(names, "t"); i >= 0 {
			p.faults.Add("", "t is the time in %s, so parameters[%d] needs another name", p.form, i)
		}
		p.scope.Bind("t", p.t)
	}
	for i, spec := range states {
		field := fault.Index("states", i) + ".name"
		twin := slices.IndexFunc(p.states, func(st state) bool { return st.name == spec.Name })
		switch parameter := slices.Index(names, spec.Name); {
		case !autodiff.IsName(spec.Name):
			p.faults.Add(field, "%q is not a name: use letters, digits and _, with no digit first", spec.Name)
		case spec.Name == "t":
			p.faults.Add(field, "t is the time; choose another name")
		case parameter >= 0:
			p.faults.Add(field, "%q is also the name of parameters[%d]", spec.Name, parameter)
		case twin >= 0:
			p.faults.Add(field, "%q is also the name of states[%d]", spec.Name, twin)
		}
		p.states = append(p.states, state{name: spec.Name, x: p.scope.Declare(spec.Name), slope: p.g.Input("slope")})
		if p.form != jump && (strings.TrimSpace(spec.Rate) != "0" || spec.Noise != "") {
			p.flowing = append(p.flowing, p.states[i].x)
		}
	}
	p.flowing = append(p.flowing, p.t)
}

// isNewName checks a name that is about to be bound.
func (p *parser) isNewName(field, name string) bool {
	if _, taken := p.scope.Lookup(name); taken {
		p.faults.Add(field, "the name %s is already in use", name)
	} else if !autodiff.IsName(name) {
		p.faults.Add(field, "%q is not a name: use letters, digits and _, with no digit first", name)
	} else {
		return true
	}
	return false
}

func (p *parser) expression(field, text string) node {
	if strings.TrimSpace(text) == "" {
		p.faults.Add(field, "is required")
		return zero
	}
	n, err := p.scope.Parse(text)
	p.faults.Nest(field, err)
	return n
}

// output parses an output's value, which may be a label.
func (p *parser) output(field string, o sim.Output) node {
	if strings.TrimSpace(o.Value) == "" {
		return p.expression(field, o.Value)
	}
	n, err := o.Parse(p.scope)
	p.faults.Nest(field, err)
	return n
}

// equation parses an expression that moves the states.
func (p *parser) equation(field, text string) node {
	n := p.expression(field, text)
	if p.g.DependsOn(n, p.onPath...) {
		p.faults.Add(field, "uses a summary of the path, which only outputs can")
	}
	if !strings.HasSuffix(field, "].noise") {
		p.refuseMotions(field, n)
	}
	return n
}

func (p *parser) parseState(field string, spec sim.State, st *state) {
	equation := func(name, text string) node {
		n := p.equation(field+"."+name, text)
		if name != "rate" && name != "noise" {
			return n
		}
		if p.refuseInstants(field+"."+name, n); len(p.sourcesOf(n)) > 0 {
			p.faults.Add(field+"."+name, "cannot draw: give the state a noise for random forcing, "+
				"or draw a coefficient once as the initial value of a state whose rate is 0")
		}
		return n
	}
	st.initial = equation("initial", spec.Initial)
	switch {
	case p.form != mapping:
		if st.rate = equation("rate", spec.Rate); spec.Noise != "" {
			st.noise = p.loadings(field+".noise", equation("noise", spec.Noise))
		}
	case spec.Rate != "" || spec.Noise != "":
		p.faults.Add(field, "has a rate or a noise, but the model is a map, in which every state has only a next")
	default:
		st.next = equation("next", spec.Next)
	}
}

// resolveInitials writes the initial values in terms of parameters and draws
// alone. Each round doubles the length of the chains that are resolved.
func (p *parser) resolveInitials() {
	initials := p.g.Substitute(map[node]node{p.t: zero}, p.initials()...)
	for chain := 1; chain < len(p.states) && p.g.Len() < 2*maxNodes; chain *= 2 {
		initials = p.g.Substitute(pairs(p.xs(), initials), initials...)
	}
	circular := p.g.Dependants(p.xs(), initials...)
	for i, initial := range initials {
		if p.states[i].initial = initial; circular[initial] {
			p.faults.Add(fault.Index("states", i)+".initial", "rests on initial values that are defined by each other")
		}
	}
}
