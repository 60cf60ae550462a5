package linalg

import "github.com/gamut-sim/gamut/internal/kernels/isa"

// These are the operands of the generated kernels.

// stripRows returns the most rows that a [strip] may have.
func stripRows() int {
	rows, _ := isa.Best.Tile()
	return rows
}

// panelCols returns how many columns of a [strip] are held in registers at once.
func panelCols() int {
	_, cols := isa.Best.Tile()
	return cols
}

// strided is a matrix with any steps between its rows and columns, so that it
// can stand for a transposed or a reversed one.
type strided struct {
	data             []float64
	at, down, across int
}

// as returns op(m).
func (m Matrix) as(op Op) strided {
	if op == Trans {
		return strided{m.Data, 0, 1, m.Stride}
	}
	return strided{m.Data, 0, m.Stride, 1}
}

func (s *strided) index(i, j int) int { return s.at + i*s.down + j*s.across }

// moveTo makes s the part of whole that starts at row i and column j.
func (s *strided) moveTo(whole *strided, i, j int) { s.at = whole.index(i, j) }

// strip is a few rows of C, with the rows × depth of A and the depth × cols of
// B that bear on them. The rows of B and C are contiguous, except that each
// panel of B starts bPanel elements after the one before.
type strip struct {
	c, a, b           strided
	bPanel            int
	rows, cols, depth int
}

// outer is the product x·yᵀ.
type outer struct{ x, y []float64 }

// sweep is one pass over a matrix that adds α·(first + second) to it, and then adds
// β·Aᵀ·weights to sum. Parts that are nil are left out, but second needs all the others.
type sweep struct {
	alpha, beta   float64
	first, second outer
	weights, sum  []float64
}

func (s *sweep) run(a *Matrix) { runSweep(s, a, s.alpha, s.beta) }

// move sets dst = A.
func move(dst, a Matrix) { moveRows(&dst, &a) }

// transpose sets dst = Aᵀ.
func transpose(dst, a Matrix) {
	if a.Rows < 4 || a.Cols < 4 {
		transposeBlocksGo(&dst, &a)
	} else {
		transposeBlocks(&dst, &a)
	}
}
