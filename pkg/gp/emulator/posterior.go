package emulator

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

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
	noise     []float64     // the variance that fitting gives each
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
		p.stretch, p.y, p.stated, p.noise = slices.Repeat([]float64{1}, n), make([]float64, n), make([]float64, n), make([]float64, n)
	}
	p.Covariance, p.observations.Points = c, points
	for i := range p.y {
		run, kind := p.observations.Point(i), p.observations.Kind(i)
		if p.noise[i] = c.Noise[kind] / r.replicates(run); kind == 0 {
			p.noise[i] *= c.noiseFactor(r.Coordinates.row(run))
		} else {
			along := r.Slopes[kind-1]
			_, p.stretch[i] = c.along(along, r.Coordinates.at(run, along))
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
		p.factor.Set(i, i, p.factor.At(i, i)*(1+c.Jitter)+p.noise[i]+p.stated[i])
	}
	if err := linalg.Cholesky(ctx, p.factor); err != nil {
		return err
	}
	p.weights = append(p.weights[:0], p.y...)
	linalg.SolveVec(linalg.NoTrans, p.factor, p.weights)
	linalg.SolveVec(linalg.Trans, p.factor, p.weights)
	return nil
}

// conditionWithJitter is [posterior.condition] with as much more jitter as it takes, and then
// a check that may also find the matrix singular. All runs together may need more
// jitter than a block of them did.
func (p *posterior) conditionWithJitter(ctx context.Context, r *Runs, c Covariance, widths []int, check func() error) (err error) {
	for ; ; c.Jitter = max(100*c.Jitter, jitter) {
		if err = p.condition(ctx, r, c, widths); err == nil && check != nil {
			err = check()
		}
		if !singular(err) || 100*c.Jitter >= mostJitter {
			return err
		}
	}
}

func singular(err error) bool {
	_, is := errors.AsType[*linalg.NotPositiveError](err)
	return is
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
	if cross.Rows == 1 { // one row does not repay packing the factor for a product
		linalg.SolveVec(linalg.NoTrans, p.factor, cross.Row(0))
	} else {
		linalg.SolveRows(linalg.NoTrans, p.factor, cross)
	}
	for i, prior := range variances {
		variances[i] = math.Max(prior-simd.Dot(cross.Row(i), cross.Row(i)), 0) + p.Jitter*prior
	}
}

// pointsPerTask keeps a task short even at the largest size.
const pointsPerTask = 96

// moments returns the mean and the variance of a fresh run at some coordinates.
func (p *posterior) moments(ctx context.Context, coordinates rows.Matrix) (means, variances []float64, err error) {
	warped := p.Warp(coordinates)
	means, variances = make([]float64, warped.Rows), make([]float64, warped.Rows)
	crosses := make([]linalg.Matrix, parallel.Workers())
	err = parallel.For(ctx, warped.Rows, pointsPerTask, func(worker, lo, hi int) {
		cross := &crosses[worker]
		cross.Resize(hi-lo, len(p.y))
		for i := lo; i < hi; i++ {
			p.kernel.Cross(cross.Row(i-lo), warped.Row(i), p.observations)
			p.kernel.Own(linalg.View(1, 1, variances[i:i+1]), warped.Row(i), nil)
			means[i] = simd.Dot(cross.Row(i-lo), p.weights)
		}
		p.reduce(variances[lo:hi], *cross)
	})
	simd.Add(variances, variances, p.noises(coordinates))
	return means, variances, err
}

// manyMeans is [posterior.means] on all cores.
func (p *posterior) manyMeans(ctx context.Context, warped rows.Matrix) ([]float64, error) {
	const perTask = 512
	means := make([]float64, warped.Rows)
	return means, parallel.For(ctx, warped.Rows, perTask, func(_, lo, hi int) { copy(means[lo:], p.means(warped.Slice(lo, hi))) })
}
