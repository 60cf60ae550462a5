package space

import (
	"context"

	"github.com/gamut-sim/gamut/pkg/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Uniform returns n feasible unit points, uniformly distributed.
func (s *Space) Uniform(ctx context.Context, n int, seed int64) (rows.Matrix, error) {
	unit := rows.New(n, s.Dim())
	stream := random.New(seed, "uniform")
	for i := range unit.Data {
		unit.Data[i] = stream.Float64()
	}
	return unit, ctx.Err()
}

// Sobol returns the first n feasible unit points of the Sobol sequence.
func (s *Space) Sobol(ctx context.Context, n int) (rows.Matrix, error) {
	return Sobol(n, s.Dim()), ctx.Err()
}

// LatinHypercube returns n feasible unit points, one in each of the n slices
// of every coordinate.
func (s *Space) LatinHypercube(ctx context.Context, n int, seed int64) (rows.Matrix, error) {
	unit := rows.New(n, s.Dim())
	for k := range unit.Cols {
		rng := random.Rand(seed, "latin hypercube", k)
		for r, slice := range rng.Perm(n) {
			unit.Row(r)[k] = (float64(slice) + rng.Float64()) / float64(n)
		}
	}
	return unit, ctx.Err()
}
