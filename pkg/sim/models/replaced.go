package models

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"unicode"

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
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(own) // it was read from a spec
	words := strings.FieldsFunc(text.String(), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(left, word) })
}

func among[T any](items []T) func(T) bool {
	return func(item T) bool {
		return slices.ContainsFunc(items, func(other T) bool { return reflect.DeepEqual(item, other) })
	}
}
