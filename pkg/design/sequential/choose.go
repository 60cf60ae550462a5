package sequential

import (
	"cmp"
	"context"
	"errors"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
)

var errExhausted = errors.New("every candidate has been run")

// thoroughRows is the most observations among which auto goes beyond greedy.
// More effort raises a stage's entropy a little, under a kernel that the stage
// will change, and does not make the emulator better.
const thoroughRows = 500

// choose returns stages of the given sizes, or smaller if candidates run out.
func (d *Design) choose(ctx context.Context, sizes ...int) ([]Stage, error) {
	if d.subject() != nil {
		return d.pursue(ctx, sizes)
	}
	known := d.state.Runs.Points.Clone()
	known.Extend(d.Pending)
	process := design.Process{Kernel: d.Opening, Scaling: d.Inputs.Scaling, Slopes: d.Slopes}
	problem, _ := design.Placement{Process: process, Candidates: d.Candidates, Kept: known}.Problem()
	varying := d.fit.varying()
	if len(varying) > 0 {
		var err error
		if problem.Covariance, problem.Kept, err = d.steer(varying); err != nil {
			return nil, err
		}
	} else if openers := design.Without(d.Openers, design.Without(d.Openers, problem.Candidates)); len(openers) >= sizes[0] && len(sizes) == 1 {
		problem.Candidates = openers
	}
	room := len(problem.Candidates)
	for _, size := range sizes {
		if size = min(size, room); size > 0 {
			problem.Stages, room = append(problem.Stages, size), room-size
		}
	}
	if len(problem.Stages) == 0 {
		return nil, errExhausted
	}
	var err error
	if problem.Candidates, err = d.safest(ctx, problem.Candidates, len(problem.Candidates)-room); err != nil {
		return nil, err
	}
	problem.Method, problem.Seed = d.Method, d.Seed+int64(len(d.state.Stages))
	if d.Method == design.Auto && len(problem.Candidates)*problem.Covariance.Width() > thoroughRows {
		problem.Method = design.Greedy
	}
	if len(varying) == 0 && d.UnknownKernel && d.Openers == nil && d.Method != design.Exact {
		problem.Criterion, problem.UnknownKernel = problem.Shape().DefaultCriterion(), true
	}
	chosen, err := design.Choose(ctx, problem)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	d.state.Method = chosen.Method
	stages, sites := make([]Stage, len(problem.Stages)), chosen.Sites
	for i, size := range problem.Stages {
		stages[i].Candidates, sites = sites[:size], sites[size:]
		stages[i].Proved = design.Proved(chosen.Stages[i].Value, chosen.Stages[i].UpperBound)
	}
	if len(varying) > 0 {
		err = d.measure(ctx, stages, false)
	}
	return stages, err
}

// steeringRows bounds the observations of the runs so far over which several
// outputs steer together. The worst predicted output steers whatever its size.
const steeringRows = 1000

// steer returns the joint covariance of some outputs over the candidates, and
// then over the sites that are observed already.
func (d *Design) steer(outputs []*emulator.Process) (design.Covariance, []int, error) {
	const mostOutputs = 4
	// Failed and pending points count as observed, so that none is tried twice.
	planned := d.Candidates.Clone()
	planned.Extend(d.Pending)
	planned.Extend(d.state.Runs.unanswered())
	coordinates := d.Inputs.Scaling.Coordinates(planned)
	var j joint
	for _, p := range outputs[:min(len(outputs), mostOutputs)] {
		prior, err := p.Prior(coordinates, d.Slopes, d.Inputs.Scaling.Widths())
		if err != nil {
			return nil, nil, err
		}
		if len(j) > 0 && (j.Width()+1+len(prior.Slopes))*(j.Len()-d.Candidates.Rows) > steeringRows {
			break
		}
		j = append(j, prior)
	}
	return j, lists.UpTo(j.Len())[d.Candidates.Rows:], nil
}
