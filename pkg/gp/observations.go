package gp

import (
	"github.com/gamut-sim/gamut/pkg/internal/linalg"
	"github.com/gamut-sim/gamut/pkg/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/internal/simd"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Observations lists what is observed at some points, a point at a time: the
// value at the first point and its derivatives, then those at the second.
type Observations struct {
	Points Points
	// Slopes holds the coordinates along which derivatives are taken.
	Slopes []int

	starts       []int // of each point's observations, and their end
	point, kinds []int // of each observation
}

// Observe lists the observations for which seen holds, or all if it is nil.
func Observe(p Points, slopes []int, seen func(point, kind int) bool) *Observations {
	o := &Observations{Points: p, Slopes: slopes, starts: make([]int, 1, p.Len()+1)}
	for i := range p.Len() {
		for kind := range 1 + len(slopes) {
			if seen == nil || seen(i, kind) {
				o.point, o.kinds = append(o.point, i), append(o.kinds, kind)
			}
		}
		o.starts = append(o.starts, len(o.kinds))
	}
	return o
}

// Len returns the number of observations.
func (o *Observations) Len() int { return len(o.kinds) }

// Span returns the range of the observations at point i.
func (o *Observations) Span(i int) (lo, hi int) { return o.starts[i], o.starts[i+1] }

// Kind returns the kind of observation r.
func (o *Observations) Kind(r int) int { return o.kinds[r] }

// gather reorders a row of a [Kernel.Block] over the first n points into dst.
func (o *Observations) gather(dst, blockRow []float64, n int) {
	kinds := o.kinds[:o.starts[n]]
	if len(o.Slopes) == 0 && len(kinds) == n {
		copy(dst, blockRow)
		return
	}
	point, dst := o.point[:len(kinds)], dst[:len(kinds)]
	for r, kind := range kinds {
		dst[r] = blockRow[kind*n+point[r]]
	}
}

// scatter returns the rows of weights that belong to point i, laid out as a
// [Kernel.Block] over the first n points.
func (o *Observations) scatter(weights linalg.Matrix, i, n int, s *scratch) linalg.Matrix {
	m := 1 + len(o.Slopes)
	dst := linalg.View(m, m*n, s.zeros(m*m*n))
	kinds := o.kinds[:o.starts[n]]
	for r := o.starts[i]; r < o.starts[i+1]; r++ {
		to, from, point := dst.Row(o.kinds[r]), weights.Row(r)[:len(kinds)], o.point[:len(kinds)]
		for column, kind := range kinds {
			to[kind*n+point[column]] = from[column]
		}
	}
	return dst
}

// eachPoint calls body for every point, on all cores if that pays.
func (o *Observations) eachPoint(body func(i int, s *scratch)) {
	const entriesPerChunk = 1 << 15
	grain := 1 + entriesPerChunk/((1+len(o.Slopes))*(1+o.Len()))
	parallel.Each(o.Points.Len(), grain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			s := borrow()
			body(i, s)
			s.release()
		}
	})
}

// Matrix sets the lower triangle of dst to the covariance of the observations,
// nugget included. [linalg.Mirror] completes it.
func (k *Kernel) Matrix(dst linalg.Matrix, o *Observations) {
	m := 1 + len(o.Slopes)
	o.eachPoint(func(i int, s *scratch) {
		block := s.matrix(m, m*(i+1))
		k.Block(block, o.Points.Point(i), o.Points.Slice(0, i+1), o.Slopes)
		for r := o.starts[i]; r < o.starts[i+1]; r++ {
			o.gather(dst.Row(r), block.Row(o.kinds[r]), i+1)
			dst.Row(r)[r] += k.spec.Nugget
		}
	})
}

// Cross sets row i of dst to the covariances of the observations with one kind
// of observation at x, kinds[i].
func (k *Kernel) Cross(dst linalg.Matrix, x []float64, kinds []int, o *Observations) {
	s := borrow()
	defer s.release()
	m, n := 1+len(o.Slopes), o.Points.Len()
	if len(kinds) == 1 && kinds[0] == 0 {
		m = 1
	}
	block := s.matrix(m, (1+len(o.Slopes))*n)
	k.Block(block, x, o.Points, o.Slopes)
	for i, kind := range kinds {
		o.gather(dst.Row(i), block.Row(kind), n)
	}
}

// PointGradient returns the gradient of Σ W∘K by each point's coordinates, a
// row a point, where K is the covariance of the observations. W is symmetric
// with both triangles set. With W = K⁻¹ this is the gradient of ln det K.
func (k *Kernel) PointGradient(weights linalg.Matrix, o *Observations) rows.Matrix {
	n, dim := o.Points.Len(), o.Points.Dim()
	gradient := rows.New(n, dim)
	o.eachPoint(func(i int, s *scratch) {
		k.pull(gradient.Row(i), s.zeros(dim), o.scatter(weights, i, n, s), o.Points.Point(i), o.Points, o.Slopes)
	})
	simd.Scale(gradient.Data, 2, gradient.Data) // a point is in a row and in a column
	return gradient
}

// ThetaGradient sets dst to the gradient of Σ W∘K by each input's ln θ, for W
// as in [Kernel.PointGradient].
func (k *Kernel) ThetaGradient(dst []float64, weights linalg.Matrix, o *Observations) {
	shares := rows.New(o.Points.Len(), len(dst))
	o.eachPoint(func(i int, s *scratch) {
		lower := o.scatter(weights, i, i+1, s)
		for own := i; own < len(lower.Data); own += i + 1 {
			lower.Data[own] /= 2 // a point's own block has no mirror image
		}
		k.pull(s.zeros(o.Points.Dim()), shares.Row(i), lower, o.Points.Point(i), o.Points.Slice(0, i+1), o.Slopes)
	})
	clear(dst)
	for i := range shares.Rows {
		simd.Axpy(dst, 2, shares.Row(i))
	}
}
