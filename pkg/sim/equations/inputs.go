package equations

import (
	"context"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/table"
)

// readInputs returns the curve of each input. A faulty one stays at zero, so
// that the rest of the model can be checked.
func readInputs(ctx context.Context, m *sim.Model, open table.Opener) (curves []*autodiff.Curve, faults fault.List) {
	if len(m.Inputs) > sim.MaxInputs {
		faults.Add("inputs", "has %d entries, and the limit is %d", len(m.Inputs), sim.MaxInputs)
		return nil, faults
	}
	for i, input := range m.Inputs {
		curve, err := input.Read(ctx, open, m.End())
		if faults.Nest(fault.Index("inputs", i), err); err != nil {
			curve = &autodiff.Curve{Knots: []float64{0}, Values: []float64{0}}
		}
		curves = append(curves, curve)
	}
	return curves, faults
}

func (p *parser) declareInputs(inputs []sim.Input, curves []*autodiff.Curve) {
	if len(inputs) > 0 && p.form == formula {
		p.faults.Add("inputs", "does not belong in a formula, which has no time")
	}
	for i, curve := range curves {
		if name := inputs[i].Name; p.isNewName(fault.Index("inputs", i)+".name", name) {
			p.scope.Bind(name, p.g.Follow(curve, p.t))
		}
	}
}
