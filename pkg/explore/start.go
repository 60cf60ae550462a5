package explore

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// wideSpread is the deviation of a wide probit. One in ten then lies within a
// thousandth of each end of its range, where uniform draws hardly go and where
// rates have their interesting values.
const wideSpread = 2.5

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
	wide, err := drawWhere(ctx, s, n, func(n int) rows.Matrix {
		probits := rows.New(n, s.Dim())
		for i := range n {
			// With few parameters the share is mostly near 1; with many, near 0.
			share := math.Pow(r.Float64(), float64(s.Dim()-1)/12)
			for j, x := range uniform.Probits.Row(next % uniform.Len()) {
				if probits.Row(i)[j] = x; r.Float64() < share && !s.Discrete(s.Free()[j]) {
					// The jitter keeps a uniform point that is used twice from repeating.
					probits.Row(i)[j] = centre[j] + wideSpread*(x-centre[j]) + 0.1*r.NormFloat64()
				}
			}
			next++
		}
		return probits
	}, nil)
	if errors.Is(err, errTooThin) {
		return Rows{Probits: uniform.Probits.Slice(0, n), Points: uniform.Points.Slice(0, n)}, nil
	}
	return wide, err
}

// withProbits finds the probits of rows from their points.
func (e *Exploration) withProbits(r Rows) Rows {
	r.Probits = probitsOf(e.problem.Space, r.Points, random.New(e.problem.Seed, "earlier"))
	return r
}
