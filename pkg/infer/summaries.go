package infer

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// rowsPerFeature is the fewest made-up sets for each feature of one sort.
const rowsPerFeature = 5

// squared returns the squares of some columns, standardised.
func squared(m rows.Matrix) rows.Matrix {
	squares := m.Clone()
	simd.Mul(squares.Data, m.Data, m.Data)
	return standardised(squares)
}

// summarise reduces data to about one statistic for each parameter: its ridge
// regression on the features (Fearnhead and Prangle 2012). A parameter's square
// is added if that is far easier to predict, as when its sign is lost. The features
// and the result end in a row for the observed data.
func summarise(ctx context.Context, parameters, levels, shapes rows.Matrix) (rows.Matrix, error) {
	const easier = 0.2
	plain := standardised(parameters)
	dim, squares := plain.Cols, squared(plain)
	targets := beside(beside(fitGaussian(plain, nil).whiten(plain), plain), squares)
	best := slices.Repeat([]estimate{{meanSquare: math.Inf(1)}}, targets.Cols)
	for k, more := range []rows.Matrix{rows.New(levels.Rows, 0), shapes, beside(shapes, squared(levels))} {
		if k > 0 && (more.Cols == 0 || rowsPerFeature*more.Cols > parameters.Rows) {
			continue
		}
		if err := crossFit(ctx, beside(levels, more), targets, best); err != nil {
			return rows.Matrix{}, err
		}
	}
	kept := slices.Clone(best[:dim])
	for j := 0; j < dim && squares.Cols == dim; j++ {
		if best[2*dim+j].meanSquare < best[dim+j].meanSquare-easier {
			kept = append(kept, best[2*dim+j])
		}
	}
	return informative(ctx, kept)
}

// estimate is a regression's prediction of one target. A made-up set's leaves that
// set out, so it is distributed as the observed one's is.
type estimate struct {
	// shifts holds how far leaving each set out moved its value.
	values, shifts []float64
	meanSquare     float64
}

// crossFit regresses each column of targets on the features, with many ridges, and
// replaces its best estimate by any that is better.
func crossFit(ctx context.Context, features, targets rows.Matrix, best []estimate) error {
	n, size := targets.Rows, features.Cols
	values, vectors, rotated := make([]float64, size), linalg.New(size, size), linalg.New(size, n+1)
	linalg.Syrk(linalg.Trans, 1, view(features.Slice(0, n)), 0, vectors)
	if err := linalg.Eigen(ctx, values, vectors, vectors); err != nil {
		return err
	}
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, vectors, view(features), 0, rotated)
	products, coefficients := linalg.New(size, targets.Cols), linalg.New(size, targets.Cols)
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, rotated.Slice(0, size, 0, n), view(targets), 0, products)
	fitted, leverages, shifts := rows.New(targets.Cols, n+1), make([]float64, n), make([]float64, n)
	for ridge := 1e-7 * float64(n); ridge < 2*float64(n); ridge *= 10 {
		clear(leverages)
		for k, value := range values {
			simd.Scale(coefficients.Row(k), 1/(value+ridge), products.Row(k))
			simd.AddSquaredDiff(leverages, 1/(value+ridge), rotated.Row(k), 0)
		}
		linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, coefficients, rotated, 0, view(fitted))
		for j, e := range best {
			row, meanSquare := fitted.Row(j), 0.0
			for i, leverage := range leverages {
				missed := (targets.At(i, j) - row[i]) / (1 - leverage)
				row[i], shifts[i], meanSquare = targets.At(i, j)-missed, leverage*missed, meanSquare+missed*missed/float64(n)
			}
			if meanSquare < e.meanSquare {
				best[j] = estimate{append(e.values[:0], row...), append(e.shifts[:0], shifts...), meanSquare}
			}
		}
	}
	return nil
}

// informative returns, as columns, the combinations of some estimates that vary far
// more than their shifts do. Where estimates depend on each other, the others hold
// little but the shifts, and so give away each run's own parameters.
func informative(ctx context.Context, estimates []estimate) (rows.Matrix, error) {
	const leastRatio = 8
	dim, n := len(estimates), len(estimates[0].shifts)
	values, shifts := rows.New(n+1, dim), rows.New(n, dim)
	for j, e := range estimates {
		linalg.Transpose(view(values).Slice(0, n+1, j, j+1), linalg.View(1, n+1, e.values))
		linalg.Transpose(view(shifts).Slice(0, n, j, j+1), linalg.View(1, n, e.shifts))
	}
	white, ratios := fitGaussian(shifts, nil).whiten(values), make([]float64, dim)
	_, vectors := moments(white.Slice(0, n), nil)
	if err := linalg.Eigen(ctx, ratios, vectors, vectors); err != nil {
		return rows.Matrix{}, err
	}
	dropped, _ := slices.BinarySearch(ratios, leastRatio)
	switch dropped {
	case 0:
		return values, nil
	case dim:
		return rows.New(n+1, 0), nil
	}
	kept := rows.New(n+1, dim-dropped)
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, view(white), vectors.Slice(dropped, dim, 0, dim), 0, view(kept))
	return kept, nil
}
