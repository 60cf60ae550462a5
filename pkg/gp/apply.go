package gp

import (
	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// Apply multiplies a covariance matrix by a vector without forming the matrix.
// Row b and column j of dst get Σ weights[r]·cov(observation r, kind b at point
// j), with no nugget. dst has a row for each kind, or the first row alone: with
// weights K⁻¹y, that row is the posterior mean.
func (k *Kernel) Apply(dst Matrix, p Points, weights []float64, o *Observations) {
	for lo := 0; lo < p.Len(); lo += strip {
		hi := min(lo+strip, p.Len())
		k.applyStrip(dst.Slice(0, dst.Rows, lo, hi), p.Slice(lo, hi), weights, o)
	}
}

func (k *Kernel) applyStrip(dst linalg.Matrix, p Points, weights []float64, o *Observations) {
	for b := range dst.Rows {
		clear(dst.Row(b))
	}
	terms := len(k.trend)
	x, byKind := make([]float64, p.Dim()), make([]float64, 1+len(o.Slopes))
	f, sum := make([]float64, terms), make([]float64, terms)
	s := borrow()
	defer s.release()
	for i := range o.Points.Len() {
		o.Points.read(x, i)
		clear(byKind)
		for r := o.starts[i]; r < o.starts[i+1]; r++ {
			byKind[o.kinds[r]] = weights[r]
			if terms > 1 || o.kinds[r] == 0 {
				k.trend.at(f, x, o.Slopes, o.kinds[r])
				simd.Axpy(sum, weights[r], f)
			}
		}
		s.used = 0
		if smooth, ok := k.correlation.(radial); ok && len(o.Slopes) > 0 {
			smooth.apply(dst, byKind, x, p, o.Slopes, s)
		} else {
			row := s.matrix(1, p.Len())
			k.correlation.fill(block{row, p.Len(), 0, p.Len()}, x, p, nil, s)
			simd.Axpy(dst.Row(0), byKind[0], row.Data)
		}
	}
	if terms > 0 {
		linalg.Gemv(linalg.NoTrans, 1, k.trendPrior, sum, 0, f)
		for b := range dst.Rows {
			k.addPolynomial(dst.Row(b), f, p, direction(o.Slopes, b), s.vector(p.Len()))
		}
	}
}

// apply adds the share of one point x, whose kinds have weights α. With
// t = Σ αₐ·uₐ, the values gain α₀·φ + t·φ′, and the derivatives along b gain
// −(α₀·φ′ + t·φ″)·uᵦ − 2·wᵦ·αᵦ·φ′.
func (r radial) apply(dst linalg.Matrix, alpha, x []float64, p Points, slopes []int, s *scratch) {
	phi, t := s.matrix(3, p.Len()), s.zeros(p.Len())
	u := r.evaluate(phi, x, p, slopes, s)
	for a := range slopes {
		simd.Axpy(t, alpha[1+a], u.Row(a))
	}
	simd.Axpy(dst.Row(0), alpha[0], phi.Row(0))
	simd.MulAdd(dst.Row(0), t, phi.Row(1), dst.Row(0))
	simd.Mul(t, t, phi.Row(2))
	simd.Axpy(t, alpha[0], phi.Row(1))
	simd.Scale(t, -1, t)
	for b := 1; b < dst.Rows; b++ {
		simd.MulAdd(dst.Row(b), t, u.Row(b-1), dst.Row(b))
		simd.Axpy(dst.Row(b), -2*r.weights[slopes[b-1]]*alpha[b], phi.Row(1))
	}
}
