package design

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/design/exact"
	"github.com/gamut-sim/gamut/pkg/internal/linalg"
	"github.com/gamut-sim/gamut/pkg/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/internal/random"
	"github.com/gamut-sim/gamut/pkg/internal/simd"
)

var Scans int
var Knob [12]float64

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
// a local optimum, then by restarts that shake it loose and climb again.
//
// Swaps are made within a working list of the most promising candidates, which
// fits the cache. A design is settled once a scan of all finds no better swap.
type exchange struct {
	Current scored
	Settled bool
	Working []int
	// Restarts counts those made, and Stale those since Current last improved.
	Restarts, Stale int
	Work            exact.Work
}

// restartsPerStep run side by side.
const restartsPerStep = 4

// settle renews the working list and climbs within it.
func (e *exchange) settle(ctx context.Context, s *selection, t *swaps) error {
	b, err := s.basis(ctx, e.Current.Sites)
	if err != nil {
		return err
	}
	all := len(s.candidates) <= 2*s.workingLength()
	if all {
		e.Working = s.candidates
	} else {
		promise, err := s.promise(ctx, b)
		if err != nil {
			return err
		}
		Scans++
		e.Work += scanWork(b.lower.Rows, len(promise)*s.covariance.Width())
		e.Working = append(pick(s.candidates, highest(promise, s.workingLength())), e.Current.Sites...)
		slices.Sort(e.Working)
		e.Working = slices.Compact(e.Working)
		if e.Settled = !(slices.Max(promise) > 1+leastGain); e.Settled {
			return nil
		}
	}
	if err := t.load(ctx, b, len(s.given), e.Working); err != nil {
		return err
	}
	t.climb(ctx)
	e.Work += t.work
	climbed, err := s.score(ctx, t.design())
	if err != nil {
		return err
	}
	improved := climbed.LogDet > e.Current.LogDet+leastGain
	if improved {
		e.Current = climbed
	}
	e.Settled = all || !improved
	return ctx.Err()
}

func (s *selection) workingLength() int { return max(512, int(Knob[0])*s.size) }

// promise returns the best ratio of each candidate in any member's place.
func (s *selection) promise(ctx context.Context, b *basis) ([]float64, error) {
	w := s.covariance.Width()
	inverse := linalg.New(b.lower.Rows, b.lower.Rows)
	if err := linalg.CholeskyInverse(ctx, inverse, b.lower); err != nil {
		return nil, err
	}
	return b.scan(ctx, s.candidates, func(best []float64, c *conditional) {
		linalg.Solve(linalg.Trans, b.lower, c.half)
		ratios, pivot, spare := make([]float64, len(best)), make([]float64, w*w), linalg.New(w, c.half.Cols)
		for i := len(s.given); i < len(b.sites); i++ {
			c.swapRatios(ratios, inverse, i, pivot, spare)
			simd.Max(best, best, ratios)
		}
	})
}

// restart heats and cools several copies of the design, and keeps the best if
// it improves. When that has long failed it moves on to another, better or not.
func (e *exchange) restart(ctx context.Context, s *selection, tables []swaps, seed int64) error {
	b, err := s.basis(ctx, e.Current.Sites)
	if err != nil {
		return err
	}
	moveOn := e.Stale >= int(Knob[1])
	var (
		trials [restartsPerStep]scored
		work   [restartsPerStep]exact.Work
		errs   [restartsPerStep]error
	)
	err = parallel.For(ctx, restartsPerStep, 1, func(worker, i, _ int) {
		t, stream := &tables[worker], random.New(seed, "restart", len(s.given), e.Restarts+i)
		if errs[i] = t.load(ctx, b, len(s.given), e.Working); errs[i] == nil {
			t.anneal(ctx, moveOn, &stream)
			t.climb(ctx)
			trials[i], errs[i] = s.score(ctx, t.design())
			work[i] = t.work
		}
	})
	if err := errors.Join(append(errs[:], err)...); err != nil {
		return err
	}
	e.Restarts += restartsPerStep
	e.Stale += restartsPerStep
	bar := e.Current.LogDet + leastGain
	if moveOn {
		bar = math.Inf(-1)
	}
	for i, trial := range trials {
		e.Work += work[i]
		if trial.LogDet > bar {
			e.Current, e.Stale, e.Settled = trial, 0, len(e.Working) == len(s.candidates)
			bar = trial.LogDet + leastGain
		}
	}
	return nil
}

// anneal heats the design to a random temperature, and cools it.
func (t *swaps) anneal(ctx context.Context, hot bool, stream *random.Stream) {
	stiffness := min(max(t.stiffness(), 1e-3), 1)
	lo, hi := Knob[2]*stiffness, max(Knob[3]*stiffness, Knob[4])
	temperature := lo * math.Pow(hi/lo, stream.Float64())
	if hot {
		t.sweep(ctx, Knob[7], stream)
		temperature = hi
	}
	sweeps := min(int(Knob[5]), 2+len(t.members))
	cooling := math.Pow(Knob[6]*stiffness/temperature, 1/float64(sweeps))
	for range sweeps {
		t.sweep(ctx, temperature, stream)
		temperature *= cooling
	}
}

func init() {
	Knob = [12]float64{10, 24, 0.3, 1.5, 0.05, 20, 0.1, 1, 8, 1024, 64, 0.5}
	exact.Knob = [12]float64{5: 1, 6: 0.1, 3: 12, 4: 0.4, 7: 3, 8: 0.4, 9: 0.01, 10: 2e6}
}
