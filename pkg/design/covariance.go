package design

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/pkg/gp"
)

// Covariance gives the covariances among the observations that some sites
// yield, a few rows at a time, so that the whole matrix need never exist.
type Covariance interface {
	// Len returns the number of sites.
	Len() int
	// Width returns the number of observations at each.
	Width() int
	// Panel returns the covariances with the listed sites.
	Panel(sites []int) Panel
}

// Panel holds covariances with a list of n sites. Column b·n + j belongs to
// observation b at the list's site j.
type Panel interface {
	// Rows writes a row for each observation at a site, which may be any.
	Rows(dst gp.Matrix, site int)
	// Own writes each listed site's covariance with itself: row a·Width + b
	// gets that of observations a and b, for b ≤ a, in column j.
	Own(dst gp.Matrix)
}

// dense returns the covariance matrix of some sites, with the observations of
// each in consecutive rows.
func dense(c Covariance, sites []int) linalg.Matrix {
	w, n := c.Width(), len(sites)
	matrix, block, panel := linalg.New(n*w, n*w), linalg.New(w, n*w), c.Panel(sites)
	for i, site := range sites {
		if w == 1 {
			panel.Rows(matrix.Slice(i, i+1, 0, n), site)
			continue
		}
		panel.Rows(block, site)
		for a := range w {
			linalg.Transpose(linalg.View(n, w, matrix.Row(i*w+a)), linalg.View(w, n, block.Row(a)))
		}
	}
	return matrix
}

// lowerTriangle is [dense], but may leave out what lies above the diagonal.
func lowerTriangle(c Covariance, sites []int) linalg.Matrix {
	s, ok := c.(*Sites)
	if !ok {
		return dense(c, sites)
	}
	observations := gp.Observe(gp.Gather(s.coordinates, sites), s.Slopes, nil)
	matrix := linalg.New(observations.Len(), observations.Len())
	s.Kernel.Matrix(matrix, observations)
	return matrix
}

// Matrix is a [Covariance] given in full.
type Matrix struct {
	entries linalg.Matrix
	width   int
}

// NewMatrix checks that a square matrix is a covariance, with a site for each
// row. It takes the matrix over, and evens out what rounding did to its symmetry.
func NewMatrix(ctx context.Context, m gp.Matrix) (*Matrix, error) {
	const (
		asymmetry = 1e-6 // in a correlation; about what seven digits leave
		shortfall = 1e-9 // in an eigenvalue of the correlations
	)
	if m.Rows != m.Cols {
		return nil, fmt.Errorf("is not square: it has %d rows and %d columns", m.Rows, m.Cols)
	}
	deviation := make([]float64, m.Rows)
	for i := range deviation {
		if m.At(i, i) < 0 {
			return nil, fmt.Errorf("is not positive semidefinite: variance %d on its diagonal is %g", i+1, m.At(i, i))
		}
		deviation[i] = max(math.Sqrt(m.At(i, i)), 1e-150)
	}
	correlation := linalg.New(m.Rows, m.Rows)
	for i := range m.Rows {
		for j := range i {
			below, above, scale := m.At(i, j), m.At(j, i), deviation[i]*deviation[j]
			if math.Abs(below-above) > asymmetry*scale {
				return nil, fmt.Errorf("is not symmetric: entry (%d, %d) is %g, but entry (%d, %d) is %g", i+1, j+1, below, j+1, i+1, above)
			}
			mean := below + (above-below)/2
			if math.Abs(mean) > (1+shortfall)*scale {
				return nil, fmt.Errorf("is not positive semidefinite: entry (%d, %d) is %g, more than the variances %g and %g allow", i+1, j+1, mean, m.At(i, i), m.At(j, j))
			}
			m.Set(i, j, mean)
			m.Set(j, i, mean)
			correlation.Set(i, j, mean/scale)
		}
		correlation.Set(i, i, 1+shortfall)
	}
	err := linalg.Cholesky(ctx, correlation)
	if failure, ok := errors.AsType[*linalg.NotPositiveError](err); ok {
		return nil, fmt.Errorf("is not positive semidefinite: its first %d rows and columns have a negative eigenvalue; if it was rounded, save it with more digits", failure.Index+1)
	}
	return &Matrix{m, 1}, err
}

// Len returns the number of sites.
func (m *Matrix) Len() int { return m.entries.Rows / m.width }

// Width returns the number of observations at each site.
func (m *Matrix) Width() int { return m.width }

// Panel returns the covariances with the listed sites.
func (m *Matrix) Panel(sites []int) Panel { return matrixPanel{m, sites} }

type matrixPanel struct {
	*Matrix
	sites []int
}

func (p matrixPanel) Rows(dst linalg.Matrix, site int) {
	w := p.width
	for a := range w {
		for b := range w {
			from, to := p.entries.Row(site*w + a)[b:], dst.Row(a)[b*len(p.sites):]
			for j, other := range p.sites {
				to[j] = from[other*w]
			}
		}
	}
}

func (p matrixPanel) Own(dst linalg.Matrix) {
	w := p.width
	for entry := range w * w {
		for j, site := range p.sites {
			dst.Set(entry, j, p.entries.At(site*w+entry/w, site*w+entry%w))
		}
	}
}
