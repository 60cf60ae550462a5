package design

import (
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/design/exact"
)

// meanVariance is the [objective] of the mean predictive variance over a region.
// With V a site's covariance and G its covariances with the region, both given
// the design, adding the site lowers the region's total by tr(V⁻¹·GᵀG).
//
// An observation enters or leaves by a rank-one change of two tables, as in the
// sweep operator (Goodnight, 1979).
type meanVariance struct {
	conditional // with the kriging weights of the list, and below them −G, in half
	list        []int
	// design holds the inverse of the design's covariance, and beside it the
	// kriging weights of the region.
	design linalg.Matrix
	// columns holds the column of half for each observation of the design.
	columns []int
	total   float64

	block, squares linalg.Matrix
	down, cross    []float64
}

// newMeanVariance returns the objective of an empty design with so many slots.
// noise is the part of an observation's variance that is not the process's.
func newMeanVariance(c Covariance, noise float64, list, region []int, slots int) *meanVariance {
	w, n := c.Width(), len(list)
	k := slots * w
	v := &meanVariance{
		list: list, design: linalg.New(k, k+len(region)), columns: make([]int, k),
		block: linalg.New(w, w*n), squares: linalg.New(w*w, n), down: make([]float64, k+len(region)), cross: make([]float64, k),
	}
	v.fill(&basis{covariance: c}, list, 0)
	v.half = linalg.New(k+len(region), w*n)
	positions := make(map[int]int, n)
	for j, site := range list {
		positions[site] = j
	}
	for m, site := range region {
		v.panel.Rows(v.block, site)
		if j, listed := positions[site]; listed {
			v.block.Row(0)[j] -= noise
		}
		simd.Scale(v.half.Row(k+m), -1, v.block.Row(0))
	}
	own := linalg.New(w*w, len(region))
	c.Panel(region).Own(own)
	v.total = simd.Sum(own.Row(0)) - noise*float64(len(region))
	return v
}

func (v *meanVariance) add(slot, j int) {
	w, k := v.width, v.design.Rows
	v.panel.Rows(v.block, v.list[j])
	for a := range w {
		at, column, row := slot*w+a, a*len(v.list)+j, v.block.Row(a)
		for i, other := range v.columns {
			v.cross[i] = row[other] // an empty slot's weights are zero
		}
		linalg.Gemv(linalg.Trans, -1, v.half.Slice(0, k, 0, v.half.Cols), v.cross, 1, row)
		variance := max(row[column], v.floor.At(a, j))
		for i := range v.down {
			v.down[i] = v.half.At(i, column)
		}
		v.down[at], v.columns[at] = -1, column
		v.change(1/variance, row)
	}
}

func (v *meanVariance) remove(slot, _ int) {
	for at := slot * v.width; at < (slot+1)*v.width; at++ {
		row, pivot := v.block.Row(0), v.design.At(at, at)
		simd.Scale(row, -1, v.half.Row(at))
		copy(v.down, v.design.Row(at))
		v.change(-1/pivot, row)
		clear(v.half.Row(at))
		clear(v.design.Row(at))
		for i := range v.design.Rows {
			v.design.Set(i, at, 0)
		}
	}
}

// change makes the rank-one change of an observation that enters with a
// positive weight, or leaves with a negative one.
func (v *meanVariance) change(weight float64, row []float64) {
	k := v.design.Rows
	linalg.Ger(-weight, v.down, row, v.half)
	linalg.Ger(weight, v.down[:k], v.down, v.design)
	addOuter(v.own, v.width, -weight, row)
	v.total -= weight * simd.Dot(v.down[k:], v.down[k:])
}

func (v *meanVariance) losses(dst []float64) {
	w, region := v.width, v.half.Rows-v.design.Rows
	clear(v.squares.Data)
	for i := v.design.Rows; i < v.half.Rows; i++ {
		addOuter(v.squares, w, 1, v.half.Row(i))
	}
	own, squares := make([]float64, w*w), make([]float64, w*w)
	for j := range dst {
		for entry := range own {
			own[entry], squares[entry] = v.own.At(entry, j), v.squares.At(entry, j)
		}
		left := v.total
		for a := range w {
			if !(own[a*w+a] > v.floor.At(a, j)) {
				left = math.Inf(1)
				break
			}
			left -= squares[a*w+a] / own[a*w+a]
			regress(own, squares, w, a)
		}
		dst[j] = max(left/float64(region), 1e-300)
	}
	simd.Log(dst, dst)
}

// regress conditions a site's later observations on its observation a, in the
// lower triangles of V and GᵀG.
func regress(own, squares []float64, w, a int) {
	for i := a + 1; i < w; i++ {
		for j := a + 1; j <= i; j++ {
			p, q := own[i*w+a]/own[a*w+a], own[j*w+a]/own[a*w+a]
			own[i*w+j] -= p * own[j*w+a]
			squares[i*w+j] += p*q*squares[a*w+a] - p*squares[j*w+a] - q*squares[i*w+a]
		}
	}
}

func (v *meanVariance) work() exact.Work {
	return exact.Work(v.width*v.half.Rows*v.half.Cols + v.width*v.width*v.width*len(v.list)*5)
}

// ensemble is the geometric mean of some objectives.
type ensemble []objective

func (e ensemble) each(do func(i int, o objective)) {
	parallel.Each(len(e), 1, func(_, i, _ int) { do(i, e[i]) })
}

func (e ensemble) add(slot, j int)    { e.each(func(_ int, o objective) { o.add(slot, j) }) }
func (e ensemble) remove(slot, j int) { e.each(func(_ int, o objective) { o.remove(slot, j) }) }
func (e ensemble) work() exact.Work   { return exact.Work(len(e)) * e[0].work() }

func (e ensemble) losses(dst []float64) {
	parts := linalg.New(len(e), len(dst))
	e.each(func(i int, o objective) { o.losses(parts.Row(i)) })
	clear(dst)
	for i := range e {
		simd.Axpy(dst, 1/float64(len(e)), parts.Row(i))
	}
}
