// Package models turns the model of a spec into a simulator, whatever its form,
// and holds the bundled models.
package models

import (
	"context"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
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
	f := forms[slices.IndexFunc(forms, func(f form) bool { return f.describes(m) })]
	faults := append(CheckOutputs(m, s.Names()), f.strays(m)...)
	simulator, traits, err := f.compile(ctx, m, s, open)
	traits.Derivatives = f.derivatives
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
