package linalg

import (
	"context"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
)

// A product is cut so that a block of B stays in the second cache, while strips
// of A pass through the first (Goto and van de Geijn, 2008). Only blockDepth
// bears on the rounding.
const (
	blockDepth = 256
	blockCols  = 240
	blockRows  = 960

	// cached is the most elements that an operand may span and be used in place.
	cached = 1 << 15
	// parallelWork is the number of multiplications from which waking other cores pays.
	parallelWork = 1 << 23
)

// Gemm sets C = α·op(A)·op(B) + β·C. With β = 0, C is not read.
func Gemm(opA, opB Op, alpha float64, a, b Matrix, beta float64, c Matrix) {
	p := product{opA, opB, alpha, beta, a, b, c, false}
	p.run(context.Background())
}

// Syrk sets C = α·op(A)·op(A)ᵀ + β·C. It reads C's lower triangle and writes both.
func Syrk(op Op, alpha float64, a Matrix, beta float64, c Matrix) {
	p := product{op, !op, alpha, beta, a, a, c, true}
	p.run(context.Background())
	Mirror(c)
}

// product holds the arguments of [Gemm].
type product struct {
	opA, opB    Op
	alpha, beta float64
	a, b, c     Matrix
	lower       bool // what lies above C's diagonal does not matter
}

// run computes the product, but leaves a large one unfinished if ctx ends.
func (p *product) run(ctx context.Context) {
	rows, cols := p.c.Rows, p.c.Cols
	_, depth := p.a.shape(p.opA)
	p.a.mustBe(p.opA, rows, depth)
	p.b.mustBe(p.opB, depth, cols)
	p.c.mustBe(NoTrans, rows, cols)
	switch {
	case rows == 0 || cols == 0:
	case depth == 0:
		for i := range rows {
			scale(p.c.Row(i), p.beta)
		}
	case int64(rows)*int64(cols)*int64(depth) >= parallelWork:
		share(ctx, *p)
	default:
		for left := 0; left < cols; left += blockCols {
			p.block(0, rows, left, min(left+blockCols, cols))
		}
	}
}

// scale multiplies x by β, without reading it if β is zero.
func scale(x []float64, beta float64) {
	if beta == 0 {
		clear(x)
	} else if beta != 1 {
		simd.Scale(x, beta, x)
	}
}

// share gives blocks of C to the cores. It takes a copy of the product, so that
// small ones can stay on the stack.
func share(ctx context.Context, p product) {
	rows, cols := p.c.Rows, p.c.Cols
	across, down := (cols+blockCols-1)/blockCols, (rows+blockRows-1)/blockRows
	if workers := parallel.Workers(); workers > 1 {
		down = max(down, min((4*workers+across-1)/across, rows/64))
		across = roundUp(across, (workers+down-1)/down)
	}
	height, width := roundUp((rows+down-1)/down, 8), roundUp((cols+across-1)/across, 24)
	_ = parallel.For(ctx, across*down, 1, func(_, task, _ int) { // callers ask ctx themselves
		top, left := task%down*height, task/down*width
		p.block(top, min(top+height, rows), left, min(left+width, cols))
	})
}

// block computes the given rows and columns of C.
func (p *product) block(top, bottom, left, right int) {
	if p.lower {
		top, right = max(top, left), min(right, bottom)
	}
	if top >= bottom || left >= right {
		return
	}
	_, depth := p.a.shape(p.opA)
	b := p.b.as(p.opB)
	s := strip{c: p.c.as(NoTrans), b: b, bPanel: panelCols()}
	var panels *Matrix
	if p.opB == Trans || bottom-top > 8 && min(depth, blockDepth)*b.down > cached {
		panels = borrow(1, min(depth, blockDepth)*roundUp(right-left, 24))
		defer scratch.Put(panels)
	}
	beta := p.beta
	for k := 0; k < depth; k += blockDepth {
		s.depth = min(blockDepth, depth-k)
		if panels != nil {
			p.pack(&s, panels.Data, k, left, right)
		} else {
			s.b.moveTo(&b, k, left)
		}
		p.strips(&s, beta, k, top, bottom, left, right)
		beta = 1
	}
}

// pack copies a block of op(B), from row k, into contiguous panels for s.
func (p *product) pack(s *strip, panels []float64, k, left, right int) {
	width := panelCols()
	s.b, s.bPanel = strided{panels, 0, width, 1}, s.depth*width
	panel := func(j int) Matrix { return Matrix{s.depth, min(width, right-j), width, panels[(j-left)*s.depth:]} }
	if p.opB == Trans {
		for j := left; j < right; j += width {
			transpose(panel(j), p.b.Slice(j, min(j+width, right), k, k+s.depth))
		}
		return
	}
	const band = 16 // few enough rows for the processor to fetch each ahead
	for top := 0; top < s.depth; top += band {
		bottom := min(top+band, s.depth)
		for j := left; j < right; j += width {
			to := panel(j)
			move(to.Slice(top, bottom, 0, to.Cols), p.b.Slice(k+top, k+bottom, j, j+to.Cols))
		}
	}
}

// strips multiplies op(A), from column k, by the block of B that s holds.
func (p *product) strips(s *strip, beta float64, k, top, bottom, left, right int) {
	const band = 64 // columns of a wide, transposed A that are gathered at once
	a, c, height := p.a.as(p.opA), p.c.as(NoTrans), stripRows()
	s.a = a
	var gathered *Matrix
	if p.opA == Trans && s.depth*a.across > cached {
		gathered = borrow(s.depth, band)
		defer scratch.Put(gathered)
		s.a = gathered.as(Trans)
	}
	for i := top; i < bottom; i += height {
		if gathered == nil {
			s.a.moveTo(&a, i, k)
		} else if s.a.at = (i - top) % band; s.a.at == 0 {
			gathered.Cols = min(band, bottom-i)
			Copy(*gathered, p.a.Slice(k, k+s.depth, i, i+gathered.Cols))
		}
		s.c.moveTo(&c, i, left)
		s.rows, s.cols = min(height, bottom-i), right-left
		if p.lower {
			s.cols = min(right, i+height) - left
		}
		multiplyStrip(s, p.alpha, beta)
	}
}
