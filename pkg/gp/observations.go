package gp

import (
	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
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

// Point returns the point of observation r.
func (o *Observations) Point(r int) int { return o.point[r] }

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
// [Kernel.Block].
func (o *Observations) scatter(weights linalg.Matrix, i int, s *scratch) linalg.Matrix {
	m, n := 1+len(o.Slopes), o.Points.Len()
	if m == 1 && o.Len() == n {
		return weights.Slice(i, i+1, 0, n)
	}
	dst := linalg.View(m, m*n, s.zeros(m*m*n))
	kinds := o.kinds
	for r := o.starts[i]; r < o.starts[i+1]; r++ {
		to, from, point := dst.Row(o.kinds[r]), weights.Row(r)[:len(kinds)], o.point[:len(kinds)]
		for column, kind := range kinds {
			to[kind*n+point[column]] = from[column]
		}
	}
	return dst
}

// eachPoint calls body for the points from first to before end, on all cores if that pays.
func (o *Observations) eachPoint(first, end int, body func(i int, s *scratch)) {
	const entriesPerChunk = 1 << 15
	grain := 1 + entriesPerChunk/((1+len(o.Slopes))*(1+o.Len()))
	parallel.Each(end-first, grain, func(_, lo, hi int) {
		for i := first + lo; i < first+hi; i++ {
			s := borrow()
			body(i, s)
			s.release()
		}
	})
}

// Matrix sets the lower triangle of dst to the covariance of the observations,
// nugget included. [linalg.Mirror] completes it.
func (k *Kernel) Matrix(dst Matrix, o *Observations) {
	m := 1 + len(o.Slopes)
	if m == 1 && o.Len() == o.Points.Len() && o.Len() <= strip/2 {
		k.Among(dst, o.Points)
		return
	}
	o.eachPoint(0, o.Points.Len(), func(i int, s *scratch) {
		block := s.matrix(m, m*(i+1))
		k.Block(block, o.Points.Point(i), o.Points.Slice(0, i+1), o.Slopes)
		for r := o.starts[i]; r < o.starts[i+1]; r++ {
			o.gather(dst.Row(r), block.Row(o.kinds[r]), i+1)
			dst.Row(r)[r] += k.nugget
		}
	})
}

// Among is [Kernel.Matrix] for the values at a few points, on one core.
func (k *Kernel) Among(dst Matrix, p Points) {
	s := borrow()
	defer s.release()
	smooth, joined := k.correlation.(radial)
	if joined = joined && len(k.trend) <= 1; joined {
		constant := 0.0
		if len(k.trend) == 1 {
			constant = k.trendPrior.At(0, 0)
		}
		smooth.among(dst, p, constant, s)
	}
	for i := range p.Len() {
		if !joined {
			k.Covariances(dst.Row(i)[:i+1], p.Point(i), p.Slice(0, i+1))
		}
		dst.Row(i)[i] += k.nugget
	}
}

// Cross sets dst to the covariances of the observations with the value at x.
func (k *Kernel) Cross(dst, x []float64, o *Observations) {
	s := borrow()
	defer s.release()
	block := s.matrix(1, (1+len(o.Slopes))*o.Points.Len())
	k.Block(block, x, o.Points, o.Slopes)
	o.gather(dst, block.Row(0), o.Points.Len())
}

// CrossGradient returns the gradient by x of Σ weights·Cross(x).
func (k *Kernel) CrossGradient(x, weights []float64, o *Observations) []float64 {
	s := borrow()
	defer s.release()
	m, n := 1+len(o.Slopes), o.Points.Len()
	block := linalg.View(m, m*n, s.zeros(m*m*n))
	for r, w := range weights {
		block.Set(0, o.kinds[r]*n+o.point[r], w)
	}
	gradient := make([]float64, len(x))
	k.pull(gradient, s.zeros(len(x)), block, x, o.Points, o.Slopes)
	return gradient
}

// Gradients differentiates Σ W∘K, where K is the covariance of the
// observations, by each point's coordinates (a row a point) and by each input's
// ln θ. W is symmetric, with both triangles set. With W = K⁻¹ these are the
// gradients of ln det K.
func (k *Kernel) Gradients(weights Matrix, o *Observations) (byPoint rows.Matrix, byLogTheta []float64) {
	byPoint, shares := k.pullPoints(weights, o, 0, o.Points.Len())
	byLogTheta = make([]float64, k.inputs)
	for i := range shares.Rows {
		simd.Add(byLogTheta, byLogTheta, shares.Row(i))
	}
	return byPoint, byLogTheta
}

// PointGradient returns the first of [Kernel.Gradients], for the points from
// first to before end. It reads only their rows of the weights.
func (k *Kernel) PointGradient(weights Matrix, o *Observations, first, end int) rows.Matrix {
	byPoint, _ := k.pullPoints(weights, o, first, end)
	return byPoint
}

// pullPoints returns the gradients by some points, and their shares of that by ln θ.
func (k *Kernel) pullPoints(weights Matrix, o *Observations, first, end int) (byPoint, shares rows.Matrix) {
	byPoint, shares = rows.New(end-first, o.Points.Dim()), rows.New(end-first, k.inputs)
	o.eachPoint(first, end, func(i int, s *scratch) {
		k.pull(byPoint.Row(i-first), shares.Row(i-first), o.scatter(weights, i, s), o.Points.Point(i), o.Points, o.Slopes)
	})
	simd.Scale(byPoint.Data, 2, byPoint.Data) // a point is in a row and in a column
	return byPoint, shares
}
