// Package engine turns a spec into a result and its files. It knows nothing of
// HTTP, SQL or queues: the command line and the worker both call it.
//
// [Read] or [Prepare] checks a spec and fills in its defaults, which is quick
// enough to do at submission. [Plan.Run] then does the work.
package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Inputs reads what a spec refers to. Either function returns a fault.List for
// a reference that the user got wrong; any other error is passed on as it is.
// A nil function allows only tables written in the spec.
type Inputs struct {
	Table table.Opener
	// Job finds the files of a finished job.
	Job func(ctx context.Context, id string) (job.Files, error)
	// Previous, if not nil, is the result of this same job under a smaller
	// budget. An exploration goes on from its runs.
	Previous job.Files
}

// Plan is a job that has been checked and is ready to run.
type Plan struct {
	// Spec has its defaults filled in.
	Spec *job.Spec
	// Space is nil if the job has no parameters.
	Space *space.Space
	// Traits describes the model, if there is one.
	Traits sim.Traits
	// Runs is the most runs of the model that the job makes.
	Runs int
	// Bytes estimates the most memory that it uses.
	Bytes int64

	model sim.Simulator
	run   runner
}

// runner does the work of one kind of job. Its model is nil if it has none.
type runner func(ctx context.Context, d *driver.Driver, model sim.Simulator) (*Output, error)

// Env is what a running job needs from its host. The zero value will do for
// any job whose model is not external.
type Env struct {
	Checkpoints driver.Store
	Report      func(driver.Progress)
	// External answers the runs of an external model.
	External sim.Simulator
}

// Output is all that a finished job leaves.
type Output struct {
	Result job.Result
	// Files holds result.json, spec.json and the kind's data files.
	Files map[string][]byte
}

// File is a [job.Files] over the output.
func (o *Output) File(name string) ([]byte, error) {
	data, ok := o.Files[name]
	if !ok {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return data, nil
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
	model := p.model
	if p.Traits.External {
		if model = env.External; model == nil {
			return nil, errors.New("the model is external, and nothing was given to answer its runs")
		}
	}
	out, err = p.run(ctx, &driver.Driver{
		Budget: p.Spec.Budget, Seed: *p.Spec.Seed, Planned: p.Runs, External: p.Traits.External,
		Checkpoints: env.Checkpoints, Report: env.Report,
	}, model)
	if err != nil {
		if errors.Is(context.Cause(ctx), driver.ErrCancelled) {
			err = driver.ErrCancelled
		}
		return nil, err
	}
	head := out.Result.Head()
	head.Version, head.Kind = job.ResultVersion, p.Spec.Kind
	return out, errors.Join(out.addJSON(job.ResultFile, out.Result), out.addJSON(job.SpecFile, p.Spec))
}

// addJSON adds a file that people read too.
func (o *Output) addJSON(name string, value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false) // keeps a rule's < and && legible
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	o.Files[name] = text.Bytes()
	return nil
}
