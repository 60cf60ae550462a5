package sensitivity

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/sensitivity"
	"github.com/gamut-sim/gamut/pkg/sim"
)

const (
	// The default budgets. A model in the spec gets runsPerParameter for each, up to mostDefault.
	externalRuns, runsPerParameter, mostDefault = 200, 1000, 100_000
	// mostOutputs bounds the surrogates that a job fits.
	mostOutputs = 100
)

// planner plans a job of this kind.
type planner struct {
	*kind.Planner
	// model has the model's outputs, and numbers those that are no labels.
	model, numbers []runs.OutputColumns
	conditions     []behaviour.Named
}

func plan(_ context.Context, shared *kind.Planner, spec *Spec) kind.Runner {
	p := planner{Planner: shared}
	if len(spec.Constraints) > 0 {
		p.Faults.Add("constraints", "make parameters depend on each other, and Sobol indices need independent ones; write the model in terms of such, or explore it for importances")
	}
	if !p.NeedModel() {
		return nil
	}
	dim := p.Space.Dim()
	if dim == 0 {
		p.Faults.Add("parameters", "there is nothing to vary: give at least one a range, a prior or choices")
	}
	if spec.Budget.Runs == 0 && p.Traits.External {
		spec.Budget.Runs = max(externalRuns, 25*dim)
	}
	spec.Budget.Runs = cmp.Or(spec.Budget.Runs, min(runsPerParameter*max(dim, 2), mostDefault))
	if spec.Budget.Runs < sensitivity.FewestRuns || spec.Budget.Runs > kind.MaxRuns/2 {
		p.Faults.Add("budget.runs", "must be from %d to %d", sensitivity.FewestRuns, kind.MaxRuns/2)
	}
	p.readOutputs(spec.Behaviours)
	problem := sensitivity.Problem{
		Space: p.Space, Columns: p.columns, Runs: spec.Budget.Runs, Seed: *spec.Seed,
		Stochastic: p.Traits.Stochastic, MayBeStochastic: p.Traits.External,
	}
	for _, o := range p.numbers {
		problem.Widths = append(problem.Widths, len(o.Columns))
	}
	problem.Widths = append(problem.Widths, slices.Repeat([]int{1}, len(p.conditions))...)
	if len(problem.Widths) > mostOutputs {
		p.Faults.Add("model.outputs", "with their labels and the behaviours, these are %d, and the limit is %d", len(problem.Widths), mostOutputs)
	}
	columns := int64(len(p.Traits.Outputs) + len(p.conditions))
	p.Runs = problem.Runs
	cells := int64(p.Runs)*(int64(p.Space.Len())+columns) + columns*int64(dim)*8
	p.Bytes = max(problem.Bytes()+8*cells, cells*kind.BytesPerCell) // the files are written after the fit

	return func(ctx context.Context, d *driver.Driver, model sim.Simulator) (*kind.Output, error) {
		study := sensitivity.New(problem)
		stop, err := d.Spend(ctx, study, model)
		if err != nil {
			return nil, err
		}
		return p.analyse(ctx, study, stop, d.Runs())
	}
}

// readOutputs settles what is analysed. A label has no variance, so each of its
// choices is a condition.
func (p *planner) readOutputs(behaviours []explore.NamedBehaviour) {
	p.model = p.OutputColumns()
	first := 0
	for _, o := range p.model {
		if o.Choices == nil {
			p.numbers = append(p.numbers, o)
		}
		for choice, label := range o.Choices {
			column, name := first, fmt.Sprintf("%s == %q", o.Name, label)
			p.conditions = append(p.conditions, behaviour.Named{Name: name, Where: name, Holds: func(_, outputs rows.Matrix) (holds []bool) {
				for _, y := range outputs.Column(column) {
					holds = append(holds, y == float64(choice))
				}
				return holds
			}})
		}
		first += len(o.Columns)
	}
	for i, b := range behaviours {
		if taken := func(o runs.OutputColumns) bool { return o.Name == b.Name }; slices.ContainsFunc(p.model, taken) {
			p.Faults.Add(fault.Index("behaviours", i)+".name", "%q is also the name of an output", b.Name)
		}
	}
	p.conditions = append(p.conditions, explore.DefineBehaviours(p.Planner, behaviours, p.model)...)
}

// columns returns the numbers among some runs' outputs, and then a 0 or 1 for each condition.
func (p *planner) columns(points, outputs rows.Matrix) (values rows.Matrix) {
	var holds [][]bool
	for _, c := range p.conditions {
		holds = append(holds, c.Holds(points, outputs))
	}
	var row []float64
	for run := range outputs.Rows {
		row = row[:0]
		for column, y := range outputs.Row(run) {
			if p.model[p.Traits.Outputs[column].Output].Choices == nil {
				row = append(row, y)
			}
		}
		for _, met := range holds {
			if row = append(row, 0); met[run] {
				row[len(row)-1] = 1
			}
		}
		values.Append(row)
	}
	return values
}
