package linalg

// Matrix is a view of row-major storage: row i starts at Data[i*Stride].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float64
}

// Op says whether a routine takes a matrix as it is or transposed.
type Op bool

// The two ways to take a matrix.
const (
	NoTrans Op = false
	Trans   Op = true
)

// New returns a matrix of zeros.
func New(rows, cols int) Matrix { return View(rows, cols, make([]float64, rows*cols)) }

// View returns the matrix whose rows lie end to end in data.
func View(rows, cols int, data []float64) Matrix {
	return Matrix{rows, cols, cols, data[:rows*cols]}
}

// Resize gives m a new shape, reusing its storage if that is large enough.
// The elements are then arbitrary.
func (m *Matrix) Resize(rows, cols int) {
	if cap(m.Data) < rows*cols {
		m.Data = make([]float64, rows*cols)
	}
	*m = View(rows, cols, m.Data)
}

// At returns the element in row i and column j.
func (m Matrix) At(i, j int) float64 { return m.Data[i*m.Stride+j] }

// Set changes the element in row i and column j.
func (m Matrix) Set(i, j int, v float64) { m.Data[i*m.Stride+j] = v }

// Row returns a view of row i.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// Slice returns a view of rows [top, bottom) and columns [left, right).
func (m Matrix) Slice(top, bottom, left, right int) Matrix {
	return Matrix{bottom - top, right - left, m.Stride, m.Data[min(top*m.Stride+left, len(m.Data)):]}
}

// Copy copies a into dst, which has the same shape.
func Copy(dst, a Matrix) {
	for i := range a.Rows {
		copy(dst.Row(i), a.Row(i))
	}
}
