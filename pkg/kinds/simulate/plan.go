package simulate

import (
	"context"
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/simulate"
)

// planner plans a job of this kind.
type planner struct {
	*kind.Planner
	spec *Spec
}

func plan(ctx context.Context, shared *kind.Planner, spec *Spec) kind.Runner {
	p := planner{shared, spec}
	spec.Replicates = p.Replicates(spec.Replicates)
	if spec.Points == nil && p.Space != nil && len(p.Space.Free()) == 0 && spec.Model != nil {
		spec.Points = &Points{Sobol: 1} // the only one there is
	}
	if spec.Points == nil {
		p.Faults.Add("points", "is required: a table, {sobol: N}, {lhs: N} or {job: ID}")
	}
	if !p.NeedModel() || spec.Points == nil {
		return nil
	}
	if spec.Replicates > 1 {
		p.RefuseLabels("the mean of replicates")
	}
	levels := p.readLevels()
	by, err := spec.Derivatives.Of(p.Space)
	p.OK("derivatives", err)
	count, makePoints := p.points(ctx)
	if count > kind.MaxRuns/spec.Replicates {
		p.Faults.Add("points", "%d points with %d replicates are more than the %d runs that a job can make", count, spec.Replicates, kind.MaxRuns)
		return nil
	}
	p.Runs = count * spec.Replicates
	if limit := spec.Budget.Runs; limit > 0 && limit < p.Runs {
		p.Faults.Add("budget.runs", "is %d, but %d points with %d replicates take %d runs", limit, count, spec.Replicates, p.Runs)
	}
	outputs := len(p.Traits.Outputs)
	problem := simulate.Problem{
		Replicates: spec.Replicates, Outputs: outputs, By: by,
		Levels: levels, Paired: spec.CommonSeeds && spec.Replicates > 1, Keep: spec.KeepRuns, External: p.Traits.External,
	}
	estimates := outputs * (1 + len(by)) * min(spec.Replicates, 2) // with their errors
	if p.Rows = count; spec.KeepRuns {
		p.Rows += p.Runs
	}
	p.Bytes = int64(count)*int64(p.Space.Len()+estimates+2)*kind.BytesPerCell + p.replicateBytes(&problem, count)

	return func(ctx context.Context, d *driver.Driver, model sim.Simulator) (*kind.Output, error) {
		making := ctx
		if d.External || ctx.Err() != nil {
			making = context.WithoutCancel(ctx) // a cancelled job needs its points to keep its runs
		}
		points, seeds, err := makePoints(making)
		if err != nil {
			return nil, err
		}
		problem := problem
		if problem.Points, problem.Seeds = points, seeds; spec.CommonSeeds {
			problem.Seeds = slices.Repeat(seeds[:1], len(seeds))
		}
		simulation := simulate.New(problem)
		stop, err := d.Experiment(ctx, simulation, model)
		if err != nil {
			return nil, err
		}
		if simulation.Complete() && stop != driver.Cancelled {
			stop = driver.Completed
		}
		return p.simulated(problem, simulation.Finish(), stop, d.Runs())
	}
}

// fewestForSpread is how many points it takes to have one in each twentieth.
const fewestForSpread = 20

func (p planner) simulated(problem simulate.Problem, e *simulate.Estimates, stop driver.Stop, calls int) (*kind.Output, error) {
	n := e.Len()
	if n == 0 {
		return nil, errors.New("the job stopped before its first run ended")
	}
	if err := e.Failures.AllFailed(n * problem.Replicates); err != nil {
		return nil, err
	}
	result := &Result{
		Stopped: stop, Notes: e.Notes,
		Points: n, Replicates: problem.Replicates, Runs: calls,
		FailedRuns: e.Failures.Total, Failures: e.Failures.Commonest(), Parameters: p.Space.Names(),
	}
	made := runs.Table{Points: problem.Points.Slice(0, n), Seeds: problem.Seeds[:n], Failures: e.Reasons}
	for o, column := range p.Traits.Outputs {
		output := runs.Output{Name: column.Name, Estimates: runs.Estimates(e.Means[o]), Choices: p.Model.Outputs[column.Output].Choices}
		for j, parameter := range problem.By {
			if output.Choices != nil {
				break
			}
			output.Derivatives = append(output.Derivatives, runs.Derivative{By: parameter, Estimates: runs.Estimates(e.Slopes[o*len(problem.By)+j])})
		}
		if single := column.Name == p.Model.Outputs[column.Output].Name; single && output.Choices == nil && len(result.Spreads) < report.MostListed {
			if known := report.WithoutNaN(output.Values); len(known) >= fewestForSpread {
				ranked := func(percent int) float64 { return choose.Ranked(known, len(known)*percent/100) }
				result.Spreads = append(result.Spreads, Spread{column.Name, ranked(5), ranked(50), ranked(95)})
			}
		}
		result.Outputs, made.Outputs = append(result.Outputs, column.Name), append(made.Outputs, output)
	}
	files := map[string][]byte{job.RunsFile: made.Sheet(p.Space).CSV()}
	p.addReplicates(files, result, problem, e)
	return &kind.Output{Result: result, Files: files}, nil
}
