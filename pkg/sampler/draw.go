package sampler

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Batch is feasible draws from one proposal. A checkpoint can hold it.
type Batch struct {
	Probits, Points rows.Matrix
	Source
}

// Source is where a batch came from.
type Source struct {
	// Proposal is nil for the prior. It must not be changed later.
	Proposal *flow.Flow
	// Feasible is the share of the proposal's draws that meet the constraints.
	// It is 1 without any, and otherwise an estimate.
	Feasible float64
}

// ErrTooThin means that almost none of a distribution's draws could be used.
var ErrTooThin = errors.New("fewer than one draw in a thousand is allowed")

// Draw returns n feasible points from a proposal. The prior, which is nil, gives
// them however thin the constraints are. Any other may fail with [ErrTooThin].
func Draw(ctx context.Context, s *space.Space, proposal *flow.Flow, n int, r *rand.Rand) (Batch, error) {
	if proposal != nil {
		b, err := DrawWhere(ctx, s, n, func(n int) rows.Matrix { return proposal.Push(proposal.Draw(n, r)) }, nil)
		b.Proposal = proposal
		return b, err
	}
	unit, err := s.Uniform(ctx, n, r.Int64())
	if err != nil {
		return Batch{}, err
	}
	const enoughDraws = 4000
	logFeasible, _, err := LogFeasible(ctx, s, nil, enoughDraws)
	return Batch{ProbitsOfUnit(unit), s.Points(unit), Source{Feasible: math.Exp(logFeasible)}}, err
}

// DrawWhere draws probits until n give points that are feasible and, if accept is
// not nil, accepted. A flow fitted to feasible points wastes few.
func DrawWhere(ctx context.Context, s *space.Space, n int, probits func(n int) rows.Matrix, accept func(probits rows.Matrix) []bool) (Batch, error) {
	const triesPerDraw = 1000
	largestTry := min(1<<16, 1<<22/s.Dim())
	kept, tried := Batch{Probits: rows.WithRoom(n, s.Dim()), Points: rows.WithRoom(n, s.Len())}, 0
	for kept.Points.Rows < n {
		if tried > triesPerDraw*(kept.Points.Rows+20) {
			return kept, ErrTooThin
		}
		if err := ctx.Err(); err != nil {
			return kept, err
		}
		x := probits(min((n-kept.Points.Rows)*(tried+1)/(kept.Points.Rows+1), largestTry))
		for i, v := range x.Data {
			x.Data[i] = min(max(v, -Farthest), Farthest)
		}
		points := Points(s, x)
		allowed, accepted := s.Feasible(points), []bool(nil)
		if accept != nil {
			accepted = accept(x)
		}
		for i := 0; i < x.Rows && kept.Points.Rows < n; i++ {
			if tried++; allowed[i] && (accept == nil || accepted[i]) && numeric.Finite(simd.Sum(x.Row(i))) {
				kept.Probits.Append(x.Row(i))
				kept.Points.Append(points.Row(i))
			}
		}
	}
	kept.Feasible = float64(max(n, 1)) / float64(max(tried, 1))
	return kept, nil
}
