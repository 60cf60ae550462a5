package emulator

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Covariance is all that fitting decides about a standardised output.
type Covariance struct {
	// Kernel works on the warped coordinates, and has no nugget.
	Kernel gp.KernelSpec `json:"kernel"`
	// Warps holds the κ of each coordinate.
	Warps []float64 `json:"warps"`
	// Noise holds the variance of the noise on each kind of observation.
	Noise []float64 `json:"noise"`
	// Jitter is the share of its own variance that each observation gains, so
	// that rounding leaves the matrix positive definite.
	Jitter float64 `json:"jitter"`
}

// Warp returns a warped copy of coordinates.
func (c Covariance) Warp(coordinates rows.Matrix) rows.Matrix {
	warped := coordinates.Clone()
	for j, kappa := range c.Warps {
		k, growth := warp(kappa), math.Expm1(kappa)
		for i := j; i < len(warped.Data); i += warped.Cols {
			warped.Data[i], _ = k.given(growth, warped.Data[i])
		}
	}
	return warped
}

// posterior is a covariance conditioned on some runs.
type posterior struct {
	Covariance
	kernel *gp.Kernel
	// observations lie at the warped coordinates.
	observations *gp.Observations
	// stretch is the warp's slope under each derivative, and 1 under a value.
	stretch []float64
	// y and stated are the observations and the squares of their standard
	// errors, with derivatives taken along the warped coordinates.
	y, stated []float64
	factor    linalg.Matrix // L, with L·Lᵀ = K
	weights   []float64     // α = K⁻¹·y
}

// place puts the runs under a covariance, in time linear in their number.
func (p *posterior) place(r *Runs, c Covariance, widths []int) (err error) {
	if p.kernel, err = gp.NewKernel(c.Kernel, widths); err != nil {
		return err
	}
	points := gp.ByColumn(c.Warp(rows.Matrix(r.Coordinates)))
	if p.observations == nil {
		p.observations = gp.Observe(points, r.Slopes, r.seen)
		n := p.observations.Len()
		p.stretch, p.y, p.stated = slices.Repeat([]float64{1}, n), make([]float64, n), make([]float64, n)
	}
	p.Covariance, p.observations.Points = c, points
	for i := range p.y {
		run, kind := p.observations.Point(i), p.observations.Kind(i)
		if kind > 0 {
			along := r.Slopes[kind-1]
			_, p.stretch[i] = warp(c.Warps[along]).at(r.Coordinates.at(run, along))
		}
		standardError := r.standardError(run, kind) / p.stretch[i]
		p.y[i], p.stated[i] = r.Observed.at(run, kind)/p.stretch[i], standardError*standardError
	}
	return nil
}

// condition places the runs, factorises their covariance and solves for α.
func (p *posterior) condition(ctx context.Context, r *Runs, c Covariance, widths []int) error {
	if err := p.place(r, c, widths); err != nil {
		return err
	}
	n := len(p.y)
	p.factor.Resize(n, n)
	p.kernel.Matrix(p.factor, p.observations)
	for i := range n {
		p.factor.Set(i, i, p.factor.At(i, i)*(1+c.Jitter)+p.noise(i)+p.stated[i])
	}
	if err := linalg.Cholesky(ctx, p.factor); err != nil {
		return err
	}
	p.weights = append(p.weights[:0], p.y...)
	linalg.SolveVec(linalg.NoTrans, p.factor, p.weights)
	linalg.SolveVec(linalg.Trans, p.factor, p.weights)
	return nil
}

func (p *posterior) noise(observation int) float64 {
	return p.Noise[p.observations.Kind(observation)]
}

// means returns the posterior mean at warped coordinates.
func (p *posterior) means(warped rows.Matrix) []float64 {
	means := linalg.New(1, warped.Rows)
	p.kernel.Apply(means, gp.ByColumn(warped), p.weights, p.observations)
	return means.Data
}

// reduce subtracts kᵀ·K⁻¹·k from each prior variance, for the k in each row of
// cross, which it overwrites. The jitter is the least that rounding can tell
// from zero, so it stays in.
func (p *posterior) reduce(variances []float64, cross linalg.Matrix) {
	linalg.SolveRows(linalg.NoTrans, p.factor, cross)
	for i, prior := range variances {
		variances[i] = math.Max(prior-simd.Dot(cross.Row(i), cross.Row(i)), 0) + p.Jitter*prior
	}
}
