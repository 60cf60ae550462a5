package gp

import (
	"sync"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Points holds kernel coordinates a column at a time, which is the order that
// vector instructions want.
type Points struct {
	byColumn linalg.Matrix // a row a coordinate
}

// ByColumn copies coordinates that have a row a point.
func ByColumn(coordinates rows.Matrix) Points {
	p := Points{linalg.New(coordinates.Cols, coordinates.Rows)}
	for i := range coordinates.Rows {
		p.Set(i, coordinates.Row(i))
	}
	return p
}

// Gather is [ByColumn] of the listed rows.
func Gather(coordinates rows.Matrix, listed []int) Points {
	var p Points
	p.Gather(coordinates, listed)
	return p
}

// Gather is the function [Gather], in the memory of p if that is large enough.
func (p *Points) Gather(coordinates rows.Matrix, listed []int) {
	p.byColumn.Resize(coordinates.Cols, len(listed))
	// With few instructions an element, many rows are fetched from memory at once.
	for c := range p.Dim() {
		to, from := p.Column(c), coordinates.Data[min(c, len(coordinates.Data)):]
		for i, row := range listed {
			to[i] = from[row*coordinates.Cols]
		}
	}
}

// Columns returns a view with a row for each coordinate.
func (p Points) Columns() Matrix { return p.byColumn }

// Len returns the number of points.
func (p Points) Len() int { return p.byColumn.Cols }

// Dim returns the number of coordinates.
func (p Points) Dim() int { return p.byColumn.Rows }

// Column returns a view of coordinate c of every point.
func (p Points) Column(c int) []float64 { return p.byColumn.Row(c) }

// Point returns a copy of point i.
func (p Points) Point(i int) []float64 {
	x := make([]float64, p.Dim())
	p.read(x, i)
	return x
}

func (p Points) read(dst []float64, i int) {
	for c := range dst {
		dst[c] = p.byColumn.At(c, i)
	}
}

// Set moves point i to x.
func (p Points) Set(i int, x []float64) {
	for c, v := range x {
		p.byColumn.Set(c, i, v)
	}
}

// Slice returns a view of the points from lo up to hi.
func (p Points) Slice(lo, hi int) Points {
	return Points{p.byColumn.Slice(0, p.Dim(), lo, hi)}
}

// Pick returns a copy of the listed points.
func (p Points) Pick(indices []int) Points {
	picked := Points{linalg.New(p.Dim(), len(indices))}
	for c := range p.Dim() {
		from, to := p.Column(c), picked.Column(c)
		for i, index := range indices {
			to[i] = from[index]
		}
	}
	return picked
}

// strip is how many points a kernel works on at once, so that its vectors stay
// in the first-level cache.
const strip = 512

// scratch hands out vectors for the length of one call.
type scratch struct {
	buffer []float64
	used   int
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func borrow() *scratch { return scratches.Get().(*scratch) }

func (s *scratch) release() {
	s.used = 0
	scratches.Put(s)
}

// vector returns n arbitrary numbers.
func (s *scratch) vector(n int) []float64 {
	if s.used+n > len(s.buffer) {
		s.buffer, s.used = make([]float64, 2*(len(s.buffer)+n)), 0
	}
	s.used += n
	return s.buffer[s.used-n : s.used : s.used]
}

func (s *scratch) zeros(n int) []float64 {
	v := s.vector(n)
	clear(v)
	return v
}

func (s *scratch) matrix(rows, cols int) linalg.Matrix {
	return linalg.View(rows, cols, s.vector(rows*cols))
}
