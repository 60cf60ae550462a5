package linalg

import (
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// These are the kernels in plain Go. The generated ones do the same operations
// on each element in the same order.

// stripRows returns the most rows that a [strip] may have.
func stripRows() int {
	if isa.Best == isa.AVX512 {
		return 8
	}
	return 4
}

// panelCols returns how many columns of a [strip] are held in registers at once.
func panelCols() int { return 3 * stripRows() }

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

// accumulate adds sign·A·B to sums, for row i and the panel at column j.
func (s *strip) accumulate(sums []float64, sign float64, i, j, depth int) {
	panel := s.b.at + j/panelCols()*s.bPanel
	for k := range depth {
		a := sign * s.a.data[s.a.index(i, k)]
		for v, x := range s.b.data[panel+k*s.b.down:][:len(sums)] {
			sums[v] = math.FMA(a, x, sums[v])
		}
	}
}

// panelRow returns row i of C's panel at column j.
func (s *strip) panelRow(i, j int) []float64 {
	return s.c.data[s.c.index(i, j):][:min(panelCols(), s.cols-j)]
}

// multiplyGo sets C = α·A·B + β·C.
func (s *strip) multiplyGo(alpha, beta float64) {
	for j := 0; j < s.cols; j += panelCols() {
		for i := range s.rows {
			var sums [24]float64
			c := s.panelRow(i, j)
			s.accumulate(sums[:len(c)], 1, i, j, s.depth)
			for v := range c {
				if beta == 0 {
					c[v] = alpha * sums[v]
				} else {
					c[v] = math.FMA(alpha, sums[v], beta*c[v])
				}
			}
		}
	}
}

// substituteGo is a step of forward substitution. C lies just below B, which
// is solved already, and A goes on to the diagonal: C becomes T⁻¹·(C − A·B),
// where T is the triangle that follows A.
func (s *strip) substituteGo() {
	for j := 0; j < s.cols; j += panelCols() {
		for i := range s.rows {
			c := s.panelRow(i, j)
			s.accumulate(c, -1, i, j, s.depth+i)
			simd.Scale(c, 1/s.a.data[s.a.index(i, s.depth+i)], c)
		}
	}
}

// factorGo replaces the square C, which lies just below B = Aᵀ, by the upper
// Cholesky factor of C − A·B, with rubbish below the diagonal. A pivot that is
// not positive is left on the diagonal.
func (s *strip) factorGo() {
	for i := range s.rows {
		c := s.panelRow(i, 0)
		s.accumulate(c, -1, i, 0, s.depth+i)
		if pivot := c[i]; pivot > 0 {
			simd.Scale(c, 1/math.Sqrt(pivot), c)
			c[i] = math.Sqrt(pivot)
		}
	}
}

// sweep is one pass over a matrix that adds α·Σ x·yᵀ to it, and then adds
// β·Aᵀ·weights to sum. Parts that are nil are left out, but the second x and y
// need all the others.
type sweep struct {
	alpha, beta  float64
	x, y         [2][]float64
	weights, sum []float64
}

func (s *sweep) runGo(a Matrix) {
	for i := range a.Rows {
		for r, x := range s.x {
			if x != nil {
				simd.Axpy(a.Row(i), s.alpha*x[i], s.y[r])
			}
		}
		if s.sum != nil {
			simd.Axpy(s.sum[:a.Cols], s.beta*s.weights[i], a.Row(i))
		}
	}
}

func distancesGo(dst []float64, a Matrix, x, weights []float64) {
	clear(dst)
	for i, w := range weights {
		simd.AddSquaredDiff(dst, w, a.Row(i), x[i])
	}
}

func decayGo(dst, x []float64, scale float64) {
	simd.Scale(dst, -1, x)
	simd.Exp(dst, dst)
	simd.Scale(dst, scale, dst)
}

// rotateGo turns rows i and i+1 of A through the i-th angle, for each i in turn.
func rotateGo(a Matrix, cos, sin []float64) {
	for i, c := range cos {
		s, upper, lower := sin[i], a.Row(i), a.Row(i+1)
		for j, u := range upper {
			upper[j], lower[j] = math.FMA(c, u, s*lower[j]), math.FMA(-s, u, c*lower[j])
		}
	}
}

func moveGo(dst, a Matrix) {
	for i := range a.Rows {
		copy(dst.Row(i), a.Row(i))
	}
}

func transposeGo(dst, a Matrix) {
	for i := range a.Rows {
		for j, v := range a.Row(i) {
			dst.Set(j, i, v)
		}
	}
}
