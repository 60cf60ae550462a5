package design

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/design/exact"
)

// scored is a design and its log-determinant, the given sites included.
type scored struct {
	Sites  []int
	LogDet float64
}

// score computes a design's log-determinant afresh, so that the rounding in a
// run of updates cannot pass for progress. A singular design gets −∞.
func (s *selection) score(ctx context.Context, sites []int) (scored, error) {
	b, err := s.basis(ctx, sites)
	if errors.Is(err, errSingular) {
		return scored{sites, math.Inf(-1)}, nil
	}
	if err != nil {
		return scored{}, err
	}
	return scored{sites, b.logDet(len(b.sites))}, nil
}

// exchange improves a design by swapping members for other candidates: first to
// a local optimum, then by restarts that perturb it and exchange again.
//
// Swaps are made within a working list of the most promising candidates, which
// is quicker. A design is settled once a scan of all finds no better swap.
type exchange struct {
	Current scored
	Settled bool
	// Promised says that Working holds a better swap.
	Promised bool
	Working  []int
	// Restarts counts those made, and Stale the steps since the last record.
	Restarts, Stale int
	Work            exact.Work
}

// restartsPerStep run side by side.
const restartsPerStep = 4

// listLength returns how long a working list should be.
func (s *selection) listLength() int {
	const shortest, longest, perMember, leastShare, cellsPerSweep = 512, 10_000, 10, 100, 10_000_000
	// Where several members must move at once, their new places score low now.
	// So a small design, whose sweeps are cheap, gets a long list.
	observations := s.size * s.covariance.Width()
	affordable := min(cellsPerSweep/(observations*observations*s.covariance.Width()), longest)
	return max(shortest, affordable, min(perMember*s.size, longest/2), len(s.candidates)/leastShare)
}

// shortlist makes the working list from the candidates that score highest.
func (e *exchange) shortlist(s *selection, scores []float64) {
	length := s.listLength()
	if e.Working = s.candidates; len(s.candidates) > 4*length {
		e.Working = append(lists.Pick(s.candidates, highest(scores, length)), e.Current.Sites...)
		slices.Sort(e.Working)
		e.Working = slices.Compact(e.Working)
	}
}

// settle climbs within the working list, then looks for a better swap among all
// the candidates and renews the list.
func (e *exchange) settle(ctx context.Context, s *selection, t *swaps) error {
	b, err := s.basis(ctx, e.Current.Sites)
	if err != nil {
		return err
	}
	if err := t.load(ctx, b, len(s.given), e.Working); err != nil {
		return err
	}
	atTop := t.climb(ctx)
	e.Work += t.work
	climbed, err := s.score(ctx, t.design())
	if err != nil {
		return err
	}
	improved := climbed.LogDet > e.Current.LogDet+leastGain
	if improved {
		e.Current = climbed
	}
	if improved && !atTop {
		return ctx.Err()
	}
	// A swap that the last scan promised and the climb could not find was rounding.
	if e.Settled = len(e.Working) == len(s.candidates) || e.Promised && !improved; e.Settled {
		return ctx.Err()
	}
	ratios, err := s.bestRatios(ctx, e.Current.Sites, s.listLength())
	if err != nil {
		return err
	}
	e.Work += scanWork(b.lower.Rows, len(ratios)*s.covariance.Width())
	e.shortlist(s, ratios)
	e.Promised = simd.Greatest(ratios) > 1+leastGain
	e.Settled = !e.Promised
	return nil
}

// trial is the outcome of a restart.
type trial struct {
	scored
	typicalLoss float64
	work        exact.Work
	err         error
}

// restart anneals several copies of the design, and goes on from the
// best that differs from it. The longer the search has gone without a record,
// the worse that may be, so that it leaves a local optimum that it keeps finding.
func (e *exchange) restart(ctx context.Context, s *selection, tables []swaps, seed int64) error {
	b, err := s.basis(ctx, e.Current.Sites)
	if err != nil {
		return err
	}
	var trials [restartsPerStep]trial
	err = parallel.For(ctx, len(trials), 1, func(worker, i, _ int) {
		t, trial := &tables[worker], &trials[i]
		if trial.err = t.load(ctx, b, len(s.given), e.Working); trial.err != nil {
			return
		}
		// Among dense candidates the best swap is a tiny move, and the temperature would be too low.
		trial.typicalLoss = min(max(t.typicalLoss(), 0.05), 1)
		t.anneal(ctx, trial.typicalLoss, new(random.New(seed, "restart", len(s.given), e.Restarts+i)))
		t.climb(ctx)
		trial.scored, trial.err = s.score(ctx, t.design())
		trial.work = t.work
	})
	next := scored{LogDet: e.Current.LogDet - float64(e.Stale)*trials[0].typicalLoss}
	for _, trial := range trials {
		err = cmp.Or(err, trial.err)
		e.Work += trial.work
		if trial.LogDet > next.LogDet && math.Abs(trial.LogDet-e.Current.LogDet) > leastGain {
			next = trial.scored
		}
	}
	if err != nil {
		return err
	}
	e.Restarts += len(trials)
	e.Stale++
	if next.Sites != nil {
		e.Current, e.Promised, e.Settled = next, false, len(e.Working) == len(s.candidates)
	}
	return nil
}
