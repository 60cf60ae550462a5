package rare

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/space"
)

const (
	// mostEmulatedRuns and mostEmulatedInputs bound the studies that an emulator leads.
	mostEmulatedRuns, mostEmulatedInputs = 600, 20
	// repeats is how many of its first points a model that may be random runs again.
	repeats = 2
)

// emulation is a population of draws, judged by the emulator, of which the last
// batch runs a sample to correct it.
type emulation struct {
	Probits rows.Matrix
	// Weights has p/q over the number drawn, and Chances the emulator's
	// probability that each is a hit.
	Weights, Chances []float64
	Drawn            int
	// ScaleVariance is that of [logFeasibleRatio].
	ScaleVariance float64
	// Picked has the draw behind each run, and Odds how often each draw is expected to be picked.
	Picked []int
	Odds   []float64
}

func (p Problem) openingRuns() int { return p.Runs / 6 }

// askEmulated opens with wide Sobol points, then runs where the emulator is
// least sure of the side among the points that hold the probability (Echard,
// Gayton and Lemaire 2011), and keeps a quarter of the budget to correct it.
func (s *Study) askEmulated(ctx context.Context, room int, r *rand.Rand) (sampler.Batch, error) {
	const rounds, wider = 12, 2.5
	p, st := &s.problem, &s.state
	if len(st.Hits) == 0 {
		return sampler.DrawWhere(ctx, p.Space, min(p.openingRuns(), room), func(n int) rows.Matrix {
			opening := sampler.ProbitsOfUnit(space.ScrambledSobol(n, p.Space.Dim(), r.Int64()))
			for i, x := range opening.Data {
				opening.Data[i] = min(max(wider*x, -sampler.Farthest), sampler.Farthest)
			}
			return opening
		}, nil)
	}
	if p.MayBeStochastic && len(st.Hits) == p.openingRuns() {
		again := st.Probits.Slice(0, min(repeats, room)).Clone()
		return sampler.Batch{Probits: again, Points: sampler.Points(p.Space, again)}, nil
	}
	reserve := p.Runs / 4
	if room <= reserve && !slices.Contains(st.Hits, true) { // only draws from the prior can give a bound
		st.Last = &lastBatch{First: len(st.Hits), PriorShare: 1}
		return sampler.Draw(ctx, p.Space, nil, room, r)
	}
	if n := min(p.Runs/10, room-reserve); st.Failures.Total > 0 && st.FromPrior == nil && n > 0 {
		st.FromPrior = &span{len(st.Hits), len(st.Hits) + n}
		return sampler.Draw(ctx, p.Space, nil, n, r)
	}
	m, err := s.fitMargin(ctx)
	if err != nil {
		return sampler.Batch{}, err
	}
	if m == nil { // the margin is flat, or too few runs gave one, so only plain search can go on
		if err := st.Search.Pool.Adopt(ctx, st.Probits); err != nil {
			return sampler.Batch{}, err
		}
		st.Emulated = false
		return s.askDirect(ctx, room, r)
	}
	population, proposal, err := m.population(ctx, p.Space, room <= reserve, r)
	if err != nil {
		return sampler.Batch{}, err
	}
	var picked rows.Matrix
	if room <= reserve {
		picked = population.pick(room, r)
		st.Last = &lastBatch{First: len(st.Hits), Proposal: proposal, Emulation: population}
	} else if picked, err = m.leastSure(ctx, population, min(max(p.Runs*7/12/rounds, 1), room-reserve), r); err != nil {
		return sampler.Batch{}, err
	}
	return sampler.Batch{Probits: picked, Points: sampler.Points(p.Space, picked)}, nil
}

// population searches on the emulator for where the event may be, and draws from there.
func (m *margin) population(ctx context.Context, s *space.Space, large bool, r *rand.Rand) (*emulation, *flow.Flow, error) {
	const rounds, size, hopeful = 7, 500, 2 // scales
	var inner search
	for range rounds {
		proposal, err := inner.next(ctx, s, r)
		if err != nil {
			return nil, nil, err
		}
		batch, err := draw(ctx, s, proposal, size, r)
		if err != nil {
			return nil, nil, err
		}
		means, scales, err := m.at(ctx, m.latent, batch.Probits)
		if err != nil {
			return nil, nil, err
		}
		floats.AddScaled(means, hopeful, scales)
		if m.success != nil {
			successes, scales, err := m.success.at(ctx, m.success.latent, batch.Probits)
			if err != nil {
				return nil, nil, err
			}
			for i := range means {
				means[i] = min(means[i], successes[i]+hopeful*scales[i])
			}
		}
		inner.Pool.Add(batch.Probits, batch.Source)
		inner.Margins = append(inner.Margins, means...)
	}
	proposal, _, err := inner.final(ctx, s, false)
	if err != nil {
		return nil, nil, err
	}
	e := &emulation{Drawn: 4000}
	if large {
		e.Drawn *= 10
	}
	batch, err := draw(ctx, s, proposal, e.Drawn, r)
	if err != nil {
		return nil, nil, err
	}
	if e.Weights, _, e.ScaleVariance, err = importance(ctx, s, batch.Proposal, batch.Probits, e.Drawn); err != nil {
		return nil, nil, err
	}
	e.Probits = batch.Probits
	e.Chances, err = m.chances(ctx, batch.Probits)
	return e, batch.Proposal, err
}

// doubts returns each draw's share of the error, which is the best chance with
// which to pick it. If nothing is in doubt, those that hold the probability are picked.
func (e *emulation) doubts() []float64 {
	doubts := make([]float64, len(e.Weights))
	for i, chance := range e.Chances {
		doubts[i] = e.Weights[i] * (math.Sqrt(chance*(1-chance)) + 0.01*chance + 1e-100)
	}
	floats.Scale(1/floats.Sum(doubts), doubts)
	return doubts
}

func (e *emulation) pick(n int, r *rand.Rand) rows.Matrix {
	e.Odds = e.doubts()
	e.Picked = sampler.Resample(e.Odds, n, r)
	floats.Scale(float64(n), e.Odds)
	return e.Probits.Pick(e.Picked)
}

// leastSure picks among the draws in doubt, each time the one whose scale is
// greatest beside its margin, given those picked before it. None is picked twice,
// as repeats teach nothing and would make the margin look flat.
//
// A third are picked by their share of the error alone. A slight doubt about the
// prior's middle can outweigh the event, and the other rule never settles it.
func (m *margin) leastSure(ctx context.Context, e *emulation, n int, r *rand.Rand) (picked rows.Matrix, err error) {
	const considered = 200
	doubts := e.doubts()
	first := lists.Distinct(sampler.Resample(doubts, (n+2)/3, r))
	left := slices.DeleteFunc(lists.Distinct(sampler.Resample(doubts, considered, r)), func(i int) bool { return slices.Contains(first, i) })
	for picked = e.Probits.Pick(first); picked.Rows < n && len(left) > 0; {
		tried := picked.Clone()
		tried.Extend(m.failed) // the scale stays large where runs fail, and would draw more there
		latent, err := m.Latent(ctx, m.Outputs[0], centred(m.space, tried))
		if err != nil {
			return picked, err
		}
		candidates := e.Probits.Pick(left)
		means, scales, err := m.at(ctx, latent, candidates)
		if err != nil {
			return picked, err
		}
		for i, mean := range means {
			scales[i] = math.Log(scales[i]) - math.Abs(mean)/scales[i]
		}
		best := floats.MaxIdx(scales)
		picked.Append(candidates.Row(best))
		left = slices.Delete(left, best, best+1)
	}
	return picked, nil
}
