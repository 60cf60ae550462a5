package emulator

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/lists"
)

// HeldOut is the prediction of one run's value from the runs in other folds.
type HeldOut struct {
	Run int
	// Residual is the observed value less the predicted one.
	Residual float64
	// Variance is that of the residual, before calibration.
	Variance float64
	// Weight is its share of its fold, so that a cluster counts as one run.
	Weight float64
}

type heldOut []HeldOut

func (held heldOut) variances() (variances []float64) {
	for _, h := range held {
		variances = append(variances, h.Variance)
	}
	return variances
}

func (held heldOut) weights() (weights []float64) {
	for _, h := range held {
		weights = append(weights, h.Weight)
	}
	return weights
}

// leaveOut predicts every value without the observations in its fold, its own
// derivatives and its replicates among them. For those observations B the
// residuals are (K⁻¹)_BB⁻¹·α_B, with covariance (K⁻¹)_BB⁻¹. It uses up the factor.
func (p *posterior) leaveOut(ctx context.Context, r *Runs) ([]HeldOut, error) {
	if len(r.folds) <= 2 {
		return nil, nil // no other fold to predict from
	}
	if err := linalg.InvertLower(ctx, p.factor, p.factor); err != nil {
		return nil, err
	}
	var (
		held  []HeldOut
		block linalg.Matrix
		err   error
	)
	all := lists.UpTo(len(p.y))
	for fold := 0; fold < len(r.folds)-1 && err == nil; fold++ {
		lo, _ := p.observations.Span(r.folds[fold])
		_, hi := p.observations.Span(r.folds[fold+1] - 1)
		block.Resize(hi-lo, hi-lo)
		linalg.Syrk(linalg.Trans, 1, p.factor.Slice(lo, p.factor.Rows, lo, hi), 0, block)
		held, err = p.appendHeldOut(ctx, held, all[lo:hi], block)
	}
	return held, err
}

// appendHeldOut leaves out some observations together, given their block of K⁻¹,
// which it overwrites.
func (p *posterior) appendHeldOut(ctx context.Context, held []HeldOut, observations []int, block linalg.Matrix) ([]HeldOut, error) {
	if err := linalg.Cholesky(ctx, block); err != nil {
		return nil, err
	}
	residuals := lists.Pick(p.weights, observations)
	linalg.SolveVec(linalg.NoTrans, block, residuals)
	linalg.SolveVec(linalg.Trans, block, residuals)
	if err := linalg.CholeskyInverse(ctx, block, block); err != nil {
		return nil, err
	}
	before := len(held)
	for i, observation := range observations {
		if p.observations.Kind(observation) == 0 {
			held = append(held, HeldOut{Run: p.observations.Point(observation), Residual: residuals[i], Variance: block.At(i, i)})
		}
	}
	for i := before; i < len(held); i++ {
		held[i].Weight = 1 / float64(len(held)-before)
	}
	return held, nil
}

// residuals returns the standard deviation of the values that a fit left out,
// in the user's units, and their residuals and standard errors over that.
func (r *Runs) residuals(fit Fit) (sd float64, residuals, errors []float64) {
	var values []float64
	for _, h := range fit.HeldOut {
		z := r.Observed.at(h.Run, 0)
		observed, slope := r.value(z)
		predicted, _ := r.expected(z-h.Residual, fit.noiseAt(r.Coordinates.row(h.Run)))
		values, residuals = append(values, observed), append(residuals, observed-predicted)
		errors = append(errors, slope*r.standardError(h.Run, 0))
	}
	size := cmp.Or(floats.Norm(values, math.Inf(1)), 1) // squares of the values might overflow
	floats.Scale(1/size, values)
	sd = cmp.Or(size*stat.PopStdDev(values, fit.HeldOut.weights()), r.Scale)
	floats.Scale(1/sd, residuals)
	floats.Scale(1/sd, errors)
	return sd, residuals, errors
}

// leftOutError returns the standard deviation of the values, and the root mean
// square of a fit's residuals over that.
func (r *Runs) leftOutError(fit Fit) (sd, relative float64) {
	sd, residuals, _ := r.residuals(fit)
	floats.Mul(residuals, residuals)
	return sd, math.Sqrt(stat.Mean(residuals, fit.HeldOut.weights()))
}

// weightedError is the relative leftOutError with less weight on values that
// have a large standard error s. It is exp(½·(D − 1)), where D is the least over
// τ of the mean of ln(s² + τ²) + residual²/(s² + τ²).
func (r *Runs) weightedError(fit Fit) float64 {
	_, plain := r.leftOutError(fit)
	if r.Errors.Rows == 0 || plain == 0 {
		return plain
	}
	_, residuals, errors := r.residuals(fit)
	least, terms, weights := math.Inf(1), make([]float64, len(errors)), fit.HeldOut.weights()
	for tau := min(plain, 1e6); tau > 1e-6*plain; tau *= 0.9 {
		for i, residual := range residuals {
			spread := math.Hypot(errors[i], tau)
			terms[i] = 2*math.Log(spread) + square(residual/spread)
		}
		least = min(least, stat.Mean(terms, weights))
	}
	return math.Exp((least - 1) / 2)
}
