package equations

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/fault"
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
	first                     attempt
	// isPilot is set for the runs that choose an SDE's steps, which keep to them.
	isPilot bool
	// These are by run. floors is for those of an ODE that are being made again.
	caveats []caveat
	floors  [][]float64
	counted []float64
	// leapt is set once a run of a jump process was not exact.
	leapt atomic.Bool
}

func (s *simulator) newWork(batch *sim.Batch, first attempt) *work {
	n := batch.Points.Rows
	w := &work{simulator: s, batch: batch, values: rows.New(n, len(s.outputs)), failures: make([]string, n), first: first}
	if s.form == ode {
		w.floors = slices.Repeat([][]float64{s.pilot.floors}, n)
		w.counted = make([]float64, n)
	}
	if batch.Derivatives == sim.NoDerivatives {
		return w
	}
	if w.by = batch.By; w.by == nil {
		w.by = s.free
	}
	w.caveats = make([]caveat, n)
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

// solve answers runs. Those that an attempt cannot follow start again with
// another, so that the lanes of a machine all take the same kind of step.
func (w *work) solve(ctx context.Context, a attempt, runs, by []int) {
	if len(runs) == 0 {
		return
	}
	p, err := w.plan(ctx, a, by)
	for _, run := range runs {
		if w.failures[run] = ""; err != nil {
			w.fail(run, err.Error())
		}
	}
	if err != nil {
		return
	}
	retries := map[attempt][]int{}
	for first := 0; first == 0 || first < len(by); first += max(p.directions, 1) {
		runs = slices.DeleteFunc(slices.Clone(runs), func(run int) bool { return w.failures[run] != "" })
		w.pass(ctx, a, p, runs, by, first, retries)
	}
	for next, runs := range retries {
		w.solve(ctx, next, runs, by)
	}
}

// pass makes runs with the derivatives by by[first:], as many as the plan
// takes. It adds to retries the runs that another attempt might do better on.
func (w *work) pass(ctx context.Context, a attempt, p *plan, runs, by []int, first int, retries map[attempt][]int) {
	table, seeds := w.given(a, p, runs, len(by), first)
	if p.step == nil {
		results := p.finish.Eval(table)
		for i, run := range runs {
			w.store(run, results.Row(i), by[first:min(first+p.directions, len(by))])
		}
		return
	}
	follow := p.follow
	if w.form == jump {
		follow = func(ctx context.Context, given rows.Matrix, seeds []int32) (rows.Matrix, []outcome, error) {
			return w.followJumps(ctx, a, p, by, given, seeds)
		}
	}
	table, outcomes, err := follow(ctx, table, seeds)
	if err != nil {
		return // Run returns the context's error.
	}
	results := p.finish.Eval(table)
	for i, run := range runs {
		o := &outcomes[i]
		if w.counted != nil {
			w.counted[run] += float64(o.steps) * float64(p.step.Len())
		}
		if o.leapt {
			w.leapt.Store(true)
		}
		if w.form == ode && a.method == highOrder && o.status == running && len(by) > 0 && !numeric.Finite(floats.Sum(results.Row(i))) {
			// Its many stages are likelier to fall where a derivative overflows, or is infinite.
			o.status = lostDerivative
		}
		if next, again := w.after(a, o); again {
			if o.floors != nil {
				w.floors[run] = o.floors
			}
			w.fail(run, sim.NotRun)
			retries[next] = append(retries[next], run)
		} else if o.status != running {
			w.fail(run, w.reason(a, o, w.batch.Points.Row(run)))
		} else if w.store(run, results.Row(i), by[first:min(first+p.directions, len(by))]); len(by) > 0 {
			w.caveats[run] |= o.caveat
		}
	}
}

// maxRescalings is enough for each to find states that the one before left in noise.
const maxRescalings = 4

// after returns the attempt that should follow one with this outcome, if any.
func (w *work) after(a attempt, o *outcome) (next attempt, again bool) {
	switch next = a; {
	case o.floors != nil:
		next.rescalings++
		return next, next.rescalings <= maxRescalings
	case o.status == fullQueue:
		next.widenings++
		return next, next.widenings <= maxWidenings
	case o.status == stiff, o.status == lostDerivative, o.status == stalled:
		if next.method++; o.status == stalled {
			next.method = max(next.method, implicit)
		}
		return next, next.method < len(w.methods)
	case w.form != sde || w.ownSteps || w.isPilot:
	case o.status == unstable, o.status == unresolvedForcing, o.status == crowdedEvents:
		next.halvings = min(a.halvings+2, maxHalvings)
	case o.status == notFinite && a == w.first:
		// It may have overshot. If it fails again, it is taken to blow up.
		next.halvings = min(a.halvings+4, maxHalvings)
	}
	return next, next != a
}

// given returns the rows that a plan starts from, and the seeds of their runs.
func (w *work) given(a attempt, p *plan, runs []int, by, first int) (rows.Matrix, []int32) {
	floors := 0
	if a.rescalings > 0 {
		floors = len(p.scales)
	}
	var weights []float64
	if p.seeded {
		weights = make([]float64, p.directions*by)
		for j := range min(p.directions, by-first) {
			weights[j*by+first+j] = 1
		}
	}
	table, seeds := rows.New(len(runs), len(w.parameters)+len(p.runDraws)+len(weights)+floors), make([]int32, len(runs))
	d := newSampler()
	for i, run := range runs {
		row := table.Row(i)
		row = row[copy(row, w.batch.Points.Row(run)):]
		if w.stochastic() {
			seeds[i] = w.batch.Seeds[run]
			d.stream = random.New(int64(seeds[i]), "run")
		}
		for j, of := range p.runDraws {
			row[j] = d.draw(of)
		}
		if copy(row[len(p.runDraws):], weights); floors > 0 {
			copy(row[len(row)-floors:], w.floors[run])
		}
	}
	return table, seeds
}

// store keeps a row that finish put out.
func (w *work) store(run int, row []float64, by []int) {
	values := w.values.Row(run)
	copy(values, row)
	for o, y := range values {
		if !numeric.Finite(y) {
			w.fail(run, fmt.Sprintf("the output %s is not a finite number", fault.Clip(w.outputName(o))))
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

// answers gathers the failures, and blanks and explains unknown derivatives.
func (w *work) answers() *sim.Answers {
	a := &sim.Answers{Outputs: w.values, Jacobians: w.jacobians, Scores: w.scores}
	if w.leapt.Load() {
		a.Approximations = []string{leapNote}
	}
	a.Work = w.counted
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
