package models

import (
	"reflect"
	"slices"

	"github.com/gamut-sim/gamut/pkg/sim"
)

// restsOn reports whether anything of a bundled model still bears on the outputs
// of m, which was merged from it. States and definitions are merged by name, so
// the bundled ones may be left over with nothing that reads them.
func restsOn(m, bundled *sim.Model) bool {
	if bundled.Agents != nil {
		return m.Agents != nil && slices.ContainsFunc(m.Agents.Transitions, among(bundled.Agents.Transitions))
	}
	var left []string
	own := []any{m.Events, m.Reactions}
	for _, state := range m.States {
		if among(bundled.States)(state) {
			left = append(left, state.Name)
		} else {
			state.Name = ""
			own = append(own, state)
		}
	}
	for name, value := range m.Define {
		if bundled.Define[name] == value {
			left = append(left, name)
		} else {
			own = append(own, value)
		}
	}
	for _, output := range m.Outputs {
		// A formula is the whole of a model that has no states.
		if len(bundled.States) == 0 && slices.ContainsFunc(bundled.Outputs, func(o sim.Output) bool { return o.Value == output.Value }) {
			return true
		}
		own = append(own, output.Value)
	}
	mentions := sim.Mentions(own...)
	return slices.ContainsFunc(left, func(name string) bool { return mentions[name] > 0 })
}

func among[T any](items []T) func(T) bool {
	return func(item T) bool {
		return slices.ContainsFunc(items, func(other T) bool { return reflect.DeepEqual(item, other) })
	}
}
