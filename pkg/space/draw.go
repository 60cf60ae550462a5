package space

import (
	"context"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Uniform returns n unit points, distributed uniformly over those that are
// feasible, however small their share of the cube. If there are none it
// returns the fault of [Space.Check].
func (s *Space) Uniform(ctx context.Context, n int, seed int64) (rows.Matrix, error) {
	if err := s.Check(ctx); err != nil {
		return rows.Matrix{}, err
	}
	unit := rows.New(n, s.Dim())
	err := parallel.For(ctx, n, pointsPerTask, func(_, lo, hi int) {
		stream, draws := random.New(seed, "uniform", lo), unit.Slice(lo, hi).Data
		for i := range draws {
			draws[i] = stream.Float64()
		}
	})
	for _, r := range s.regions {
		if err == nil {
			err = r.fill(ctx, unit, seed)
		}
	}
	return unit, err
}

// Sobol returns the first n feasible unit points of the Sobol sequence. Where
// too few of its points are feasible, it returns uniform ones of a fixed seed.
func (s *Space) Sobol(ctx context.Context, n int) (rows.Matrix, error) {
	if !s.Constrained() {
		return Sobol(n, s.Dim()), ctx.Err()
	}
	if err := s.Check(ctx); err != nil {
		return rows.Matrix{}, err
	}
	share := 1.0
	for _, r := range s.regions {
		share *= r.share
	}
	if share < leastForRejection || float64(n)/share > 1<<(sobolBits-2) {
		return s.Uniform(ctx, n, 0)
	}
	sequence, batch := newSobol(s.Dim()), rows.New(4*pointsPerTask, s.Dim())
	unit := rows.New(n, s.Dim())
	for first, found := 0, 0; found < n && ctx.Err() == nil; first += batch.Rows {
		sequence.fill(batch, first)
		for r, feasible := range s.Feasible(s.Points(batch)) {
			if feasible && found < n {
				copy(unit.Row(found), batch.Row(r))
				found++
			}
		}
	}
	return unit, ctx.Err()
}

// LatinHypercube returns n unit points, one in each of n equal slices of every
// coordinate. Uniform draws replace those that are not feasible.
func (s *Space) LatinHypercube(ctx context.Context, n int, seed int64) (rows.Matrix, error) {
	unit := rows.New(n, s.Dim())
	for k := 0; k < unit.Cols && ctx.Err() == nil; k++ {
		rng := random.Rand(seed, "latin hypercube", k)
		for r, slice := range rng.Perm(n) {
			unit.Row(r)[k] = (float64(slice) + rng.Float64()) / float64(n)
		}
	}
	if !s.Constrained() {
		return unit, ctx.Err()
	}
	var outside []int
	for r, feasible := range s.Feasible(s.Points(unit)) {
		if !feasible {
			outside = append(outside, r)
		}
	}
	spare, err := s.Uniform(ctx, len(outside), seed)
	if err != nil {
		return rows.Matrix{}, err
	}
	for i, r := range outside {
		copy(unit.Row(r), spare.Row(i))
	}
	return unit, nil
}
