package design

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// MaxReadSites bounds the sites whose covariance is estimated from readings.
const MaxReadSites = 2000

// EstimateCovariance returns the covariance of the columns of some readings, in
// which NaN is a gap. Each column needs two readings that differ.
//
// It is the normal model's estimate by expectation-maximisation, which allows
// for gaps that depend on what other sites read, and is always positive
// definite. Correlations are shrunk towards zero as if the table had a few more
// rows, in which the sites were independent.
func EstimateCovariance(ctx context.Context, readings rows.Matrix) (linalg.Matrix, error) {
	const mostRounds, settled = 50, 1e-3
	n := readings.Cols
	centres, scales := make([]float64, n), make([]float64, n)
	for j := range n {
		centres[j], scales[j] = stat.MeanStdDev(slices.DeleteFunc(readings.Column(j), math.IsNaN), nil)
	}
	var standard rows.Matrix
	for i := range readings.Rows {
		if row := slices.Clone(readings.Row(i)); slices.ContainsFunc(row, numeric.Finite) {
			floats.Sub(row, centres)
			floats.Div(row, scales)
			standard.Append(row)
		}
	}
	mean, covariance := make([]float64, n), linalg.New(n, n)
	for j := range n {
		covariance.Set(j, j, 1)
	}
	for round, change := 0, 1.0; round < mostRounds && change > settled; round++ {
		next, err := reestimate(ctx, standard, mean, covariance)
		if err != nil {
			return next, err
		}
		change, covariance = floats.Distance(next.Data, covariance.Data, math.Inf(1)), next
	}
	for i := range n {
		floats.Mul(covariance.Row(i), scales)
		floats.Scale(scales[i], covariance.Row(i))
	}
	return covariance, nil
}

// independentRows keeps a covariance of more sites than times invertible.
const independentRows = 4

// reestimate makes one round. It updates the mean, and returns the new covariance.
// With P the precision, the gaps g of a row x have the covariance P_gg⁻¹ and the
// mean μ_g − P_gg⁻¹·P_go·(x_o − μ_o).
func reestimate(ctx context.Context, readings rows.Matrix, mean []float64, covariance linalg.Matrix) (linalg.Matrix, error) {
	n, count := readings.Cols, float64(readings.Rows)
	precision, err := inverse(ctx, covariance)
	if err != nil {
		return precision, err
	}
	filled, scatter, shift := linalg.New(readings.Rows, n), linalg.New(n, n), make([]float64, n)
	for i := range readings.Rows {
		row := floats.SubTo(filled.Row(i), readings.Row(i), mean)
		gaps := slices.DeleteFunc(lists.UpTo(n), func(j int) bool { return !math.IsNaN(row[j]) })
		block, pull := linalg.New(len(gaps), len(gaps)), make([]float64, len(gaps))
		for _, j := range gaps {
			row[j] = 0
		}
		for a, j := range gaps {
			copy(block.Row(a), lists.Pick(precision.Row(j), gaps))
			pull[a] = floats.Dot(precision.Row(j), row)
		}
		if len(gaps) > 0 {
			if block, err = inverse(ctx, block); err != nil {
				return block, err
			}
		}
		for a, j := range gaps {
			row[j] = -floats.Dot(block.Row(a), pull)
			for b, k := range gaps {
				scatter.Row(j)[k] += block.At(a, b)
			}
		}
		floats.AddScaled(shift, 1/count, row)
	}
	linalg.Syrk(linalg.Trans, 1, filled, 1, scatter)
	linalg.Mirror(scatter)
	linalg.Ger(-count, shift, shift, scatter)
	floats.Add(mean, shift)
	for i := range n {
		variance := scatter.At(i, i) / count
		floats.Scale(1/(count+independentRows), scatter.Row(i))
		scatter.Set(i, i, variance)
	}
	return scatter, ctx.Err()
}

func inverse(ctx context.Context, a linalg.Matrix) (linalg.Matrix, error) {
	factor, inverted := linalg.New(a.Rows, a.Rows), linalg.New(a.Rows, a.Rows)
	linalg.Copy(factor, a)
	if err := linalg.Cholesky(ctx, factor); err != nil {
		return inverted, err
	}
	err := linalg.CholeskyInverse(ctx, inverted, factor)
	linalg.Mirror(inverted)
	return inverted, err
}
