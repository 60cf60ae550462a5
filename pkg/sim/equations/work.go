package equations

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// work is one batch being answered. Goroutines share it, each with runs of its
// own.
type work struct {
	*simulator
	batch                     *sim.Batch
	by                        []int
	values, jacobians, scores rows.Matrix
	failures                  []string
}

func (s *simulator) newWork(batch *sim.Batch) *work {
	n := batch.Points.Rows
	w := &work{simulator: s, batch: batch, values: rows.New(n, len(s.outputs)), failures: make([]string, n)}
	if batch.Derivatives == sim.NoDerivatives {
		return w
	}
	if w.by = batch.By; w.by == nil {
		w.by = s.free
	}
	w.jacobians = rows.New(n, len(s.outputs)*len(s.parameters))
	blank(w.jacobians.Data)
	if slices.ContainsFunc(w.by, func(i int) bool { return s.effect(i).scored }) {
		w.scores = rows.New(n, len(s.parameters))
	}
	return w
}

func blank(values []float64) {
	for i := range values {
		values[i] = math.NaN()
	}
}

// solve answers runs. Those that one method cannot follow start again with the
// next, so that the lanes of a machine all take the same kind of step.
func (w *work) solve(ctx context.Context, runs, by []int) {
	for method := 0; method < len(w.methods) && len(runs) > 0; method++ {
		p, err := w.plan(method, by)
		for _, run := range runs {
			if w.failures[run] = ""; err != nil {
				w.fail(run, err.Error())
			}
		}
		if err != nil {
			return
		}
		var handOn []int
		for first := 0; first == 0 || first < len(by); first += max(p.directions, 1) {
			runs = slices.DeleteFunc(slices.Clone(runs), func(run int) bool { return w.failures[run] != "" })
			handOn = append(handOn, w.pass(ctx, p, runs, by, first)...)
		}
		runs = handOn
	}
}

// pass makes runs with the derivatives by by[first:], as many as the plan
// takes. It returns the runs that another method might do better on.
func (w *work) pass(ctx context.Context, p *plan, runs, by []int, first int) (handOn []int) {
	table, seeds := w.given(p, runs, len(by), first)
	outcomes := make([]outcome, len(runs))
	if p.step != nil {
		var err error
		if table, outcomes, err = p.follow(ctx, table, seeds); err != nil {
			return nil // Run returns the context's error.
		}
	}
	results := p.finish.Eval(table)
	for i, run := range runs {
		switch o := outcomes[i]; o.status {
		case running:
			w.store(run, results.Row(i), by[first:min(first+p.directions, len(by))])
		case stiff, stalled:
			handOn = append(handOn, run)
			fallthrough
		default:
			w.fail(run, w.reason(o))
		}
	}
	return handOn
}

// given returns the rows that a plan starts from, and the seeds of their runs.
func (w *work) given(p *plan, runs []int, by, first int) (rows.Matrix, []int32) {
	var weights []float64
	if p.seeded {
		weights = make([]float64, p.directions*by)
		for j := range min(p.directions, by-first) {
			weights[j*by+first+j] = 1
		}
	}
	table, seeds := rows.New(len(runs), len(w.parameters)+len(p.runDraws)+len(weights)), make([]int32, len(runs))
	d := newDice()
	for i, run := range runs {
		row := table.Row(i)
		row = row[copy(row, w.batch.Points.Row(run)):]
		if w.stochastic() {
			seeds[i] = w.batch.Seeds[run]
			d.stream = random.New(int64(seeds[i]), "run")
		}
		for j, of := range p.runDraws {
			row[j] = d.roll(of)
		}
		copy(row[len(p.runDraws):], weights)
	}
	return table, seeds
}

// store keeps a row that finish put out.
func (w *work) store(run int, row []float64, by []int) {
	values := w.values.Row(run)
	copy(values, row)
	for o, y := range values {
		if !numeric.Finite(y) {
			w.fail(run, fmt.Sprintf("the output %s is not a finite number", w.outputName(o)))
			return
		}
	}
	for j, parameter := range by {
		derivatives, jacobian := row[(j+1)*(len(values)+1):], w.jacobians.Row(run)
		score := derivatives[len(values)]
		if w.scores.Rows > 0 {
			w.scores.Row(run)[parameter] = score
		}
		for o, y := range values {
			jacobian[o*len(w.parameters)+parameter] = derivatives[o] + y*score
		}
	}
}

// outputName returns the name of the output that column o belongs to.
func (s *system) outputName(o int) string {
	return s.outputNames[s.columns[o].Output]
}

func (w *work) fail(run int, reason string) {
	w.failures[run] = reason
	blank(w.values.Row(run))
	if w.jacobians.Rows > 0 {
		blank(w.jacobians.Row(run))
	}
}

// reason quotes no number of the run's own, so that like failures count as one.
func (s *system) reason(o outcome) string {
	switch o.status {
	case notFinite:
		return fmt.Sprintf("the state %s is not a finite number: it blew up, or a function was given an argument out of its range", s.states[o.state].name)
	case badStop:
		return fmt.Sprintf("a time given to at is outside the run, which goes from 0 to %v", s.duration)
	case unstable:
		return fmt.Sprintf("the drift is too fast for %d steps; raise steps", s.steps)
	case outOfSteps:
		return fmt.Sprintf("the run needs more than %d steps; raise max_steps", s.steps)
	case twoSlides:
		return "the solution slides along two thresholds that act on each other; smooth one of them"
	}
	return "the steps shrank to nothing: the solution blows up, or a rate is not a number"
}

// answers gathers the failures, and blanks and explains unknown derivatives.
func (w *work) answers() *sim.Answers {
	a := &sim.Answers{Outputs: w.values, Jacobians: w.jacobians, Scores: w.scores}
	for run, reason := range w.failures {
		if reason != "" {
			if a.Failures == nil {
				a.Failures = map[int]string{}
			}
			a.Failures[run] = reason
		}
	}
	for _, parameter := range w.by {
		a.Notes = sim.MergeNotes(a.Notes, w.explain(parameter))
	}
	return a
}

func (w *work) explain(parameter int) (notes []string) {
	name, biased := w.space.Names()[parameter], make([]bool, len(w.outputs))
	for _, o := range w.effect(parameter).biased {
		biased[o] = true
		notes = append(notes, fmt.Sprintf("d%s/d%s is blank: %s acts through a hard threshold on noise (a comparison, floor, peak_time) "+
			"or a number of trials, which no single run can differentiate; bernoulli, logistic, min, max and abs have derivatives",
			w.outputName(o), name, name))
	}
	var noScore, noSlope bool
	for run, reason := range w.failures {
		jacobian := w.jacobians.Row(run)
		for o := range biased {
			if d := &jacobian[o*len(w.parameters)+parameter]; biased[o] {
				*d = math.NaN()
			} else if !numeric.Finite(*d) && reason == "" {
				*d = math.NaN()
				edge := w.scores.Rows > 0 && !numeric.Finite(w.scores.At(run, parameter))
				noScore, noSlope = noScore || edge, noSlope || !edge
			}
		}
	}
	if noScore {
		notes = append(notes, fmt.Sprintf("derivatives by %s are blank where it moves a probability that is exactly 0 or 1, or a Poisson mean that is 0", name))
	}
	if noSlope {
		notes = append(notes, fmt.Sprintf("derivatives by %s are blank where they are infinite, overflow, or are beyond the solver (as for the peak_time of a stiff state)", name))
	}
	return notes
}
