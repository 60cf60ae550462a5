package models

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/agents"
	"github.com/gamut-sim/gamut/pkg/sim/equations"
	"github.com/gamut-sim/gamut/pkg/sim/sbml"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// A form is one way to write a model.
type form struct {
	name string
	// describes reports whether a model is of this form and of none before it.
	describes func(*sim.Model) bool
	// fields lists those that it takes. Nil leaves that check to compile.
	fields      []string
	derivatives []sim.Derivatives
	compile     func(context.Context, *sim.Model, *space.Space, table.Opener) (sim.Simulator, sim.Traits, error)
}

// forms is the one list of model forms.
var forms = []form{{
	name: "an external model", describes: func(m *sim.Model) bool { return m.External },
	fields: []string{"external", "outputs"}, derivatives: []sim.Derivatives{sim.Exact},
	compile: compileExternal,
}, {
	name: "an agent model", describes: func(m *sim.Model) bool { return m.Agents != nil },
	fields: []string{"builtin", "agents", "steps", "define", "outputs"}, derivatives: []sim.Derivatives{sim.Exact, sim.Gumbel, sim.StraightThrough},
	compile: agents.Compile,
}, {
	name: "an SBML model", describes: func(m *sim.Model) bool { return m.SBML != nil },
	fields:      []string{"sbml", "stochastic", "duration", "tolerance", "max_steps", "define", "inputs", "events", "outputs"},
	derivatives: []sim.Derivatives{sim.Exact}, compile: sbml.Compile,
}, {
	name: "equations", describes: func(*sim.Model) bool { return true },
	derivatives: []sim.Derivatives{sim.Exact},
	compile:     equations.Open,
}}

// strays finds the fields of m that the form has no use for.
func (f form) strays(m *sim.Model) (faults fault.List) {
	fields := strict.Fields(reflect.TypeFor[sim.Model]())
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if f.fields != nil && !slices.Contains(f.fields, name) && !reflect.ValueOf(*m).FieldByIndex(fields[name].Index).IsZero() {
			faults.Add(name, "does not belong in %s", f.name)
		}
	}
	return faults
}

// compileExternal gives no simulator: the host supplies one.
func compileExternal(_ context.Context, m *sim.Model, _ *space.Space, _ table.Opener) (sim.Simulator, sim.Traits, error) {
	traits := sim.Traits{External: true}
	for i, output := range m.Outputs {
		if output.Length < 0 || output.Length > sim.MaxColumns-len(traits.Outputs) {
			return nil, traits, fault.New(fault.Index("outputs", i)+".length", "must be above 0, and all outputs together at most %d numbers", sim.MaxColumns)
		}
		traits.Outputs = append(traits.Outputs, sim.Columns(output.Name, i, output.Length)...)
	}
	return nil, traits, nil
}
