package sbml

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// lowerSpecEvents translates the spec's own events, which may set ids of the
// file. They come first, so that their faults keep their positions.
func (l *lowering) lowerSpecEvents() {
	for i, e := range l.spec.Events {
		for _, name := range slices.Sorted(maps.Keys(e.Set)) {
			if s := l.byName[name]; s != nil && s.assignment == nil {
				l.setBySpec[s] = true
			} else {
				l.specFaults.Add(fault.Index("events", i)+".set", "%.40q is not an id of the SBML file that can be set%s",
					name, fault.Suggest(name, l.speciesNames()))
			}
		}
	}
	for i, e := range l.spec.Events {
		field, values := fault.Index("events", i), map[*symbol]string{}
		for _, text := range []*string{&e.At, &e.Every, &e.Until, &e.When, &e.Delay, &e.Priority} {
			*text = l.translate(field, *text)
		}
		for _, name := range slices.Sorted(maps.Keys(e.Set)) {
			if s := l.byName[name]; l.setBySpec[s] {
				values[s] = "(" + l.translate(field+".set."+name, e.Set[name]) + ")"
			}
		}
		e.Set = l.newStates(values)
		l.lowered.Events = append(l.lowered.Events, e)
	}
}

func (l *lowering) lowerEvent(e *element) {
	values := map[*symbol]string{}
	for _, assignment := range e.list("listOfEventAssignments") {
		if formula := assignment.math(); formula != nil {
			value := l.formula(formula, frame{})
			if e.flag("useValuesFromTriggerTime", true) {
				value = "at_trigger(" + value + ")"
			}
			values[l.ids[assignment.get("variable")]] = value
		}
	}
	if len(values) == 0 || e.math("trigger") == nil {
		return
	}
	trigger := e.child("trigger")
	event := sim.Event{
		When: l.condition(trigger.math()), Set: l.newStates(values),
		Lapses: !trigger.flag("persistent", true), AtStart: !trigger.flag("initialValue", true),
	}
	if delay := e.math("delay"); delay != nil {
		event.Delay = l.formula(delay, frame{})
	}
	if priority := e.math("priority"); priority != nil {
		event.Priority = l.formula(priority, frame{})
	}
	l.origins[fault.Index("events", len(l.lowered.Events))] = e
	l.lowered.Events = append(l.lowered.Events, event)
}

// condition returns a trigger, in which any number but 0 is true. The time
// becomes equal to a number just when it becomes at least that.
func (l *lowering) condition(trigger *element) string {
	if sides := trigger.children; len(sides) == 3 && sides[0].name == "eq" {
		for i, side := range sides[1:] {
			if other := sides[2-i]; csymbol(side) == "time" && l.formula(other, frame{}) == l.formula(other, frame{when: start}) {
				return "t >= " + l.formula(other, frame{})
			}
		}
	}
	return l.formula(trigger, frame{}) + " && 1"
}

// newStates returns the states that give symbols new values. A concentration is
// set in the compartment's old size, and a change of size then keeps the amount.
func (l *lowering) newStates(values map[*symbol]string) map[string]string {
	states := map[string]string{}
	affected := slices.SortedFunc(maps.Keys(values), func(a, b *symbol) int { return cmp.Compare(a.id, b.id) })
	for _, s := range affected {
		affected = append(affected, s.contents...)
	}
	for _, s := range affected {
		value, isSet := values[s]
		if size, resized := values[s.compartment]; resized && s.rate != nil && !s.isAmount() {
			states[l.state(s)] = over(times(cmp.Or(value, l.value(s, now)), l.value(s.compartment, now)), size)
		} else if isSet {
			states[l.state(s)] = times(value, l.scale(s, now))
		}
	}
	return states
}
