// Package sequential chooses a design stage by stage, learning from the runs of
// each before it picks the next.
//
// A stage is the set of candidates whose outputs have the greatest Student-t
// entropy, given the runs so far. For a fixed kernel the outputs would only
// scale that entropy, so they steer the design through the kernel that is
// fitted to them between stages. A design with a [Goal] picks its points by
// expected improvement instead.
package sequential

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Problem asks for a sequential design. Points are in the user's units.
type Problem struct {
	Inputs  *emulator.Inputs
	Options emulator.Options
	// Opening is the kernel for as long as the runs give no emulator.
	Opening *gp.Kernel
	// UnknownKernel says that Opening is only a default. Its entropy would pick
	// corners, so the candidates are then chosen among as for a plain design.
	UnknownKernel bool
	// Candidates are the points to choose from. Openers, if set, lists those
	// to choose from under the opening kernel.
	Candidates rows.Matrix
	Openers    []int
	// Pending holds points that are paid for, but whose outputs are not known.
	Pending rows.Matrix
	// Earlier holds the runs made before. It names the outputs even if it has none.
	Earlier Runs
	// Columns holds the position of each output in a model's answers.
	Columns []int
	// By lists the parameters whose derivatives come with each run, and Slopes
	// their coordinates.
	By, Slopes []int
	Stages     []int
	// Target, if not 0, ends the design once every output's cross-validated
	// error, over its standard deviation, is no greater.
	Target float64
	// Goal, if not nil, steers the stages. They then move freely within Box, if
	// that is not nil.
	Goal *Goal
	Box  *space.Space
	// Deterministic is set if the outputs are known to have no noise.
	Deterministic bool
	Method        design.Method
	Seed          int64
}

// Stage is a batch of the design.
type Stage struct {
	// Candidates lists its points, for [Design.Points].
	Candidates []int
	// Entropy is that of its observations before they were made, and LogDet
	// that of their scale matrix. Both are 0 until Measured.
	Entropy, LogDet float64
	Measured        bool
	// Proved is set if no batch of the candidates had more entropy.
	Proved bool
	// Error is the largest cross-validated error after it, if Validated.
	Error     float64
	Validated bool
}

// Design is a sequential design under way. With a model it is a
// [driver.Experiment]; without one, [Design.Propose] does all its work.
type Design struct {
	Problem
	state struct {
		Runs   Runs
		Stages []Stage
		// Found holds the points that were chosen freely.
		Found  rows.Matrix
		Notes  []string
		Method design.Method
	}
	// fit follows from the runs, and is nil until they give an emulator.
	fit *Fit
}

// New prepares a design.
func New(p Problem) *Design {
	d := &Design{Problem: p}
	d.state.Runs = p.Earlier.clone()
	return d
}

// Runs returns the earlier runs, then those made.
func (d *Design) Runs() Runs { return d.state.Runs }

// Chosen returns the stages chosen so far.
func (d *Design) Chosen() []Stage { return d.state.Stages }

// Points returns some candidates. Those that were found freely are numbered
// after the problem's own.
func (d *Design) Points(candidates []int) rows.Matrix {
	points := rows.New(len(candidates), d.Candidates.Cols)
	for i, candidate := range candidates {
		if found := candidate - d.Candidates.Rows; found >= 0 {
			copy(points.Row(i), d.state.Found.Row(found))
		} else {
			copy(points.Row(i), d.Candidates.Row(candidate))
		}
	}
	return points
}

// Reached returns the furthest method that chose the last stage.
func (d *Design) Reached() design.Method { return cmp.Or(d.state.Method, design.Greedy) }

// Notes returns what the model said of derivatives that it could not give.
func (d *Design) Notes() []string { return d.state.Notes }

// State implements [driver.Task].
func (d *Design) State() any { return &d.state }

// Progress implements [driver.Task].
func (d *Design) Progress() driver.Progress {
	p := driver.Progress{Phase: "sequential"}
	var entropy, logDet float64
	for _, stage := range d.state.Stages {
		if stage.Measured {
			entropy, logDet = entropy+stage.Entropy, logDet+stage.LogDet
			p.Entropy, p.LogDet = &entropy, &logDet
		}
	}
	return p
}

// Ask refits the emulator and chooses the next stage.
func (d *Design) Ask(ctx context.Context, left driver.Left) (*driver.Request, error) {
	if err := d.Refit(ctx); err != nil {
		return nil, err
	}
	done := len(d.state.Stages)
	if done == len(d.Stages) || d.Converged() || left.Runs == 0 || left.TimeUp && done > 0 {
		return nil, nil
	}
	stages, err := d.choose(ctx, min(d.Stages[done], left.Runs))
	if errors.Is(err, errExhausted) && done > 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	d.state.Stages = append(d.state.Stages, stages...)
	request := &driver.Request{Points: d.Points(stages[0].Candidates)}
	if len(d.By) > 0 {
		request.Derivatives, request.By = sim.Exact, d.By
	}
	return request, nil
}

// Tell records the runs of the last stage, which may have been cut short.
func (d *Design) Tell(_ context.Context, batch *sim.Batch, answers *sim.Answers) error {
	d.state.Runs.add(len(d.state.Stages), batch, answers, d.Columns, d.By)
	stage := &d.state.Stages[len(d.state.Stages)-1]
	var made []int
	for run, candidate := range stage.Candidates[:batch.Points.Rows] {
		if answers.Failures[run] != sim.NotRun {
			made = append(made, candidate)
		}
	}
	if stage.Candidates = made; made == nil {
		d.state.Stages = d.state.Stages[:len(d.state.Stages)-1]
	}
	d.state.Notes = sim.MergeNotes(d.state.Notes, answers.Notes)
	return nil
}

// Propose fits the earlier runs under a driver, and chooses every stage from
// that one fit, each given the points of those before it.
func (d *Design) Propose(ctx context.Context, under *driver.Driver) (stop driver.Stop, err error) {
	err = d.refit(ctx, func(s *emulator.Search) (err error) {
		stop, err = under.Search(ctx, s)
		return err
	})
	if err == nil && !d.Converged() {
		d.state.Stages, err = d.choose(ctx, d.Stages...)
	}
	return stop, err
}

// Converged reports whether the emulator has met the target. Outputs that have
// not varied yet meet none, nor do fewer runs than would fix a plane twice over.
func (d *Design) Converged() bool {
	if d.Target == 0 || d.fit == nil || len(d.fit.Summaries) < len(d.state.Runs.Outputs) || len(d.fit.varying()) == 0 {
		return false
	}
	return !slices.ContainsFunc(d.fit.Summaries, func(s emulator.Summary) bool {
		return s.Error == nil || *s.Error > d.Target || s.Runs+s.Derivatives < 2*(1+d.Inputs.Scaling.Dim()) || s.Runs < fewestToJudge
	})
}

// fewestToJudge is the fewest runs whose cross-validated error is believed.
const fewestToJudge = 6

// DefaultStages splits a design: first enough runs to fit a kernel to, about
// three observations an input, and then batches that grow with the design.
func DefaultStages(size, inputs, observationsPerRun, earlier int) []int {
	const fewest, growth = 2, 6 // each batch adds about a sixth
	opening := max(min((3*inputs+3)/observationsPerRun, size/2), fewestToJudge)
	var stages []int
	for made := 0; made < size; {
		next := max(opening-earlier-made, (earlier+made)/growth, size/20, fewest)
		if next = min(next, size-made); size-made-next < fewest {
			next = size - made
		}
		stages, made = append(stages, next), made+next
	}
	return stages
}
