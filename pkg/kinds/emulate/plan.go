package emulate

import (
	"context"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/table"
)

// planner plans a job of this kind.
type planner struct {
	Planner
	spec *Spec
}

func plan(ctx context.Context, shared *kind.Planner, spec *Spec) kind.Runner {
	p := planner{Planner{shared, &spec.Process, &spec.Fitting}, spec}
	if len(spec.Constraints) > 0 {
		p.Faults.Add("constraints", "do not apply to an emulator, which learns from the runs wherever they are")
	}
	runs := p.readOwnRuns(ctx)
	if runs == nil {
		p.Options(nil)
		return nil
	}
	inputs, err := emulator.NewInputs(p.Space, spec.Scaling)
	if !p.OK("scaling", err) {
		return nil
	}
	spec.Scaling = inputs.Scaling.Method
	options := p.Options(inputs.Scaling)
	options.Exact = spec.Exact
	if spec.Derivatives.Any() && p.OK("kernel", options.Kernel.CheckDifferentiable()) && !runs.hasDerivatives() {
		p.Faults.Add("derivatives", "the data has none; their columns are named like %s", table.DerivativeColumn(spec.Outputs[0], spec.Inputs[0]))
	} else if runs.hasDerivatives() && !options.Kernel.Differentiable() {
		runs.Note("The derivatives were not used, as the %s kernel has none.", options.Kernel.Type)
	}
	p.CheckSize("data", inputs.Scaling, options, runs.Data, 0)
	p.CheckEnoughRuns(runs.Data, options.Kernel)
	p.CheckTransforms(runs.Data)
	lines := runs.lines()
	runs.Table = nil // its text is several times the size of its numbers

	return func(ctx context.Context, d *driver.Driver, _ sim.Simulator) (*kind.Output, error) {
		search := emulator.NewSearch(inputs, runs.Data, options)
		stop, err := d.Search(ctx, search)
		if err != nil {
			return nil, err
		}
		e, summaries, err := search.Result()
		if err != nil {
			return nil, err
		}
		if outputs := len(runs.Outputs) + len(runs.Series); len(summaries) < outputs {
			runs.Note("The job stopped when %d of its %d outputs had been fitted.", len(summaries), outputs)
		}
		result := &Result{
			Stopped: stop, Notes: runs.Notes,
			Runs: runs.Points.Rows, Inputs: AxisNames(inputs.Scaling), Scaling: inputs.Scaling, Outputs: summaries,
		}
		out := &kind.Output{Result: result, Files: map[string][]byte{}}
		return out, Store(ctx, out, e, summaries, lines)
	}
}

// AxisNames lists the inputs that a kernel reads.
func AxisNames(s *gp.Scaling) (names []string) {
	for _, a := range s.Axes {
		names = append(names, a.Name)
	}
	return names
}
