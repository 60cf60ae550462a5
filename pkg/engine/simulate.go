package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/simulate"
	"github.com/gamut-sim/gamut/pkg/table"
)

// maxRuns keeps every run's seed distinct.
const maxRuns = 1 << 31

// bytesPerCell is the memory of one number of a result: itself, and its text
// in a buffer that grows.
const bytesPerCell = 56

func (p *planner) simulate(ctx context.Context) runner {
	spec := p.Spec
	p.readReplicates()
	if spec.Points == nil {
		p.faults.Add("points", "is required: a table, {sobol: N}, {lhs: N} or {job: ID}")
	}
	if !p.needModel() || spec.Points == nil {
		return nil
	}
	by, err := spec.Derivatives.Of(p.Space)
	p.ok("derivatives", err)
	count, makePoints := p.points(ctx)
	if count > maxRuns/spec.Replicates {
		p.faults.Add("points", "%d points with %d replicates are more than the %d runs that a job can make", count, spec.Replicates, maxRuns)
		return nil
	}
	p.Runs = count * spec.Replicates
	if limit := spec.Budget.Runs; limit > 0 && limit < p.Runs {
		p.faults.Add("budget.runs", "is %d, but %d points with %d replicates take %d runs", limit, count, spec.Replicates, p.Runs)
	}
	outputs := len(p.Traits.Outputs)
	p.Bytes = int64(count) * int64(p.Space.Len()+2*outputs*(1+len(by))) * bytesPerCell

	return func(ctx context.Context, d *driver.Driver, model sim.Simulator) (*Output, error) {
		making := ctx
		if d.External || ctx.Err() != nil {
			making = context.WithoutCancel(ctx) // a cancelled job needs its points to keep its runs
		}
		points, seeds, err := makePoints(making)
		if err != nil {
			return nil, err
		}
		problem := simulate.Problem{Points: points, Seeds: seeds, Replicates: spec.Replicates, Outputs: outputs, By: by}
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

func (p *planner) readReplicates() {
	if p.Spec.Replicates < 0 {
		p.faults.Add("replicates", "must be positive")
	}
	p.Spec.Replicates = max(p.Spec.Replicates, 1)
}

func (p *Plan) simulated(problem simulate.Problem, e *simulate.Estimates, stop driver.Stop, runs int) (*Output, error) {
	n := e.Len()
	if n == 0 {
		return nil, errors.New("the job stopped before its first run ended")
	}
	if e.Failures.Total == n*problem.Replicates {
		return nil, fmt.Errorf("every run failed: %s", e.Failures.Commonest()[0].Reason)
	}
	names := p.Space.Names()
	result := &job.SimulateResult{
		Outcome: job.Outcome{Stopped: stop, Notes: e.Notes},
		Points:  n, Replicates: problem.Replicates, Runs: runs,
		FailedRuns: e.Failures.Total, Failures: e.Failures.Commonest(), Parameters: names,
	}
	sheet := p.Space.Sheet(problem.Points.Slice(0, n))
	add := func(name string, c simulate.Column) {
		sheet = append(sheet, table.Column{Name: name, Numbers: c.Values})
		if c.Errors != nil {
			sheet = append(sheet, table.Column{Name: name + table.ErrorSuffix, Numbers: c.Errors})
		}
	}
	for o, output := range p.Traits.Outputs {
		result.Outputs = append(result.Outputs, output.Name)
		add(output.Name, e.Means[o])
	}
	for o, output := range p.Traits.Outputs {
		for j, parameter := range problem.By {
			add(table.DerivativeColumn(output.Name, names[parameter]), e.Slopes[o*len(problem.By)+j])
		}
	}
	sheet = withSeeds(sheet, problem.Seeds[:n], e.Reasons)
	return &Output{Result: result, Files: map[string][]byte{job.RunsFile: sheet.CSV()}}, nil
}

// withSeeds ends a sheet of runs with their seeds and, if any failed, why.
func withSeeds(sheet table.Sheet, seeds []int32, reasons []string) table.Sheet {
	column := table.Column{Name: table.SeedColumn, Numbers: make([]float64, len(seeds))}
	for i, seed := range seeds {
		column.Numbers[i] = float64(seed)
	}
	sheet = append(slices.Clip(sheet), column)
	if cmp.Or(reasons...) != "" {
		sheet = append(sheet, table.Column{Name: "error", Text: reasons})
	}
	return sheet
}
