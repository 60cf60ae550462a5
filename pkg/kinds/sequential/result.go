package sequential

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/design/sequential"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	plain "github.com/gamut-sim/gamut/pkg/kinds/design"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// lastFit is how long a cancelled design may spend on an emulator of its runs.
const lastFit = 500 * time.Millisecond

func (p planner) runSequential(ctx context.Context, s *sequentialPlan, d *driver.Driver, model sim.Simulator) (*kind.Output, error) {
	problem, err := s.pose(ctx)
	if err != nil {
		return nil, err
	}
	chosen := sequential.New(problem)
	var stop driver.Stop
	if model == nil {
		stop, err = chosen.Propose(ctx, d)
	} else {
		stop, err = d.Experiment(ctx, chosen, model)
	}
	if _, ok := errors.AsType[*design.RankError](err); ok {
		return nil, fmt.Errorf("size: %w; give the kernel a greater theta, or none", err)
	} else if err != nil {
		return nil, err
	}
	switch runs := chosen.Runs(); {
	case stop == driver.Cancelled:
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastFit)
		defer cancel()
		_ = chosen.Refit(brief) // the runs are worth keeping, with or without an emulator
	case chosen.Converged():
		stop = driver.Converged
	case runs.Points.Rows == problem.Earlier.Points.Rows+p.spec.Size:
		stop = driver.Completed
	}
	return p.sequenced(ctx, s, chosen, stop, d.Runs())
}

// pose completes the problem with its candidates and its opening kernel.
func (s *sequentialPlan) pose(ctx context.Context) (problem sequential.Problem, err error) {
	if problem = s.Problem; s.set.Free {
		problem.Candidates, problem.Openers, err = sequential.Candidates(ctx, s.set.Space, s.set.Count, s.Stages[0], s.Seed)
	} else {
		problem.Candidates, err = s.set.Points(ctx)
	}
	if err == nil && s.set.Free && s.Goal != nil {
		problem.Box, err = s.set.Space.Box()
	}
	if err != nil {
		return problem, err
	}
	// The emulator is for the whole box, unless the design is confined to a part of it.
	if problem.Options.Region = s.Inputs.Box(); !s.set.Free || s.Inputs.Space().Constrained() {
		problem.Options.Region = s.Inputs.Among(problem.Candidates)
	}
	opening, sample := s.opening, problem.Candidates.Pick(lists.Sample(problem.Candidates.Rows, plain.Sampled))
	problem.UnknownKernel = len(opening.Theta) == 0
	// A trend or a variance in the outputs' units means nothing before any is seen.
	opening.Variance, opening.Nugget = nil, new(1e-9)
	design.DefaultKernel(&opening, s.Inputs.Scaling, sample, s.Stages[0]+s.Earlier.Points.Rows+s.Pending.Rows)
	problem.Opening, err = gp.NewKernel(opening, s.Inputs.Scaling.Widths())
	return problem, err
}

func (p planner) sequenced(ctx context.Context, s *sequentialPlan, chosen *sequential.Design, stop driver.Stop, calls int) (*kind.Output, error) {
	runs, fit := chosen.Runs(), chosen.Fit()
	r := &Result{
		Stopped: stop, Notes: slices.Concat(s.notes, chosen.Notes()),
		Method: string(chosen.Reached()), Criterion: string(design.Entropy), Kept: s.Earlier.Points.Rows + s.Pending.Rows,
	}
	if err := plain.Describe(&r.DesignResult, nil, s.Inputs.Scaling, s.derivatives); err != nil {
		return nil, err
	}
	var failures sim.Tally
	for _, reason := range runs.Failures[s.Earlier.Points.Rows:] {
		if reason != "" {
			failures.Add(reason)
		}
	}
	r.Runs, r.FailedRuns, r.Failures = calls, failures.Total, failures.Commonest()
	if runs.Points.Rows == 0 {
		return nil, errors.New("the job stopped before its first stage ended")
	} else if err := failures.AllFailed(runs.Points.Rows); err != nil {
		return nil, err
	}
	out := &kind.Output{Result: r, Files: map[string][]byte{
		job.DesignFile: s.describeStages(r, chosen, p.Space).CSV(),
		job.RunsFile:   runsSheet(p.Space, runs).CSV(),
	}}
	if s.Goal != nil {
		describing := ctx
		if stop == driver.Cancelled {
			describing = context.WithoutCancel(ctx)
		}
		if err := p.describeGoal(describing, r, s, chosen); err != nil {
			return nil, err
		}
	}
	if fit == nil {
		r.Note("There is no emulator, as the job stopped before it could fit one to the runs.")
		return out, nil
	}
	if fit.Runs < runs.Points.Rows {
		r.Note("The emulator has seen the first %d rows of %s; an emulate job can fit all %d.", fit.Runs, job.RunsFile, runs.Points.Rows)
	}
	if s.Target > 0 && stop != driver.Converged && p.spec.Model != nil {
		r.Note("The target error of %g was not reached.", s.Target)
	}
	r.Outputs = fit.Summaries
	return out, emulate.Store(ctx, out, fit.Emulator, fit.Summaries, lists.UpTo(runs.Points.Rows + 2)[2:])
}

// describeStages adds the stages to a report, and returns their points.
func (s *sequentialPlan) describeStages(r *Result, chosen *sequential.Design, inputs *space.Space) table.Sheet {
	var (
		candidates []int
		stages     []float64
	)
	for i, stage := range chosen.Chosen() {
		described := job.DesignStage{Size: len(stage.Candidates), Entropy: stage.Entropy, Proved: stage.Proved && !s.set.Free}
		if stage.Validated {
			described.Error = &stage.Error
		}
		r.Stages, r.Entropy, r.LogDet = append(r.Stages, described), r.Entropy+stage.Entropy, r.LogDet+stage.LogDet
		candidates = append(candidates, stage.Candidates...)
		stages = append(stages, slices.Repeat([]float64{float64(i + 1)}, len(stage.Candidates))...)
	}
	if r.Size = len(candidates); !s.set.Free {
		r.Candidates, r.Indices = chosen.Candidates.Rows, s.set.Indices(candidates)
	}
	return plain.WithColumn(s.set.WithOtherColumns(inputs.Sheet(chosen.Points(candidates)), candidates), "stage", stages)
}

// runsSheet lays out runs as a simulate job does, with the stage of each.
func runsSheet(s *space.Space, runs sequential.Runs) table.Sheet {
	t := emulate.TableOf(runs.Data)
	t.Seeds, t.Failures = runs.Seeds, runs.Failures
	stages := make([]float64, len(runs.Stages))
	for i, stage := range runs.Stages {
		stages[i] = float64(stage)
	}
	return t.Sheet(s, table.Column{Name: plain.FreeName(t.Sheet(s), "stage"), Numbers: stages})
}
