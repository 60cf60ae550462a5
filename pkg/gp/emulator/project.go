package emulator

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// project returns a global part that is fitted to every training run, and not
// only to its centres. Many noisy runs resolve shorter lengths than a sample of
// them did, so the lengths shrink for as long as that makes the runs more likely.
func (s *Search) project(ctx context.Context, c Covariance, m *manyRuns) (*posterior, error) {
	const enough, shorter, tries = 16_000, 1.5, 8
	training := m.training()
	some := training[:min(len(training), enough)]
	best, least, err := s.regress(ctx, c, m, some)
	for try := 0; try < tries && err == nil && s.options.Kernel.Theta == nil && c.Kernel.Theta != nil; try++ {
		c.Kernel.Theta = slices.Clone(c.Kernel.Theta)
		simd.Scale(c.Kernel.Theta, math.Pow(shorter, c.Kernel.ThetaExponent()), c.Kernel.Theta)
		post, deviance, err := s.regress(ctx, c, m, some)
		if err != nil || deviance >= least {
			break
		}
		best, least = post, deviance
	}
	if err == nil && len(some) < len(training) {
		best, _, err = s.regress(ctx, best.Covariance, m, training)
	}
	return best, err
}

// regress fits the runs at some places by the kernel's functions at a few centres
// (the subset of regressors). With L·Lᵀ the centres' covariance, Λ the noise and
// V = Λ^(−½)·K·L⁻ᵀ at the runs, let P = I + Vᵀ·V and b = Vᵀ·Λ^(−½)·y. The weights
// are L⁻ᵀ·P⁻¹·b, and the deviance is ln det P − bᵀ·P⁻¹·b, up to a constant.
func (s *Search) regress(ctx context.Context, c Covariance, m *manyRuns, places [][]int) (post *posterior, deviance float64, err error) {
	const count, batch = 512, 1024
	centres, exact, post := m.centres(count), c, new(posterior)
	centres.Errors, exact.Noise = cells{}, []float64{0}
	if err := post.conditionWithJitter(ctx, centres, exact, s.widths, nil); err != nil {
		return nil, 0, err
	}
	precision, b := linalg.New(count, count), make([]float64, count)
	var v linalg.Matrix
	for part := range slices.Chunk(places, batch) {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		r := m.batched(part, 1)
		warped := c.Warp(rows.Matrix(r.Coordinates))
		v.Resize(len(part), count)
		for i := range part {
			weight := 1 / math.Sqrt(c.noiseAt(r.Coordinates.row(i))/r.replicates(i)+square(r.standardError(i, 0))+jitter)
			post.kernel.Cross(v.Row(i), warped.Row(i), post.observations)
			simd.Scale(v.Row(i), weight, v.Row(i))
			r.Observed.Data[i] *= weight
		}
		linalg.SolveRows(linalg.NoTrans, post.factor, v)
		linalg.Syrk(linalg.Trans, 1, v, 1, precision)
		linalg.Gemv(linalg.Trans, 1, v, r.Observed.Data, 1, b)
	}
	for i := range count {
		precision.Row(i)[i]++
	}
	if err := linalg.Cholesky(ctx, precision); err != nil {
		return nil, 0, err
	}
	linalg.SolveVec(linalg.NoTrans, precision, b)
	deviance = linalg.LogDet(precision) - simd.Dot(b, b)
	linalg.SolveVec(linalg.Trans, precision, b)
	linalg.SolveVec(linalg.Trans, post.factor, b)
	post.Noise, post.weights = c.Noise, b
	return post, deviance, nil
}
