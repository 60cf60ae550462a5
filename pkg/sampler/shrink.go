package sampler

import (
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// shrink replaces estimates, each with the given standard error, by their
// posterior means. Their prior is a mixture of normals about 0, of every width
// from none up, whose weights are fitted to the estimates themselves (Stephens
// 2017). So a few large values stay, many small ones that agree stay in part,
// and noise alone goes to 0.
func shrink(estimates []float64, standardError float64) {
	const iterations, nullCounts = 8, 3                  // the second favours 0, as if that many more had been seen there
	variances := [...]float64{0, 1, 4, 16, 64, 512, 1e5} // in squared standard errors
	n := len(estimates)
	squares, totals := make([]float64, n), make([]float64, n)
	for j, v := range estimates {
		squares[j] = min(v*v/(standardError*standardError), 1e6)
	}
	var likelihoods [len(variances)][]float64
	var weights [len(variances)]float64
	for k, v := range variances {
		likelihoods[k], weights[k] = make([]float64, n), 1/(2+v)
		simd.Scale(likelihoods[k], -0.5/(1+v), squares)
		simd.AddConst(likelihoods[k], -math.Log1p(v)/2, likelihoods[k])
		simd.Exp(likelihoods[k], likelihoods[k])
	}
	posterior := squares
	for pass := 0; ; pass++ {
		clear(totals)
		for k, w := range weights {
			simd.Axpy(totals, w, likelihoods[k])
		}
		if pass == iterations {
			break
		}
		for k := range weights {
			simd.Div(posterior, likelihoods[k], totals)
			weights[k] = weights[k]*simd.Sum(posterior) + 1e-9
		}
		weights[0] += nullCounts
	}
	clear(posterior)
	for k, v := range variances {
		simd.Axpy(posterior, weights[k]*v/(1+v), likelihoods[k])
	}
	simd.Div(posterior, posterior, totals)
	simd.Mul(estimates, estimates, posterior)
}

// spike returns the variance to expect along an eigenvector of a sample
// covariance, from its eigenvalue. Both are in units of the variance in most
// directions, and ratio is the dimension over the number of points. Within the
// range that chance gives (Marchenko and Pastur), it is 1. Beyond, the eigenvalue
// overstates the true one, and the vector is partly noise (Donoho, Gavish and
// Johnstone 2018).
func spike(eigenvalue, ratio float64) float64 {
	root := math.Sqrt(ratio)
	if eigenvalue <= (1+root)*(1+root) && (ratio >= mostRatio || eigenvalue >= (1-root)*(1-root)) {
		return 1
	}
	middle := eigenvalue + 1 - ratio
	truth := (middle + math.Copysign(math.Sqrt(max(middle*middle-4*eigenvalue, 0)), eigenvalue-1)) / 2
	aligned := (1 - ratio/((truth-1)*(truth-1))) / (1 + ratio/(truth-1))
	return truth*aligned + 1 - aligned
}

// mostRatio is the dimension over the number of points from which a narrow
// direction cannot be told from a lack of points.
const mostRatio = 0.5
