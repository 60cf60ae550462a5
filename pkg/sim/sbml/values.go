package sbml

import (
	"cmp"
)

// moment says whether a formula is wanted at any time, or at time 0 alone.
type moment bool

const (
	now   moment = false
	start moment = true
)

// A species' state is the quantity that its id stands for, if it can be. It is
// the amount if the compartment changes size, and the number of molecules in a
// stochastic run.

// moves reports whether a symbol needs a state.
func (l *lowering) moves(s *symbol) bool {
	return s.rate != nil || s.setByEvent || l.setBySpec[s] || len(s.parts) > 0
}

func (l *lowering) varies(s *symbol) bool { return s.assignment != nil || l.moves(s) }

func (l *lowering) isCount(s *symbol) bool { return l.spec.Stochastic && len(s.parts) > 0 }

// keepsAmount reports whether the state of a concentration is its amount.
func (l *lowering) keepsAmount(s *symbol) bool {
	return s.isSpecies() && !s.isAmount() && cmp.Or(s.assignment, s.rate) == nil && (l.varies(s.compartment) || l.isCount(s))
}

// scale returns a symbol's state over its value.
func (l *lowering) scale(s *symbol, when moment) string {
	scale := "1"
	if l.keepsAmount(s) {
		scale = l.value(s.compartment, when)
	}
	if l.isCount(s) {
		scale = times(scale, l.molecules)
	}
	return scale
}

func times(a, b string) string {
	switch {
	case a == "1":
		return b
	case b == "1":
		return a
	}
	return "(" + a + "*" + b + ")"
}

func over(a, b string) string {
	if b == "1" {
		return a
	}
	return "(" + a + "/" + b + ")"
}

// state returns the name of a symbol's state.
func (l *lowering) state(s *symbol) string {
	if l.keepsAmount(s) || l.isCount(s) && l.molecules != "1" {
		return l.helper(s, "amount")
	}
	return l.names[s]
}

// value returns what a symbol's id stands for.
func (l *lowering) value(s *symbol, when moment) string {
	if when == start {
		return l.once(s, "initial", func() string { return l.initialValue(s) })
	}
	return l.once(s, "value", func() string {
		switch {
		case s.assignment != nil:
			return l.formula(s.assignment, frame{locals: s.locals})
		case l.moves(s):
			return over(l.state(s), l.scale(s, now))
		case l.keepsAmount(s):
			return over(l.initialState(s), l.scale(s, now))
		}
		return l.value(s, start)
	})
}

func (l *lowering) initialState(s *symbol) string { return times(l.value(s, start), l.scale(s, start)) }

func (l *lowering) initialValue(s *symbol) string {
	if parameter, given := l.given[s]; given {
		return parameter
	} else if l.followsInput[s] {
		return l.fail(s.element, "%s follows a table, so no initial value can read it", s.id)
	}
	if formula := cmp.Or(s.assignment, s.initial); formula != nil {
		return l.formula(formula, frame{when: start, locals: s.locals})
	}
	switch amount, concentration := s.get("initialAmount"), s.get("initialConcentration"); {
	case s.name == "reaction": // whose kinetic law is empty
		return "0"
	case s.name == "compartment", s.name == "speciesReference":
		return l.number(s.element, cmp.Or(s.get("size"), s.get("stoichiometry"), "1"))
	case amount != "" && s.isSpecies() && !s.isAmount():
		return over(l.number(s.element, amount), l.value(s.compartment, start))
	case concentration != "" && s.isSpecies() && s.isAmount():
		return times(l.number(s.element, concentration), l.value(s.compartment, start))
	case amount+concentration+s.get("value") != "":
		return l.number(s.element, cmp.Or(amount, concentration, s.get("value")))
	}
	return l.fail(s.element, "%s has no value; give it one as a parameter of the spec", l.public[s])
}

// measure returns the amount or the concentration of a species.
func (l *lowering) measure(s *symbol, wantAmount bool) string {
	switch {
	case wantAmount == s.isAmount():
		return l.value(s, now)
	case !wantAmount:
		return over(l.value(s, now), l.value(s.compartment, now))
	case l.isCount(s):
		return over(l.state(s), l.molecules)
	}
	return times(l.value(s, now), l.value(s.compartment, now))
}

// coefficient returns how far one unit of a reaction moves a species' state.
func (l *lowering) coefficient(p part, when moment) string {
	c := l.value(p.stoichiometry, when)
	if id := cmp.Or(p.species.get("conversionFactor"), l.model.get("conversionFactor")); l.ids[id] != nil {
		c = times(c, l.value(l.ids[id], when))
	} else if id != "" {
		return l.fail(p.species.element, "the conversion factor %.40q is not an id of the file", id)
	}
	if p.species.isAmount() || l.keepsAmount(p.species) {
		return c
	}
	return over(c, l.value(p.species.compartment, when))
}

// rateOf returns the derivative in time of a symbol's value.
func (l *lowering) rateOf(s *symbol, when moment) string {
	return l.once(s, map[moment]string{now: "rate", start: "initial_rate"}[when], func() string {
		switch {
		case s.assignment != nil:
			return l.fail(s.element, "rateOf cannot take %s, which a rule assigns", s.id)
		case l.followsInput[s]:
			return l.fail(s.element, "rateOf cannot take %s, which follows a table", s.id)
		case l.isCount(s):
			return l.fail(s.element, "rateOf cannot take %s, which moves in jumps in a stochastic run", s.id)
		case s.rate != nil:
			return l.formula(s.rate, frame{when: when})
		}
		terms := []string{"0"}
		for _, p := range s.parts {
			term := times(l.coefficient(p, when), l.value(p.reaction, when))
			if p.isReactant {
				term = "(-" + term + ")"
			}
			terms = append(terms, term)
		}
		if l.keepsAmount(s) {
			terms = append(terms, "(-"+times(l.value(s, when), l.rateOf(s.compartment, when))+")")
		}
		return over(l.fold(folds["plus"].template, terms), l.scale(s, when))
	})
}

// quantity is something about a symbol, such as its "value" or its "rate".
type quantity struct {
	of   *symbol
	what string
}

// once returns the text of a quantity. A long one is given a name.
func (l *lowering) once(s *symbol, what string, write func() string) string {
	key := quantity{s, what}
	if text, started := l.texts[key]; text != "" {
		return text
	} else if started {
		return l.fail(s.element, "%s is defined by itself", cmp.Or(s.id, "a stoichiometry"))
	}
	l.texts[key] = ""
	text := write()
	if len(text) > longestPiece/5 {
		text = l.define(l.helper(s, what), text)
	}
	l.texts[key] = text
	return text
}
