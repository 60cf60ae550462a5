package rare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// Findings is what a study found out about its event.
type Findings struct {
	Probability job.Probability
	// Failing is the probability of a run that fails, which is no hit. It is nil
	// if no run failed.
	Failing *job.Probability
	// Emulated is set if the estimate is an emulator's, corrected by fresh runs.
	// Unfinished is set if the study stopped before its last batch, so that the
	// estimate rests on the runs that searched.
	Emulated, Unfinished bool
	// Regions are the separate parts of the event, the likeliest first.
	Regions []Region
	// Probits and Weights are draws from the prior given the event.
	Probits rows.Matrix
	Weights []float64
}

// logFeasibleRatio returns the logarithm of how many times as often q meets the constraints
// as the prior does, and its variance.
func logFeasibleRatio(ctx context.Context, s *space.Space, q *flow.Flow, draws int) (logRatio, variance float64, err error) {
	if q == nil {
		return 0, 0, nil
	}
	own, ownVariance, err := sampler.LogFeasible(ctx, s, q, draws)
	prior, priorVariance, other := sampler.LogFeasible(ctx, s, nil, draws)
	return own - prior, ownVariance + priorVariance, cmp.Or(err, other)
}

// importance returns p/q over the number of draws, for feasible draws from q, and q's [logFeasibleRatio].
func importance(ctx context.Context, s *space.Space, q *flow.Flow, probits rows.Matrix, draws int) (weights []float64, logFeasible, variance float64, err error) {
	if logFeasible, variance, err = logFeasibleRatio(ctx, s, q, draws); err != nil {
		return nil, 0, 0, err
	}
	weights = sampler.LogRatio(q, probits)
	offset := logFeasible - math.Log(float64(probits.Rows))
	for i, logRatio := range weights {
		weights[i] = math.Exp(offset - logRatio)
	}
	return weights, logFeasible, variance, nil
}

// Finish estimates from the runs so far.
func (s *Study) Finish(ctx context.Context) (*Findings, error) {
	st, f := &s.state, new(Findings)
	fresh, err := s.evidence(ctx, f)
	if err != nil {
		return nil, err
	}
	f.Probability = fresh.estimate(func(int) bool { return true })
	if st.Failures.Total > 0 {
		f.Failing = s.failing(fresh)
	}
	var held []int
	for i, weight := range fresh.weights {
		if fresh.hits[i] > 0 && weight > 0 {
			held, f.Weights = append(held, i), append(f.Weights, weight*fresh.hits[i])
		}
	}
	if f.Probits = fresh.probits.Pick(held); f.Probability.Value == 0 {
		f.Probits, f.Weights = rows.Matrix{}, nil
		f.Probability.Hits = 0
		for _, hit := range st.Hits {
			if hit {
				f.Probability.Hits++
			}
		}
		return f, nil
	}
	groups, err := separate(ctx, f.Probits, f.Weights)
	for _, group := range withoutGuesses(groups, func(i int) bool { return fresh.hits[held[i]] > 0.5 }) {
		members := make([]bool, len(fresh.weights))
		for _, i := range group {
			members[held[i]] = true
		}
		part := fresh.estimate(func(i int) bool { return members[i] })
		part.Upper = min(part.Upper, f.Probability.Upper)
		f.Regions = append(f.Regions, Region{part, group})
	}
	if len(f.Regions) == 1 {
		f.Regions[0].Probability = f.Probability
	}
	slices.SortStableFunc(f.Regions, func(a, b Region) int { return cmp.Compare(b.Probability.Value, a.Probability.Value) })
	return f, err
}

// evidence is weighted draws, each of which is a hit with some probability.
type evidence struct {
	probits               rows.Matrix
	weights, hits, failed []float64
	// priorDraws is about how many of them came from the prior.
	priorDraws float64
	// scaleVariance is that of the logarithm of a factor in all the weights, which constraints bring.
	scaleVariance float64
	// unseen is the least weight that the interval allows one more hit to have.
	unseen float64
	// emulation, if not nil, judged the draws, and outcomes has the runs that correct it.
	emulation *emulation
	outcomes  []bool
	// runsFail is set if some runs failed, which those few may by luck not show.
	runsFail bool
}

// failing returns the chance of a run that fails. The search did not look
// for those, so the interval allows for one more among the few draws from the prior.
func (s *Study) failing(e *evidence) *job.Probability {
	if st := &s.state; st.FromPrior != nil && e.priorDraws < float64(st.FromPrior.End-st.FromPrior.First) {
		reasons := st.Reasons[min(st.FromPrior.First, len(st.Reasons)):min(st.FromPrior.End, len(st.Reasons))]
		e = &evidence{priorDraws: float64(len(reasons)), failed: make([]float64, len(reasons))}
		for run, reason := range reasons {
			if e.weights = append(e.weights, 1/e.priorDraws); reason != "" {
				e.failed[run] = 1
			}
		}
	}
	failures := evidence{weights: e.weights, scaleVariance: e.scaleVariance, hits: e.failed, priorDraws: e.priorDraws, unseen: 1 / e.priorDraws}
	p := failures.estimate(func(int) bool { return true })
	p.Rough = p.Rough || p.Value < failures.unseen
	return &p
}

// fewestFresh is how many runs of the last batch are needed to go by them alone.
const fewestFresh = 8

func (s *Study) evidence(ctx context.Context, f *Findings) (e *evidence, err error) {
	st, last := &s.state, s.state.Last
	first := 0
	switch e = new(evidence); {
	case last != nil && len(st.Hits)-last.First >= fewestFresh && last.Emulation != nil:
		m := last.Emulation
		f.Emulated = true
		return &evidence{probits: m.Probits, weights: m.Weights, scaleVariance: m.ScaleVariance, hits: m.Chances, failed: make([]float64, m.Drawn), emulation: m, outcomes: st.Hits[last.First:], runsFail: st.Failures.Total > 0}, nil
	case last != nil && len(st.Hits)-last.First >= fewestFresh:
		first, e.probits = last.First, st.Probits.Slice(last.First, len(st.Hits))
		var logFeasible float64
		const draws = 50_000
		e.weights, logFeasible, e.scaleVariance, err = importance(ctx, s.problem.Space, last.Proposal, e.probits, draws)
		// Constraints may reject far more of the prior's draws than of the others.
		e.priorDraws = min(last.PriorShare*math.Exp(-logFeasible), 1) * float64(e.probits.Rows)
	case st.Emulated || len(st.Hits) == 0: // runs that were placed for an emulator have no weights, and bound nothing
		return e, nil
	default:
		// Only the first round's proposal owes nothing to the runs. Half of it is the prior.
		pool := &st.Search.Pool
		f.Unfinished, e.probits, e.priorDraws = true, pool.Probits, float64(pool.Counts[0])/2
		e.weights = sampler.Shares(pool.LogWeights())
	}
	e.hits, e.failed = make([]float64, len(e.weights)), make([]float64, len(e.weights))
	for i := range e.weights {
		if st.Hits[first+i] {
			e.hits[i] = 1
		} else if st.Reasons[first+i] != "" {
			e.failed[i] = 1
		}
	}
	return e, err
}

// fewestEffective is how many hits of equal weight make an estimate more than rough.
const fewestEffective = 10

// estimate returns the probability of the hits among some of the draws.
func (e *evidence) estimate(counts func(draw int) bool) (p job.Probability) {
	var hits weighted.Sum
	for i, weight := range e.weights {
		if counts(i) {
			hits.Add(weight * e.hits[i])
		}
	}
	p.Value, p.Hits = hits.Total, hits.Runs
	variance := max(hits.Squares-p.Value*p.Value/float64(len(e.weights)), 0) + p.Value*p.Value*e.scaleVariance
	if m := e.emulation; m != nil {
		p.Hits = 0
		share := float64(len(m.Picked)) / float64(len(e.outcomes))
		var (
			steps          []float64
			seen, expected float64
		)
		for run, hit := range e.outcomes {
			if i := m.Picked[run]; counts(i) {
				step, miss := share*m.Weights[i]/m.Odds[i], -m.Chances[i]
				if hit {
					miss, p.Hits = miss+1, p.Hits+1
				}
				p.Value, steps = p.Value+step*miss, append(steps, step)
				seen, expected = seen+step*step*miss*miss, expected+step*step*m.Chances[i]*(1-m.Chances[i])
			}
		}
		if variance += seen; e.runsFail {
			variance += max(expected-seen, 0)
		}
		if steps != nil {
			variance += math.Pow(choose.Ranked(steps, len(steps)/2), 2) // for one more run on the wrong side
		}
		if p.Value <= 0 && variance > 0 { // the correction outweighs what it corrects, so only its error says anything
			return job.Probability{Upper: min(distuv.UnitNormal.Quantile(0.975)*math.Sqrt(variance), 1), Rough: true}
		}
	}
	if p.Value = min(p.Value, 1); !(p.Value > 0) {
		return job.Probability{Upper: 1 - math.Pow(0.025, 1/max(e.priorDraws, 1e-9)), Rough: true}
	}
	p.EffectiveHits = min(p.Value*p.Value/max(variance, 1e-300), float64(hits.Runs))
	p.Lower, p.Upper = weighted.CountInterval(p.Value, variance, max(hits.Largest, e.unseen))
	// An emulator's error can dwarf its estimate, and the gamma's quantiles then fall towards 0.
	p.Upper = min(max(p.Upper, p.Value+distuv.UnitNormal.Quantile(0.975)*math.Sqrt(variance)), 1)
	if p.Value > 0.5 { // and as if one more run had missed
		p.Lower = min(p.Lower, math.Pow(0.025, 1/float64(len(e.weights)))*p.Value)
	}
	if p.Rough = p.EffectiveHits < fewestEffective; p.Rough && e.emulation == nil {
		// So few hits do not show how heavy one can be, so allow for the heaviest draw.
		_, upper := weighted.CountInterval(p.Value, variance, slices.Max(e.weights))
		p.Upper = max(p.Upper, min(upper, 1))
	}
	return p
}
