package gp

import (
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// radial is a differentiable kernel φ(s) of the squared distance s = Σ w·d²,
// where d = x − p. With u = ∂s/∂x = 2·w·d,
//
//	cov(∂ₐy(x), y(p))   =  φ′·uₐ
//	cov(y(x), ∂ᵦy(p))   = −φ′·uᵦ
//	cov(∂ₐy(x), ∂ᵦy(p)) = −φ″·uₐ·uᵦ − 2·wₐ·δₐᵦ·φ′
type radial struct {
	variance float64
	profile  profile
	weights  []float64 // w, for each coordinate
	owners   []int     // the input of each coordinate
	exponent float64   // w = θ^exponent
}

// profile sets row i of phi to variance·φ⁽ⁱ⁾(s), for up to four rows. It may
// overwrite s.
type profile func(phi linalg.Matrix, s []float64, variance float64, work *scratch)

func newRadial(kind string, variance float64, theta []float64, owners []int) radial {
	r := radial{variance, gaussianProfile, make([]float64, len(owners)), owners, 1}
	switch kind {
	case Matern32:
		r.profile, r.exponent = matern32Profile, 2
	case Matern52:
		r.profile, r.exponent = matern52Profile, 2
	}
	for c, input := range owners {
		r.weights[c] = math.Pow(theta[input], r.exponent)
	}
	return r
}

func gaussianProfile(phi linalg.Matrix, s []float64, variance float64, _ *scratch) {
	linalg.Decay(phi.Row(0), s, variance)
	for i := 1; i < phi.Rows; i++ {
		simd.Scale(phi.Row(i), -1, phi.Row(i-1))
	}
}

func matern32Profile(phi linalg.Matrix, s []float64, variance float64, work *scratch) {
	a, e := maternParts(s, 3, variance, work)
	simd.MulAdd(phi.Row(0), a, e, e)
	if phi.Rows > 1 {
		simd.Scale(phi.Row(1), -3.0/2, e)
	}
	if phi.Rows > 2 {
		overDistance(phi.Row(2), 9.0/4, e, a, 1)
	}
	if phi.Rows > 3 {
		overDistance(phi.Row(3), -27.0/8, phi.Row(0), a, 3)
	}
}

func matern52Profile(phi linalg.Matrix, s []float64, variance float64, work *scratch) {
	a, e := maternParts(s, 5, variance, work)
	value := phi.Row(0)
	simd.Scale(value, 1.0/3, a)
	simd.MulAdd(value, value, a, a)
	simd.MulAdd(value, value, e, e)
	if phi.Rows > 1 {
		simd.MulAdd(phi.Row(1), a, e, e)
		simd.Scale(phi.Row(1), -5.0/6, phi.Row(1))
	}
	if phi.Rows > 2 {
		simd.Scale(phi.Row(2), 25.0/12, e)
	}
	if phi.Rows > 3 {
		overDistance(phi.Row(3), -125.0/24, e, a, 1)
	}
}

// maternParts returns a = √(order·s), in place of s, and variance·exp(−a).
func maternParts(s []float64, order, variance float64, work *scratch) (a, e []float64) {
	simd.Scale(s, order, s)
	simd.Sqrt(s, s)
	e = work.vector(len(s))
	linalg.Decay(e, s, variance)
	return s, e
}

// overDistance sets dst = factor·x/a^power, and 0 where a vanishes: such a term
// is only ever multiplied by a higher power of the distance.
func overDistance(dst []float64, factor float64, x, a []float64, power int) {
	simd.Scale(dst, factor, x)
	for range power {
		simd.Div(dst, dst, a)
	}
	for j, distance := range a {
		if distance < 1e-50 {
			dst[j] = 0
		}
	}
}

// evaluate fills phi with φ and its derivatives, and returns u for each slope.
func (r radial) evaluate(phi linalg.Matrix, x []float64, p Points, slopes []int, s *scratch) linalg.Matrix {
	squared := s.vector(p.Len())
	linalg.SquaredDistances(squared, p.byColumn, x, r.weights)
	r.profile(phi, squared, r.variance, s)
	u := s.matrix(len(slopes), p.Len())
	for a, c := range slopes {
		difference(u.Row(a), 2*r.weights[c], x[c], p.Column(c))
	}
	return u
}

func (r radial) values(dst, x []float64, p Points, s *scratch) {
	squared := s.vector(len(dst))
	linalg.SquaredDistances(squared, p.byColumn, x, r.weights)
	r.profile(linalg.View(1, len(dst), dst), squared, r.variance, s)
}

func (r radial) fill(dst block, x []float64, p Points, slopes []int, s *scratch) {
	if len(slopes) == 0 {
		r.values(dst.at(0, 0), x, p, s)
		return
	}
	phi, bend := s.matrix(3, p.Len()), s.vector(p.Len())
	u := r.evaluate(phi, x, p, slopes, s)
	copy(dst.at(0, 0), phi.Row(0))
	for a, c := range slopes {
		simd.Mul(bend, phi.Row(1), u.Row(a))
		simd.Scale(dst.at(0, 1+a), -1, bend)
		if dst.Rows == 1 {
			continue
		}
		copy(dst.at(1+a, 0), bend)
		simd.Mul(bend, phi.Row(2), u.Row(a))
		simd.Scale(bend, -1, bend)
		for b := range slopes {
			simd.Mul(dst.at(1+a, 1+b), bend, u.Row(b))
		}
		simd.Axpy(dst.at(1+a, 1+a), -2*r.weights[c], phi.Row(1))
	}
}

// among sets the lower triangle of dst to the covariances of the values at p,
// plus a constant. Short rows are joined, so that each pass fills the vectors.
func (r radial) among(dst linalg.Matrix, p Points, constant float64, s *scratch) {
	x, squared, phi := s.vector(p.Dim()), s.vector(strip+p.Len()), s.vector(strip+p.Len())
	work := borrow()
	defer work.release()
	for first, next := 0, 0; first < p.Len(); first = next {
		n := 0
		for ; next < p.Len() && n < strip; next++ {
			p.read(x, next)
			linalg.SquaredDistances(squared[n:n+next+1], p.Slice(0, next+1).byColumn, x, r.weights)
			n += next + 1
		}
		r.profile(linalg.View(1, n, phi), squared[:n], r.variance, work)
		work.used = 0
		for i, at := first, 0; i < next; i, at = i+1, at+i+1 {
			simd.AddConst(dst.Row(i)[:i+1], constant, phi[at:])
		}
	}
}

// pull differentiates F = Σ W∘K = W₀₀·φ + L·φ′ − Q·φ″ through s and u, where
//
//	L = Σ (Wₐ₀ − W₀ₐ)·uₐ − 2·Σ wₐ·Wₐₐ    Q = Σ Wₐᵦ·uₐ·uᵦ
func (r radial) pull(byPoint, byLogTheta []float64, weights block, x []float64, p Points, slopes []int, s *scratch) {
	n := p.Len()
	phi := s.matrix(2+2*min(len(slopes), 1), n)
	u := r.evaluate(phi, x, p, slopes, s)
	byS, linear, twiceQ := s.vector(n), s.zeros(n), s.zeros(n)
	odd, even, byU := s.vector(n), s.vector(n), s.vector(n)
	for a, c := range slopes {
		simd.Sub(odd, weights.at(1+a, 0), weights.at(0, 1+a))
		clear(even)
		for b := range slopes {
			simd.MulAdd(even, weights.at(1+a, 1+b), u.Row(b), even)
			simd.MulAdd(even, weights.at(1+b, 1+a), u.Row(b), even)
		}
		simd.MulAdd(linear, odd, u.Row(a), linear)
		simd.Axpy(linear, -2*r.weights[c], weights.at(1+a, 1+a))
		simd.MulAdd(twiceQ, even, u.Row(a), twiceQ)
		simd.Mul(byU, odd, phi.Row(1))
		simd.Mul(even, even, phi.Row(2))
		simd.Sub(byU, byU, even)
		byPoint[c] += 2 * r.weights[c] * simd.Sum(byU)
		byLogTheta[r.owners[c]] += r.exponent *
			(simd.Dot(byU, u.Row(a)) - 2*r.weights[c]*simd.Dot(phi.Row(1), weights.at(1+a, 1+a)))
	}
	simd.Mul(byS, weights.at(0, 0), phi.Row(1))
	if len(slopes) > 0 {
		simd.MulAdd(byS, linear, phi.Row(2), byS)
		simd.Scale(twiceQ, -0.5, twiceQ)
		simd.MulAdd(byS, twiceQ, phi.Row(3), byS)
	}
	gap, product := odd, even
	for c, w := range r.weights {
		simd.AddConst(gap, -x[c], p.Column(c))
		simd.Mul(product, byS, gap)
		byPoint[c] -= 2 * w * simd.Sum(product)
		byLogTheta[r.owners[c]] += r.exponent * w * simd.Dot(product, gap)
	}
}
