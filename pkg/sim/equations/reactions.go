package equations

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/reactions"
)

const maxReactions = 10_000

func (s *system) network() reactions.Network {
	return reactions.Network{Graph: s.g, Time: s.t, States: s.xs(), Reactions: s.reactions}
}

// parseReactions reads the reactions, and adds them to the states' rates.
func (p *parser) parseReactions(specs []sim.Reaction) {
	switch {
	case len(specs) == 0:
		return
	case p.form == formula || p.form == mapping:
		p.faults.Add("reactions", "needs states that have no next, such as {name: S, initial: 100}")
		return
	case len(specs) > maxReactions:
		p.faults.Add("reactions", "has %d entries, and the limit is %d", len(specs), maxReactions)
		return
	}
	var names []string
	for _, st := range p.states {
		names = append(names, st.name)
	}
	for i, spec := range specs {
		p.reactions = append(p.reactions, p.parseReaction(fault.Index("reactions", i), spec, names))
	}
	if p.form == jump {
		return
	}
	network := p.network()
	for i, rate := range network.Fire(p.rates(), network.Rates()) {
		p.states[i].rate = rate
	}
}

func (p *parser) parseReaction(field string, spec sim.Reaction, states []string) reactions.Reaction {
	r := reactions.Reaction{Rate: p.eventExpression(field+".rate", spec.Rate)}
	p.refuseInstants(field+".rate", r.Rate)
	field += ".reaction"
	equation, err := reactions.ParseEquation(spec.Reaction)
	p.faults.Nest(field, err)
	add := func(sign float64, terms []reactions.Term) {
		for _, term := range terms {
			if i := slices.Index(states, term.State); i >= 0 {
				r.Add(p.g, i, p.g.Scale(sign, p.eventExpression(field, term.Coefficient)))
			} else {
				p.faults.Add(field, "%.40q is not a state%s", term.State, fault.Suggest(term.State, states))
			}
		}
	}
	add(-1, equation.Reactants)
	add(1, equation.Products)
	return r
}
