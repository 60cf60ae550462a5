package entropy

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Entropy is an estimate of differential entropy.
type Entropy struct {
	Nats float64
	// Terms holds each point's estimate of −ln density. Their mean is Nats,
	// and exp(term)/n is the volume that the point stands for.
	Terms []float64
}

// StandardError returns the standard error of Nats, taking the terms to be
// independent. Neighbouring terms are not quite, so it is a rough guide.
func (e Entropy) StandardError() float64 {
	return stat.StdErr(stat.StdDev(e.Terms, nil), float64(len(e.Terms)))
}

// Estimate returns the estimate of Kozachenko and Leonenko (1987) for n points
// in m dimensions,
//
//	H = ψ(n) − ψ(k) + ln vₘ + (m/n)·Σ ln rᵢ,
//
// where rᵢ is the distance from point i to its k-th nearest neighbour and vₘ
// is the volume of the ball of radius 1. A radius of zero, which ties give,
// counts as the least radius that is not zero.
func Estimate(ctx context.Context, points rows.Matrix, k int) (Entropy, error) {
	radii, err := radiiOf(ctx, points, k)
	if err != nil {
		return Entropy{}, err
	}
	return fromRadii(radii, k, float64(points.Cols)), nil
}

// radiiOf returns the distance from each point to its k-th neighbour.
func radiiOf(ctx context.Context, points rows.Matrix, k int) ([]float64, error) {
	index, err := NewIndex(ctx, points)
	if err != nil {
		return nil, err
	}
	return index.Radii(ctx, k)
}

// fromRadii is [Estimate] from the distances to the k-th neighbours, for points
// on a surface of the given dimension.
func fromRadii(radii []float64, k int, dimension float64) Entropy {
	terms := make([]float64, len(radii))
	logRadii(terms, radii)
	return fromLogRadii(terms, k, k, dimension)
}

// tie is the radius below which points count as equal: 1/r must not overflow.
const tie = 0x1p-1000

// logRadii sets dst = ln radii, with ties raised to the least other radius.
func logRadii(dst, radii []float64) {
	least := math.Inf(1)
	for _, r := range radii {
		if r < least && r >= tie {
			least = r
		}
	}
	if math.IsInf(least, 1) {
		least = tie
	}
	for i, r := range radii {
		if r < least {
			r = least
		}
		dst[i] = r
	}
	simd.Log(dst, dst)
}

// fromLogRadii turns each point's mean of ln r, over a range of neighbours, into its term.
func fromLogRadii(terms []float64, kFrom, kTo int, dimension float64) Entropy {
	logGamma, _ := math.Lgamma(dimension/2 + 1)
	constant := mathext.Digamma(float64(len(terms))) + dimension/2*math.Log(math.Pi) - logGamma
	for k := kFrom; k <= kTo; k++ {
		constant -= mathext.Digamma(float64(k)) / float64(kTo-kFrom+1)
	}
	simd.Scale(terms, dimension, terms)
	simd.AddConst(terms, constant, terms)
	return Entropy{simd.Sum(terms) / float64(len(terms)), terms}
}

// Gradient returns the mean of [Estimate] over k from kFrom to kTo, and its
// gradient with respect to the points. Several k make it steadier than one.
// Each pair of a point and its neighbour pushes the two apart, as
//
//	∂ ln r/∂xᵢ = (xᵢ − xⱼ)/r² = −∂ ln r/∂xⱼ,
//
// but a tied pair has no direction, and adds nothing.
func Gradient(ctx context.Context, points rows.Matrix, kFrom, kTo int) (Entropy, rows.Matrix, error) {
	if kFrom < 1 || kFrom > kTo {
		return Entropy{}, rows.Matrix{}, fmt.Errorf("%d to %d is not a range of neighbours", kFrom, kTo)
	}
	index, err := NewIndex(ctx, points)
	if err != nil {
		return Entropy{}, rows.Matrix{}, err
	}
	found, err := index.Neighbours(ctx, kTo)
	if err != nil {
		return Entropy{}, rows.Matrix{}, err
	}
	count := float64(kTo - kFrom + 1)
	weight := float64(points.Cols) / (float64(points.Rows) * count)
	gradient := rows.New(points.Rows, points.Cols)
	for i := range points.Rows {
		indices, distances := found.Of(i)
		repel(gradient.Data, points.Data, points.Cols, i, indices[kFrom-1:], distances[kFrom-1:], weight)
	}

	logRadii(found.Distances, found.Distances)
	terms := make([]float64, points.Rows)
	for i := range terms {
		_, logs := found.Of(i)
		terms[i] = simd.Sum(logs[kFrom-1:]) / count
	}
	return fromLogRadii(terms, kFrom, kTo, float64(points.Cols)), gradient, nil
}

// repel adds the weighted gradient of ln r for point i and each of its neighbours.
func repel(gradient, points []float64, dim, i int, neighbours []int32, distances []float64, weight float64) {
	point, own := points[i*dim:][:dim], gradient[i*dim:][:dim]
	for k, r := range distances {
		if r < tie {
			continue
		}
		at, inverse := int(neighbours[k])*dim, 1/r
		from, other := points[at:][:dim], gradient[at:][:dim]
		for c, x := range point {
			push := float64((x - from[c]) * inverse * (weight * inverse))
			own[c] += push
			other[c] -= push
		}
	}
}
