package sampler

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Shares turns the logarithms of weights, in place, into shares that add up to
// 1. At least one must be finite, and the others may be −Inf.
func Shares(logs []float64) []float64 {
	simd.AddConst(logs, -simd.Greatest(logs), logs)
	simd.Exp(logs, logs)
	simd.Scale(logs, 1/simd.Sum(logs), logs)
	return logs
}

// CappedShares is [Shares] with none of the n much above 1/√n, so that one
// stray run cannot take over (Ionides 2008).
func CappedShares(logs []float64) []float64 {
	shares := Shares(logs)
	limit := 1 / math.Sqrt(float64(len(shares)))
	for pass := 0; pass < 30 && simd.Greatest(shares) > 1.2*limit; pass++ {
		for i, share := range shares {
			shares[i] = min(share, limit)
		}
		simd.Scale(shares, 1/simd.Sum(shares), shares)
	}
	return shares
}

// Temper returns the shares of the weights raised to a power, and that power:
// the greatest, up to 1, that leaves them worth size equal ones. A weight of 0
// stays 0. It leaves logs alone.
func Temper(logs []float64, size float64) (shares []float64, power float64) {
	shares = Shares(slices.Clone(logs))
	if EffectiveSize(shares) >= size {
		return shares, 1
	}
	low, high := 0.0, 1.0
	for range 20 {
		power = (low + high) / 2
		if simd.Scale(shares, power, logs); EffectiveSize(Shares(shares)) >= size {
			low = power
		} else {
			high = power
		}
	}
	return shares, power
}

// EffectiveSize is the number of equal points that shares are worth (Kish).
func EffectiveSize(shares []float64) float64 { return 1 / floats.Dot(shares, shares) }

// Thin keeps about n of the weighted points without changing what they stand
// for: each light one is kept, at weight 1/n, with probability n times its share.
func Thin(points rows.Matrix, shares []float64, n int) (rows.Matrix, []float64) {
	kept, weights := Thinned(shares, n)
	return points.Pick(kept), weights
}

// Thinned lists the points that [Thin] keeps, and their weights.
func Thinned(shares []float64, n int) (kept []int, weights []float64) {
	least, carried := 1/float64(n), 0.5/float64(n)
	kept, weights = make([]int, 0, min(len(shares), n+1)), make([]float64, 0, min(len(shares), n+1))
	for i, share := range shares {
		if share >= least {
			kept, weights = append(kept, i), append(weights, share)
		} else if carried += share; carried >= least {
			kept, weights, carried = append(kept, i), append(weights, least), carried-least
		}
	}
	return kept, weights
}
