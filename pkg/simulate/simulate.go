// Package simulate runs a model at given points, and estimates its mean
// outputs there and their derivatives, each with a standard error.
package simulate

import (
	"context"
	"math"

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
}

// Estimates has a row for each point that was run. What is unknown is NaN: all
// of a row whose runs failed, and a standard error from a single run.
type Estimates struct {
	Means, MeanErrors rows.Matrix
	// Column o·len(By) + j is the derivative of output o by parameter By[j].
	Slopes, SlopeErrors rows.Matrix
	// Reasons holds, for each point, why the first of its runs to fail did.
	Reasons  []string
	Failures sim.Tally
	Notes    []string
}

// Simulation is the [driver.Experiment] that makes a problem's runs. Its memory
// follows the points, not the runs.
type Simulation struct {
	problem Problem
	state   state
}

type state struct {
	Estimates
	Told    int // runs
	Current point
}

// New returns a simulation that has made no run yet.
func New(problem Problem) *Simulation { return &Simulation{problem: problem} }

// State implements [driver.Task].
func (s *Simulation) State() any { return &s.state }

// Progress implements [driver.Task].
func (s *Simulation) Progress() driver.Progress { return driver.Progress{Phase: "simulating"} }

// valuesPerBatch bounds the memory of a batch's answers.
const valuesPerBatch = 1 << 20

// Ask implements [driver.Experiment].
func (s *Simulation) Ask(_ context.Context, left driver.Left) (*driver.Request, error) {
	p := &s.problem
	request := new(driver.Request)
	width := p.Points.Cols + p.Outputs
	if len(p.By) > 0 {
		request.Derivatives, request.By = sim.Exact, p.By
		width += p.Points.Cols * p.Outputs
	}
	n := min(p.Points.Rows*p.Replicates-s.state.Told, max(valuesPerBatch/width, 64), left.Runs)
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

// Tell implements [driver.Experiment].
func (s *Simulation) Tell(_ context.Context, _ *sim.Batch, answers *sim.Answers) error {
	p, st := &s.problem, &s.state
	st.Notes = sim.MergeNotes(st.Notes, answers.Notes)
	for i := range answers.Outputs.Rows {
		if reason, failed := answers.Failures[i]; !failed {
			st.Current.add(p, answers, i)
		} else {
			if reason != sim.NotRun {
				st.Failures.Add(reason)
			}
			if st.Current.Reason == "" {
				st.Current.Reason = reason
			}
		}
		if st.Told++; st.Told%p.Replicates == 0 {
			st.Current.close(p, &st.Estimates)
		}
	}
	return nil
}

// Complete reports whether every run was made.
func (s *Simulation) Complete() bool {
	return s.state.Told == s.problem.Points.Rows*s.problem.Replicates
}

// Finish ends the simulation. If it stopped early, the last row may rest on
// fewer runs than the others.
func (s *Simulation) Finish() *Estimates {
	if s.state.Told%s.problem.Replicates > 0 {
		s.state.Current.close(&s.problem, &s.state.Estimates)
	}
	return &s.state.Estimates
}

// point gathers the runs at one point.
type point struct {
	Outputs []Mean
	Slopes  []Slope
	Reason  string
}

func (pt *point) allocate(p *Problem) {
	if pt.Outputs == nil {
		pt.Outputs, pt.Slopes = make([]Mean, p.Outputs), make([]Slope, p.Outputs*len(p.By))
	}
}

func (pt *point) add(p *Problem, answers *sim.Answers, run int) {
	pt.allocate(p)
	for o, y := range answers.Outputs.Row(run) {
		pt.Outputs[o].Add(y)
		for j, parameter := range p.By {
			derivative, score := math.NaN(), 0.0
			if answers.Jacobians.Rows > 0 {
				derivative = answers.Jacobians.At(run, o*p.Points.Cols+parameter)
			}
			if answers.Scores.Rows > 0 {
				score = answers.Scores.At(run, parameter)
			}
			pt.Slopes[o*len(p.By)+j].Add(y, derivative, score)
		}
	}
}

// close adds the point's row to e, and makes ready for the next point.
func (pt *point) close(p *Problem, e *Estimates) {
	pt.allocate(p)
	appendEstimates(&e.Means, &e.MeanErrors, pt.Outputs)
	appendEstimates(&e.Slopes, &e.SlopeErrors, pt.Slopes)
	e.Reasons = append(e.Reasons, pt.Reason)
	clear(pt.Outputs)
	clear(pt.Slopes)
	pt.Reason = ""
}

func appendEstimates[E interface{ Estimate() (float64, float64) }](values, errors *rows.Matrix, from []E) {
	for _, e := range from {
		value, standardError := e.Estimate()
		values.Data, errors.Data = append(values.Data, value), append(errors.Data, standardError)
	}
	values.Rows, values.Cols = values.Rows+1, len(from)
	errors.Rows, errors.Cols = values.Rows, values.Cols
}
