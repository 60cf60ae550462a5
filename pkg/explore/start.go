package explore

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// drawWide draws points with some of their probits stretched. Stretching all of
// many probits would only visit corners, so each point stretches its own share.
func (e *Exploration) drawWide(ctx context.Context, n int, r *rand.Rand) (Rows, error) {
	s := e.problem.Space
	uniform, err := Proposal{Space: s}.draw(ctx, max(n, 100), r)
	if err != nil {
		return Rows{}, err
	}
	centre := make([]float64, s.Dim()) // not 0 under constraints
	for j := range centre {
		centre[j] = stat.Mean(uniform.Probits.Column(j), nil)
	}
	next := 0
	wide, err := sampler.DrawWhere(ctx, s, n, func(n int) rows.Matrix {
		probits := rows.New(n, s.Dim())
		for i := range n {
			// With few parameters the share is mostly near 1; with many, near 0.
			share := math.Pow(r.Float64(), float64(s.Dim()-1)/12)
			for j, x := range uniform.Probits.Row(next % uniform.Len()) {
				if probits.Row(i)[j] = x; r.Float64() < share && !s.Discrete(s.Free()[j]) {
					// The jitter keeps a uniform point that is used twice from repeating.
					probits.Row(i)[j] = centre[j] + sampler.WideSpread*(x-centre[j]) + 0.1*r.NormFloat64()
				}
			}
			next++
		}
		return probits
	}, nil)
	if errors.Is(err, sampler.ErrTooThin) {
		return Rows{Probits: uniform.Probits.Slice(0, n), Points: uniform.Points.Slice(0, n)}, nil
	}
	return Rows{Probits: wide.Probits, Points: wide.Points}, err
}

// withProbits finds the probits of rows from their points.
func (e *Exploration) withProbits(r Rows) Rows {
	r.Probits = sampler.Probits(e.problem.Space, r.Points, random.New(e.problem.Seed, "earlier"))
	return r
}
