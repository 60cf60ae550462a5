// Package models turns the model of a spec into a simulator, whatever its form,
// and holds the bundled models.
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
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Compile checks a model that [Expand] has filled in, and returns its
// simulator, which is nil for an external model. The paths of its faults are
// relative to the model.
func Compile(ctx context.Context, m *sim.Model, s *space.Space, open table.Opener) (sim.Simulator, sim.Traits, error) {
	if len(m.Outputs) > sim.MaxColumns {
		return nil, sim.Traits{}, fault.New("outputs", "has %d entries, and the limit is %d", len(m.Outputs), sim.MaxColumns)
	}
	var (
		simulator sim.Simulator
		traits    sim.Traits
		err       error
	)
	faults := checkOutputs(m, s.Names())
	switch {
	case m.External:
		faults = append(faults, strays(m, "an external model", "external", "outputs")...)
		traits, err = externalTraits(m)
	case m.Agents != nil:
		faults = append(faults, strays(m, "an agent model", "builtin", "agents", "steps", "define", "outputs")...)
		simulator, traits, err = agents.Compile(ctx, m, s, open)
	default:
		simulator, traits, err = equations.Compile(m, s)
	}
	faults = append(faults, checkColumns(m, traits.Outputs, s.Names())...)
	known := len(faults)
	faults.Nest("", err)
	// A form may repeat a fault that was found above.
	faults = append(faults[:known], slices.DeleteFunc(faults[known:], func(f fault.Fault) bool {
		return slices.ContainsFunc(faults[:known], func(earlier fault.Fault) bool { return earlier.Field == f.Field })
	})...)
	if len(faults) > 0 {
		return nil, sim.Traits{}, faults
	}
	return simulator, traits, nil
}

// strays finds the fields of m that its form has no use for.
func strays(m *sim.Model, form string, allowed ...string) (faults fault.List) {
	fields := strict.Fields(reflect.TypeFor[sim.Model]())
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(allowed, name) && !reflect.ValueOf(*m).FieldByIndex(fields[name].Index).IsZero() {
			faults.Add(name, "does not belong in %s", form)
		}
	}
	return faults
}

func externalTraits(m *sim.Model) (sim.Traits, error) {
	traits := sim.Traits{External: true}
	for i, output := range m.Outputs {
		if output.Length < 0 || output.Length > sim.MaxColumns-len(traits.Outputs) {
			return traits, fault.New(fault.Index("outputs", i)+".length", "must be above 0, and all outputs together at most %d numbers", sim.MaxColumns)
		}
		traits.Outputs = append(traits.Outputs, sim.Columns(output.Name, i, output.Length)...)
	}
	return traits, nil
}
