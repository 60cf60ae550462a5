package probability

import (
	"cmp"
	"context"
	"strings"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/rare"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// The default budgets. A model in the spec gets runsPerParameter for each, within two bounds.
const externalRuns, runsPerParameter, leastDefault, mostDefault = 200, 300, 20_000, 100_000

// planner plans a job of this kind.
type planner struct {
	*kind.Planner
	where string
}

func plan(_ context.Context, shared *kind.Planner, spec *Spec) kind.Runner {
	p := planner{shared, spec.Where}
	if strings.TrimSpace(spec.Where) == "" {
		p.Faults.Add("where", "is required: a condition such as y > 1")
		return nil
	} else if !p.NeedModel() {
		return nil
	}
	dim := p.Space.Dim()
	if dim == 0 {
		p.Faults.Add("parameters", "there is nothing to vary: give at least one a range, a prior or choices")
	}
	if spec.Budget.Runs == 0 && p.Traits.External {
		spec.Budget.Runs = max(externalRuns, 30*dim)
	}
	spec.Budget.Runs = cmp.Or(spec.Budget.Runs, min(max(runsPerParameter*dim, leastDefault), mostDefault))
	if spec.Budget.Runs < rare.FewestRuns || spec.Budget.Runs > kind.MaxRuns/2 {
		p.Faults.Add("budget.runs", "must be from %d to %d", rare.FewestRuns, kind.MaxRuns/2)
	}
	v := kind.NewVocabulary(p.Space, p.OutputColumns())
	condition, err := v.Condition(spec.Where)
	if !p.OK("where", err) {
		return nil
	}
	if !v.Graph.DependsOn(condition, v.Inputs()...) {
		p.Faults.Add("where", "reads no output or parameter")
	}
	problem := rare.Problem{
		Space: p.Space, Event: rare.NewEvent(v.Graph, v.Inputs(), condition), Runs: spec.Budget.Runs, Seed: *spec.Seed,
		Stochastic: p.Traits.Stochastic, MayBeStochastic: p.Traits.External,
	}
	p.Runs = problem.Runs
	p.Bytes = problem.Bytes(len(p.Traits.Outputs)) + int64(p.Runs+draws)*int64(p.Space.Len()+len(p.Traits.Outputs)+1)*kind.BytesPerCell

	return func(ctx context.Context, d *driver.Driver, model sim.Simulator) (*kind.Output, error) {
		study := rare.New(problem)
		stop, err := d.Spend(ctx, study, model)
		if err != nil {
			return nil, err
		}
		return p.estimate(context.WithoutCancel(ctx), study, stop, d.Runs())
	}
}
