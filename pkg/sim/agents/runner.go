package agents

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// runner makes runs one after another, in memory that it reuses. Nothing of one
// run bears on the next.
type runner struct {
	model       *model
	derivatives sim.Derivatives
	temperature float64

	parameters []float64
	states     []state
	variates   variates
	initial    *initial
	placement  *placement
	// arrivals is nil if the model does not suit it. events is made on first use.
	arrivals *arrivals
	events   *events

	// path holds those of the three observers that are needed.
	path      observers
	trace     *trace
	scorer    *scorer
	surrogate *surrogate
	brancher  *brancher
	reporter  *reporter
	shares    shareTangents
	notes     []string
}

func newRunner(m *model, derivatives sim.Derivatives, temperature float64) *runner {
	r := &runner{
		model: m, derivatives: derivatives, temperature: temperature,
		parameters: make([]float64, len(m.columns)), states: make([]state, m.network.Nodes),
		initial: newInitial(m, false), placement: newPlacement(m), reporter: newReporter(m, derivatives != sim.NoDerivatives), shares: stillShares,
	}
	if m.contagion >= 0 && !m.network.Graph().Complete() {
		r.arrivals = newArrivals(m, &r.variates)
	}
	switch derivatives {
	case sim.Exact:
		r.scorer = newScorer(m, r.placement)
		r.path = append(r.path, r.scorer)
	case sim.Gumbel, sim.StraightThrough:
		r.surrogate = newSurrogate(m, r.placement, derivatives, temperature)
		r.path, r.shares = append(r.path, r.surrogate), r.surrogate.share
	}
	if len(m.report.summaries) > 0 {
		r.trace = &trace{model: m, everyStep: m.report.everyStep || r.surrogate != nil}
		r.path = append(r.path, r.trace)
	}
	return r
}

// answer makes run i of a batch, and fills in its row of the answers. An error
// is the reason why that run failed.
func (r *runner) answer(ctx context.Context, batch *sim.Batch, i int, answers *sim.Answers) error {
	m, seed := r.model, int64(batch.Seeds[i])
	for j, column := range m.columns {
		r.parameters[j] = batch.Points.At(i, column)
	}
	final, err := r.sample(ctx, seed)
	if err != nil {
		return err
	}
	if err := r.reporter.report(r.parameters, final, r.trace, r.shares); err != nil {
		return err
	}
	duals := r.reporter.duals
	if r.scorer != nil {
		for j, column := range m.columns[:m.inputs.moving] {
			answers.Scores.Row(i)[column] = r.addLikelihoodTerms(ctx, j, seed)
		}
	}
	for o := range duals.Rows {
		answers.Outputs.Row(i)[o] = duals.At(o, 0)
		for j, slope := range duals.Row(o)[1:] {
			answers.Jacobians.Row(i)[o*len(m.columns)+m.columns[j]] = slope
		}
	}
	return nil
}

// sample draws a path, shows it to the observers and returns its final counts.
func (r *runner) sample(ctx context.Context, seed int64) (final []int32, err error) {
	if err := r.initial.update(r.parameters); err != nil {
		return nil, err
	}
	r.initial.draw(r.states, random.New(seed, "first"))
	if err := r.placement.draw(r.parameters, r.states, random.New(seed, "counts")); err != nil {
		return nil, err
	}
	r.variates.seed(random.New(seed, "moves"))
	if r.scorer != nil {
		r.scorer.load(r.parameters, random.New(seed, "forks"))
	}
	if r.surrogate != nil {
		r.surrogate.load(ctx, r.parameters, random.New(seed, "relaxation"))
	}
	r.path.start(r.states)
	if r.arrivals != nil && r.arrivals.update(r.parameters) {
		return r.arrivals.run(r.states, r.path), ctx.Err()
	}
	if r.events == nil {
		r.events = &events{population: newPopulation(r.model, ownChances), variates: &r.variates}
	}
	return r.events.run(ctx, r.parameters, r.states, r.path)
}

// addLikelihoodTerms completes the exact derivatives by moving parameter j,
// which so far hold the path fixed, and returns its score.
func (r *runner) addLikelihoodTerms(ctx context.Context, j int, seed int64) (score float64) {
	m, duals := r.model, r.reporter.duals
	score, f := r.scorer.score[j], &r.scorer.forks[j]
	reason := ""
	switch {
	case slices.Contains(m.thresholds, j):
		reason = "a probability has a hard threshold on it, or a count reads it"
	case !numeric.Finite(score + f.weight):
		reason = "a probability is infinitely steep in it"
	case f.weight > 0:
		if err := r.addFork(ctx, j, seed); err != nil {
			reason = fmt.Sprintf("once it moves, %v", err)
		}
	}
	for o := range duals.Rows {
		dual := duals.Row(o)
		switch dual[1+j] += dual[0] * score; {
		case reason != "":
			dual[1+j] = r.unknown(j, reason)
		case slices.Contains(m.report.thresholds[o], j):
			dual[1+j] = r.unknown(j, "an output has a hard threshold on it")
		case !numeric.Finite(dual[1+j]):
			dual[1+j] = r.unknown(j, "an output is infinitely steep in it")
		}
	}
	if reason != "" {
		return 0
	}
	return score
}

// addFork adds the part of the derivatives by moving parameter j that comes
// from near-certain trials. A fork of small weight is not worth two more runs every
// time: it is followed with that probability, and then counts as 1.
func (r *runner) addFork(ctx context.Context, j int, seed int64) error {
	f := &r.scorer.forks[j]
	if r.scorer.stream.Float64() >= f.weight {
		return nil
	}
	if r.brancher == nil {
		r.brancher = newBrancher(r.model)
	}
	if err := r.brancher.compare(ctx, r.parameters, f, r.trace, random.New(seed, "branches", j)); err != nil {
		return err
	}
	for o, difference := range r.brancher.difference {
		r.reporter.duals.Row(o)[1+j] += max(f.weight, 1) * difference
	}
	return nil
}

// unknown notes why a derivative by moving parameter j is unknown, and returns
// NaN to stand for it.
func (r *runner) unknown(j int, reason string) float64 {
	note := fmt.Sprintf("a derivative by %s is unknown: %s", r.model.parameters[r.model.columns[j]], reason)
	if !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
	return math.NaN()
}
