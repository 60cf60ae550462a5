// Package engine turns a spec into a result and its files. It knows nothing of
// HTTP, SQL or queues: the command line and the worker both call it.
//
// [Read] or [Prepare] checks a spec and fills in its defaults, which is quick
// enough to do at submission. [Plan.Run] then does the work.
package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Plan is a job that has been checked and is ready to run.
type Plan struct{ kind.Plan }

type (
	// Inputs reads what a spec refers to.
	Inputs = kind.Inputs
	// Output is all that a finished job leaves.
	Output = kind.Output
)

// Env is what a running job needs from its host. The zero value will do for
// any job whose model is not external.
type Env struct {
	Checkpoints driver.Store
	// Report is called at least twice a second, from one goroutine at a time.
	Report func(driver.Progress)
	// Progress is where a job that resumes had got to, if that is known.
	Progress driver.Progress
	// External answers the runs of an external model.
	External sim.Simulator
}

// Panic is the error of a job that panicked.
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("internal error: %v", p.Value) }

// Run checks a spec and runs it.
func Run(ctx context.Context, spec []byte, in Inputs, env Env) (*Output, error) {
	plan, err := Read(ctx, spec, in)
	if err != nil {
		return nil, err
	}
	return plan.Run(ctx, env)
}

// Run does the job, going on from env's checkpoint if it has one.
//
// If ctx is cancelled with the cause [driver.ErrCancelled], Run returns the
// best result so far, or that error if there is none yet. If ctx ends in any
// other way, or the job must wait for runs ([sim.ErrWaiting]), it returns that
// error, and a later call resumes.
func (p *Plan) Run(ctx context.Context, env Env) (out *Output, err error) {
	defer func() {
		if value := recover(); value != nil {
			out, err = nil, &Panic{value, debug.Stack()}
		}
	}()
	model := p.Simulator
	if p.Traits.External {
		if model = env.External; model == nil {
			return nil, errors.New("the model is external, and nothing was given to answer its runs")
		}
	}
	progress := startHeartbeat(env, p.Budget.Seconds)
	defer progress.stop()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	d := &driver.Driver{
		Budget: p.Budget, Seed: *p.Seed, Planned: p.Runs, External: p.Traits.External,
		Checkpoints: env.Checkpoints, Abort: abort,
	}
	if p.LearningRuns > 0 {
		d.Exempt = p.Runs - p.LearningRuns
	}
	if env.Report != nil {
		d.Report = progress.pass
	}
	out, err = p.Work(ctx, d, model)
	late := errors.Is(context.Cause(ctx), driver.ErrOutOfTime)
	switch {
	case err != nil && late:
		return nil, fmt.Errorf("budget.seconds ran out after %d runs, before there was a result", d.Runs())
	case err != nil && errors.Is(context.Cause(ctx), driver.ErrCancelled):
		return nil, driver.ErrCancelled
	case err != nil:
		return nil, err
	}
	head := out.Result.Head()
	if late && head.Stopped == driver.Cancelled {
		head.Stopped = driver.OutOfTime
	}
	head.Version, head.Kind, head.Network = job.ResultVersion, p.Kind, p.Traits.Network
	head.Notes = append(head.Notes, d.Approximations()...)
	head.Emulator = p.Emulator
	return out, errors.Join(out.AddJSON(job.ResultFile, out.Result), out.AddJSON(job.SpecFile, p.Spec))
}
