package flow

import (
	"errors"
	"fmt"
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// sharesOf returns the points' weights divided by their sum. nil means equal
// weights. It fails unless there are points, all finite, and weight among them.
func sharesOf(x rows.Matrix, weights []float64) ([]float64, error) {
	if x.Rows == 0 || x.Cols == 0 {
		return nil, errors.New("flow: no points to fit")
	}
	if weights != nil && len(weights) != x.Rows {
		return nil, fmt.Errorf("flow: %d weights for %d points", len(weights), x.Rows)
	}
	if !numeric.Finite(simd.Sum(x.Data[:x.Rows*x.Cols])) {
		return nil, errors.New("flow: a point to fit is not finite")
	}
	shares, total := make([]float64, x.Rows), 0.0
	for i := range shares {
		if shares[i] = 1; weights != nil {
			shares[i] = weights[i]
		}
		if total += shares[i]; shares[i] < 0 {
			total = math.NaN()
		}
	}
	if !numeric.Finite(total) || !numeric.Finite(1/total) {
		return nil, errors.New("flow: weights must be finite, not negative, and not all zero")
	}
	simd.Scale(shares, 1/total, shares)
	return shares, nil
}

// loadShares fills a row with the shares of tile i. It drops those so small
// that their products would be subnormal, and slow.
func loadShares(dst *row, shares []float64, i int) {
	*dst = row{}
	for lane, share := range shares[i*lanes : min((i+1)*lanes, len(shares))] {
		if share > 1e-12 {
			dst[lane] = float32(share)
		}
	}
}
