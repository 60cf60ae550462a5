package emulator

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
)

// HeldOut is the prediction of one run's value from the runs at other places.
type HeldOut struct {
	Run int
	// Residual is the observed value less the predicted one.
	Residual float64
	// Variance is that of the residual, before calibration.
	Variance float64
}

// leaveOut predicts every value without the observations at its place, its own
// derivatives and its replicates among them. For those observations B the
// residuals are (K⁻¹)_BB⁻¹·α_B, with covariance (K⁻¹)_BB⁻¹. It uses up the factor.
func (p *posterior) leaveOut(ctx context.Context, r *Runs) ([]HeldOut, error) {
	if len(r.sites) <= 2 {
		return nil, nil // no other place to predict from
	}
	if err := linalg.InvertLower(ctx, p.factor, p.factor); err != nil {
		return nil, err
	}
	var (
		held  []HeldOut
		block linalg.Matrix
	)
	for site := range len(r.sites) - 1 {
		lo, _ := p.observations.Span(r.sites[site])
		_, hi := p.observations.Span(r.sites[site+1] - 1)
		block.Resize(hi-lo, hi-lo)
		linalg.Syrk(linalg.Trans, 1, p.factor.Slice(lo, p.factor.Rows, lo, hi), 0, block)
		if err := linalg.Cholesky(ctx, block); err != nil {
			return nil, err
		}
		residuals := slices.Clone(p.weights[lo:hi])
		linalg.SolveVec(linalg.NoTrans, block, residuals)
		linalg.SolveVec(linalg.Trans, block, residuals)
		if err := linalg.CholeskyInverse(ctx, block, block); err != nil {
			return nil, err
		}
		for i, residual := range residuals {
			if p.observations.Kind(lo+i) == 0 {
				held = append(held, HeldOut{p.observations.Point(lo + i), residual, block.At(i, i)})
			}
		}
	}
	return held, nil
}

func heldOutError(held []HeldOut) float64 {
	sum := 0.0
	for _, h := range held {
		sum += h.Residual * h.Residual
	}
	return math.Sqrt(sum / float64(max(len(held), 1)))
}

// weightedError is heldOutError with less weight on values that have a large
// standard error s. It is exp(½·(D − 1)), where D is the least over τ of the
// mean of ln(s² + τ²) + residual²/(s² + τ²).
func (r *Runs) weightedError(held []HeldOut) float64 {
	plain := heldOutError(held)
	if r.Errors.Rows == 0 || plain == 0 {
		return plain
	}
	least := math.Inf(1)
	for tau := plain; tau > 1e-6*plain; tau *= 0.9 {
		sum := 0.0
		for _, h := range held {
			spread := math.Hypot(r.standardError(h.Run, 0), tau)
			sum += 2*math.Log(spread) + h.Residual*h.Residual/(spread*spread)
		}
		least = min(least, sum/float64(len(held)))
	}
	return math.Exp((least - 1) / 2)
}
