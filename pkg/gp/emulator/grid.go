package emulator

import (
	"context"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// levels returns the values of a coordinate if the runs share them, as on a
// grid, or else nil.
func (r *Runs) levels(coordinate int) []float64 {
	if distinct := lists.Distinct(rows.Matrix(r.Coordinates).Column(coordinate)); 2*len(distinct) < len(r.folds) {
		return distinct
	}
	return nil
}

// OffGrid is how a fit to runs on a grid predicts between its levels. Leaving
// out one run does not show that: a rough kernel can fill in a missing node
// exactly, and be poor everywhere else. So whole levels are left out.
type OffGrid struct {
	// MeanSquare is that of their standardised residuals, and SquaredError the
	// relative one that they imply over the region. Both are 0 if there is no grid.
	MeanSquare, SquaredError float64
}

// leaveLevelsOut tests the inner levels of each of some coordinates, and returns
// the worst coordinate's result. It follows [posterior.leaveOut], which inverts the factor.
func (p *posterior) leaveLevelsOut(ctx context.Context, r *Runs, fit Fit, coordinates []int) (worst OffGrid, err error) {
	// Putting a level back halves the spacing, which cuts the squared error of a
	// straight line to leastRatio. A smooth kernel promises far more, untested.
	const leastRatio = 1.0 / 16
	for _, c := range coordinates {
		levels := r.levels(c)
		if len(levels) < 4 { // fewer leave a Gap
			continue
		}
		var held heldOut
		for _, level := range levels[1 : len(levels)-1] {
			var observations []int
			for i := range p.y {
				if r.Coordinates.at(p.observations.Point(i), c) == level {
					observations = append(observations, i)
				}
			}
			if held, err = p.appendHeldOut(ctx, held, observations, p.precisionAmong(observations)); err != nil {
				return worst, err
			}
		}
		var squares, errors []float64
		sd, _, _ := r.residuals(fit)
		for _, h := range held {
			_, slope := r.value(r.Observed.at(h.Run, 0))
			squares, errors = append(squares, square(h.Residual)/h.Variance), append(errors, square(h.Residual*slope/sd))
		}
		if len(held) > 0 {
			ratio := fit.RegionVariance / stat.Mean(held.variances(), nil)
			gain := max(ratio, leastRatio)
			worst.MeanSquare = max(worst.MeanSquare, stat.Mean(squares, nil)*gain/ratio)
			worst.SquaredError = max(worst.SquaredError, stat.Mean(errors, nil)*gain)
		}
	}
	return worst, nil
}

// precisionAmong returns the block of K⁻¹ for some observations, in ascending
// order, from the inverted factor.
func (p *posterior) precisionAmong(observations []int) linalg.Matrix {
	const chunk = 256
	block := linalg.New(len(observations), len(observations))
	var part linalg.Matrix
	for lo := observations[0]; lo < p.factor.Rows; lo += chunk {
		part.Resize(min(chunk, p.factor.Rows-lo), len(observations))
		for i := range part.Rows {
			for j, column := range observations {
				part.Set(i, j, p.factor.At(lo+i, column))
			}
		}
		linalg.Syrk(linalg.Trans, 1, part, 1, block)
	}
	return block
}
