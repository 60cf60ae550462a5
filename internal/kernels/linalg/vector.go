package linalg

import (
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
)

// parallelElements is the size of matrix from which a single pass over it is
// shared among the cores.
const parallelElements = 1 << 19

// Gemv sets y = α·op(A)·x + β·y. With β = 0, y is not read.
func Gemv(op Op, alpha float64, a Matrix, x []float64, beta float64, y []float64) {
	a.mustBe(op, len(y), len(x))
	scale(y, beta)
	switch {
	case len(x) == 0:
	case op == Trans:
		s := sweep{beta: alpha, weights: x, sum: y}
		s.over(a)
	case a.Rows*a.Cols < parallelElements:
		addDots(y, alpha, a, x)
	default:
		shareDots(y, alpha, a, x)
	}
}

func addDots(y []float64, alpha float64, a Matrix, x []float64) {
	for i := range y {
		y[i] += float64(alpha * simd.Dot(a.Row(i), x))
	}
}

func shareDots(y []float64, alpha float64, a Matrix, x []float64) {
	parallel.Each(a.Rows, parallelElements/8/a.Cols, func(_, lo, hi int) {
		addDots(y[lo:hi], alpha, a.Slice(lo, hi, 0, a.Cols), x)
	})
}

// Ger adds α·x·yᵀ to A.
func Ger(alpha float64, x, y []float64, a Matrix) {
	a.mustBe(NoTrans, len(x), len(y))
	s := sweep{alpha: alpha, first: outer{x, y}}
	s.over(a)
}

// SquaredDistances sets dst[j] = Σᵢ weights[i]·(Aᵢⱼ − x[i])².
func SquaredDistances(dst []float64, a Matrix, x, weights []float64) {
	a.mustBe(NoTrans, len(weights), len(dst))
	if a.Rows*a.Cols == 0 {
		clear(dst)
		return
	}
	distances(dst, &a, x[:a.Rows], weights)
}

// over makes the pass over a.
func (s *sweep) over(a Matrix) {
	if size := a.Rows * a.Cols; size >= parallelElements {
		shareSweep(*s, a)
	} else if size > 0 {
		s.run(&a)
	}
}

// shareSweep gives each core whole columns, so that no sum is split.
func shareSweep(s sweep, a Matrix) {
	width := min(roundUp(a.Cols/parallel.Workers()+1, 64), 1<<14)
	parallel.Each(a.Cols, width, func(_, lo, hi int) {
		part := s
		for _, columns := range []*[]float64{&part.first.y, &part.second.y, &part.sum} {
			if *columns != nil {
				*columns = (*columns)[lo:hi]
			}
		}
		part.run(new(a.Slice(0, a.Rows, lo, hi)))
	})
}
