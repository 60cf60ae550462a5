package flow

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

const (
	leastVariance = 1e-12 // about what float32 resolves at unit size
	leastMass     = 1e-6  // a lighter component is empty
)

// estimate is a component's weighted mean and covariance, before shrinkage.
type estimate struct {
	mass       float64
	size       float64 // Kish's effective number of points
	mean       []float64
	covariance linalg.Matrix // its lower triangle
}

// maximise returns the mixture that the moments, taken about old, call for.
func (s *sample) maximise(ctx context.Context, old Mixture, sums moments, addedVariance float64) (Mixture, error) {
	var estimates []estimate
	pooled := make([]float64, old.dim())
	for k, c := range old {
		if float64(sums.of(k)[0]) > leastMass {
			e := sums.estimate(k, c.Mean)
			for j := range pooled {
				pooled[j] += e.mass * e.covariance.At(j, j)
			}
			estimates = append(estimates, e)
		}
	}
	if len(estimates) == 0 {
		return nil, errors.New("flow: the points are too far apart, or too far from the start, to fit a mixture")
	}
	// With a point or two for each component, only the whole sample has a spread.
	simd.Axpy(pooled, math.Pow(min(1, float64(len(estimates))*simd.Dot(s.shares, s.shares)), 2), s.variance)

	m := make(Mixture, len(estimates))
	for k, e := range estimates {
		factor, err := e.shrunkFactor(ctx, pooled, addedVariance)
		if err != nil {
			return nil, err
		}
		m[k] = Component{Weight: e.mass, Mean: e.mean, Factor: factor}
	}
	return m, nil
}

func (m moments) estimate(k int, oldMean []float64) estimate {
	dim, sums := len(oldMean), m.of(k)
	mass := float64(sums[0])
	e := estimate{mass, max(1, mass*mass/float64(m.overlap[k])), make([]float64, dim), linalg.New(dim, dim)}
	for i := range dim {
		r := sums[(i+1)*m.side:]
		e.mean[i] = float64(r[0]) / mass
		for j := range i + 1 {
			e.covariance.Set(i, j, float64(r[j+1])/mass-e.mean[i]*e.mean[j])
		}
		e.covariance.Set(i, i, max(e.covariance.At(i, i), leastVariance))
	}
	simd.Add(e.mean, e.mean, oldMean)
	return e
}

// shrunkFactor returns the Cholesky factor of the covariance, with its
// variances drawn towards the pooled ones and its correlations towards 0. Each
// moves by the share of its distance from there that chance would explain
// (Schäfer and Strimmer 2005), so a narrow ridge that the points bear out
// stays narrow.
func (e estimate) shrunkFactor(ctx context.Context, pooled []float64, addedVariance float64) ([][]float64, error) {
	dim := len(pooled)
	stretch := e.varianceStretch(pooled)
	factor := linalg.New(dim, dim)
	for shrinkage := e.correlationShrinkage(); ; shrinkage = min(1, 10*shrinkage) {
		for i := range dim {
			for j := range i {
				factor.Set(i, j, (1-shrinkage)*stretch[i]*stretch[j]*e.covariance.At(i, j))
			}
			factor.Set(i, i, stretch[i]*stretch[i]*e.covariance.At(i, i)+addedVariance)
		}
		err := linalg.Cholesky(ctx, factor)
		if err == nil {
			break
		}
		if ctx.Err() != nil || !(shrinkage < 1) { // otherwise rounding left it indefinite
			return nil, err
		}
	}
	triangle := make([][]float64, dim)
	for i := range triangle {
		triangle[i] = slices.Clip(factor.Row(i)[:i+1])
	}
	return triangle, nil
}

// varianceStretch returns the factor by which each standard deviation changes.
// The logarithm of a variance from n points has a variance of about 2/n.
func (e estimate) varianceStretch(pooled []float64) []float64 {
	prior := 4 / ((2 + e.size) * (2 + e.size)) // a lone point has no spread of its own
	stretch, logRatios := make([]float64, len(pooled)), make([]float64, len(pooled))
	for j, target := range pooled {
		own := e.covariance.At(j, j)
		blend := own + prior*(target-own)
		stretch[j], logRatios[j] = blend/own, math.Log(target/blend)
	}
	shrinkage := min(1, 2*float64(len(pooled))/e.size/simd.Dot(logRatios, logRatios))
	for j := range stretch {
		stretch[j] = math.Sqrt(stretch[j] * math.Exp(shrinkage*logRatios[j]))
	}
	return stretch
}

// correlationShrinkage uses that a correlation r from n points has a variance
// of about (1 − r²)²/n. Its floor serves points too few to span the space.
func (e estimate) correlationShrinkage() float64 {
	dim := len(e.mean)
	noise, signal := 0.0, math.SmallestNonzeroFloat64
	for i := range dim {
		for j, c := range e.covariance.Row(i)[:i] {
			squared := c * c / (e.covariance.At(i, i) * e.covariance.At(j, j))
			noise += (1 - squared) * (1 - squared) / e.size
			signal += squared
		}
	}
	floor := math.Pow(float64(dim)/(float64(dim)+e.size), 2)
	return min(1, max(noise/signal, floor, 1e-6))
}
