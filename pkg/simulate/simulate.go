// Package simulate runs a model at given points, and estimates its mean
// outputs there and their derivatives, each with a standard error.
package simulate

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Problem says what to run.
type Problem struct {
	// Points has a row for each point, and Seeds the seed of each.
	Points rows.Matrix
	Seeds  []int32
	// Replicates is how many runs are made at each point.
	Replicates int
	// Outputs is how many numbers a run puts out.
	Outputs int
	// By lists the parameters to differentiate by, as columns of Points.
	By []int
	// Levels lists the quantiles to estimate, such as 0.05.
	Levels []float64
	// Paired asks for each point's differences from the first, replicate by
	// replicate. It pays if the points share a seed.
	Paired bool
	// Keep asks for every run.
	Keep bool
	// External asks for few batches, as a job is saved and planned anew for each.
	External bool
}

// Estimates has columns, each with a value for every point that was run. What
// is unknown is NaN: all of a point whose runs failed, and a standard error from
// a single run.
type Estimates struct {
	// Means has a column for each output. Column o·len(By) + j of Slopes is the
	// derivative of output o by parameter By[j].
	Means, Slopes []Column
	// Quantiles has a column o·len(Levels) + k for level k of output o.
	Quantiles []Quantiles
	// Differences has a column for each output, and Pairs counts the replicates
	// that ran both at a point and at the first.
	Differences []Column
	Pairs       []float64
	// Runs has a row for each run that is kept: all, or those of the first point
	// if the others are paired with it. RunFailures has the reason for each.
	Runs        rows.Matrix
	RunFailures []string
	// Reasons holds, for each point, why the first of its runs to fail did.
	Reasons  []string
	Failures sim.Tally
	Notes    []string
}

// Column holds the estimates of one quantity.
type Column struct {
	Values []float64
	// Errors holds their standard errors, and is nil without replicates.
	Errors []float64
}

// Simulation is the [driver.Experiment] that makes a problem's runs. Its memory
// follows the points, not the runs, unless those are kept.
type Simulation struct {
	problem Problem
	state   state
}

type state struct {
	Estimates
	Told    int   // runs
	Current point // the last that has any
}

// New returns a simulation that has made no run yet.
func New(problem Problem) *Simulation { return &Simulation{problem: problem} }

// State implements [driver.Task].
func (s *Simulation) State() any { return &s.state }

// Upgrade implements [driver.Upgrader]. Version 1 kept no draws, so the points
// that it ran have no quantiles, and the last has them from its remaining runs.
func (s *Simulation) Upgrade(int) {
	if current := &s.state.Current; current.Values == nil {
		current.Values = newPoint(&s.problem).Values
	}
	s.state.resize(&s.problem, s.state.Len())
}

// Progress implements [driver.Task].
func (s *Simulation) Progress() driver.Progress { return driver.Progress{Phase: "simulating"} }

// valuesPerBatch bounds the memory of a batch's answers.
const valuesPerBatch = 1 << 20

// externalBatches keeps the memory of a batch below that of the result.
const externalBatches = 4

// Ask implements [driver.Experiment].
func (s *Simulation) Ask(_ context.Context, left driver.Left) (*driver.Request, error) {
	p := &s.problem
	request := new(driver.Request)
	width := p.Points.Cols + p.Outputs
	if len(p.By) > 0 {
		request.Derivatives, request.By = sim.Exact, p.By
		width += p.Points.Cols * p.Outputs
	}
	most := max(valuesPerBatch/width, 64)
	if p.External {
		most = max(most, (p.Points.Rows+externalBatches-1)/externalBatches)
	}
	n := min(p.Points.Rows*p.Replicates-s.state.Told, most, left.Runs)
	if n == 0 || left.TimeUp && s.state.Told > 0 {
		return nil, nil
	}
	request.Points, request.Seeds = rows.New(n, p.Points.Cols), make([]int32, n)
	for i := range n {
		row, replicate := (s.state.Told+i)/p.Replicates, (s.state.Told+i)%p.Replicates
		copy(request.Points.Row(i), p.Points.Row(row))
		request.Seeds[i] = sim.ReplicateSeed(p.Seeds[row], replicate)
	}
	return request, nil
}

// runsPerTask is about how many runs one goroutine sums up at a time.
const runsPerTask = 2048

// Tell implements [driver.Experiment].
func (s *Simulation) Tell(_ context.Context, _ *sim.Batch, answers *sim.Answers) error {
	p, st := &s.problem, &s.state
	st.Notes = sim.MergeNotes(st.Notes, answers.Notes)
	for _, run := range slices.Sorted(maps.Keys(answers.Failures)) {
		if reason := answers.Failures[run]; reason != sim.NotRun {
			st.Failures.Add(reason)
		}
	}
	before, begun := st.Told, st.Current
	st.Told += answers.Outputs.Rows
	first, end := before/p.Replicates, (st.Told+p.Replicates-1)/p.Replicates
	st.resize(p, end)
	st.keep(p, before, answers)
	parallel.Each(end-first, runsPerTask/p.Replicates, func(_, lo, hi int) {
		pt, q := newPoint(p), quantiler{levels: p.Levels}
		for row := first + lo; row < first+hi; row++ {
			if pt.reset(); row*p.Replicates < before {
				pt = begun
			}
			for run := max(row*p.Replicates, before); run < min((row+1)*p.Replicates, st.Told); run++ {
				if pt.add(p, answers, run-before); p.Paired {
					pt.pair(answers.Outputs.Row(run-before), st.Runs.Row(run%p.Replicates))
				}
			}
			st.set(row, &pt, &q)
		}
		if first+hi == end {
			st.Current = pt
		}
	})
	return nil
}

// Complete reports whether every run was made.
func (s *Simulation) Complete() bool {
	return s.state.Told == s.problem.Points.Rows*s.problem.Replicates
}

// Finish ends the simulation. If it stopped early, the last point may rest on
// fewer runs than the others.
func (s *Simulation) Finish() *Estimates { return &s.state.Estimates }

// Len returns the number of points that were run.
func (e *Estimates) Len() int { return len(e.Reasons) }

// resize makes the columns n long.
func (e *Estimates) resize(p *Problem, n int) {
	if e.Means == nil {
		e.Means, e.Slopes = make([]Column, p.Outputs), make([]Column, p.Outputs*len(p.By))
	}
	if e.Quantiles == nil {
		e.Quantiles = make([]Quantiles, p.Outputs*len(p.Levels))
	}
	if p.Paired {
		e.Differences, e.Pairs = resized(e.Differences, p.Outputs, p.Outputs), resized(e.Pairs, n, p.Points.Rows)
	}
	for i := range e.Quantiles {
		q := &e.Quantiles[i]
		for _, column := range []*[]float64{&q.Values, &q.Lower, &q.Upper} {
			known := len(*column)
			*column = resized(*column, n, p.Points.Rows)
			for row := known; row < n; row++ {
				(*column)[row] = math.NaN()
			}
		}
	}
	e.Reasons = resized(e.Reasons, n, p.Points.Rows)
	for _, columns := range [][]Column{e.Means, e.Slopes, e.Differences} {
		for i := range columns {
			c := &columns[i]
			if c.Values = resized(c.Values, n, p.Points.Rows); p.Replicates > 1 {
				c.Errors = resized(c.Errors, n, p.Points.Rows)
			}
		}
	}
}

// resized returns a column of length n, with room for all that it will hold.
func resized[T any](column []T, n, room int) []T {
	if cap(column) < room {
		column = append(make([]T, 0, room), column...)
	}
	return column[:n]
}

// keep adds those of a batch's runs that are to be kept, after so many others.
func (e *Estimates) keep(p *Problem, before int, answers *sim.Answers) {
	n := answers.Outputs.Rows
	if !p.Keep {
		if n = min(n, p.Replicates-before); !p.Paired || n <= 0 {
			return
		}
	}
	e.Runs.Extend(answers.Outputs.Slice(0, n))
	for run := range n {
		e.RunFailures = append(e.RunFailures, answers.Failures[run])
	}
}

func (e *Estimates) set(row int, pt *point, q *quantiler) {
	for o, values := range pt.Values {
		q.set(e.Quantiles[o*len(q.levels):], row, values)
	}
	for o := range pt.Differences {
		e.Differences[o].set(row, &pt.Differences[o])
		e.Pairs[row] = pt.Differences[o].N
	}
	for o := range pt.Outputs {
		e.Means[o].set(row, &pt.Outputs[o])
	}
	for k := range pt.Slopes {
		e.Slopes[k].set(row, &pt.Slopes[k])
	}
	e.Reasons[row] = pt.Reason
}

func (c *Column) set(row int, from interface{ Estimate() (float64, float64) }) {
	value, standardError := from.Estimate()
	if c.Values[row] = value; c.Errors != nil {
		c.Errors[row] = standardError
	}
}
