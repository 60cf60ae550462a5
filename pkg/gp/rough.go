package gp

import (
	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// The kernels of this file have no derivative observations. Where one has a
// kink, its gradient is the mean of the two sides.

// powerExponential is variance·exp(−Σ θ·|d|^power), for a power below 2.
type powerExponential struct {
	variance, power float64
	theta           []float64
	widths          []int
}

// squared sets dst to the squared distance over the coordinates of one input.
func squared(dst, x []float64, p Points, first, width int) {
	clear(dst)
	for c := first; c < first+width; c++ {
		simd.AddSquaredDiff(dst, 1, p.Column(c), x[c])
	}
}

// raise sets dst = |d|^power, given d².
func (e powerExponential) raise(dst, squares []float64) {
	if e.power == 1 {
		simd.Sqrt(dst, squares)
		return
	}
	simd.Log(dst, squares)
	simd.Scale(dst, e.power/2, dst)
	simd.Exp(dst, dst)
}

func (e powerExponential) values(dst, x []float64, p Points, s *scratch) {
	clear(dst)
	term, first := s.vector(p.Len()), 0
	for input, width := range e.widths {
		if width == 1 && e.power == 1 {
			simd.AddAbsDiff(dst, e.theta[input], p.Column(first), x[first])
		} else {
			squared(term, x, p, first, width)
			e.raise(term, term)
			simd.Axpy(dst, e.theta[input], term)
		}
		first += width
	}
	linalg.Decay(dst, dst, e.variance)
}

func (e powerExponential) fill(dst block, x []float64, p Points, _ []int, s *scratch) {
	e.values(dst.at(0, 0), x, p, s)
}

func (e powerExponential) pull(byPoint, byLogTheta []float64, weights block, x []float64, p Points, _ []int, s *scratch) {
	weighted, squares, term := s.vector(p.Len()), s.vector(p.Len()), s.vector(p.Len())
	e.values(weighted, x, p, s)
	simd.Mul(weighted, weighted, weights.at(0, 0))
	first := 0
	for input, width := range e.widths {
		squared(squares, x, p, first, width)
		e.raise(term, squares)
		simd.Mul(term, term, weighted)
		byLogTheta[input] -= e.theta[input] * simd.Sum(term)
		overDistance(term, -e.theta[input]*e.power, term, squares, 1)
		for c := first; c < first+width; c++ {
			difference(squares, 1, x[c], p.Column(c))
			byPoint[c] += simd.Dot(term, squares)
		}
		first += width
	}
}

// brownian is variance·Π min(x, p).
type brownian struct{ variance float64 }

// product sets dst to the kernel without the factor of one coordinate.
func (b brownian) product(dst, x []float64, p Points, without int, s *scratch) {
	factor := s.vector(len(dst))
	clear(dst)
	simd.AddConst(dst, b.variance, dst)
	for c := range x {
		if c != without {
			clear(factor)
			simd.AddConst(factor, x[c], factor)
			simd.Min(factor, factor, p.Column(c))
			simd.Mul(dst, dst, factor)
		}
	}
}

func (b brownian) values(dst, x []float64, p Points, s *scratch) { b.product(dst, x, p, -1, s) }

func (b brownian) fill(dst block, x []float64, p Points, _ []int, s *scratch) {
	b.values(dst.at(0, 0), x, p, s)
}

func (b brownian) pull(byPoint, _ []float64, weights block, x []float64, p Points, _ []int, s *scratch) {
	rest := s.vector(p.Len())
	for c := range x {
		b.product(rest, x, p, c, s)
		simd.Mul(rest, rest, weights.at(0, 0))
		for j, other := range p.Column(c) {
			if x[c] < other {
				byPoint[c] += rest[j]
			} else if x[c] == other {
				byPoint[c] += rest[j] / 2
			}
		}
	}
}
