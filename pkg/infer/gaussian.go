package infer

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
)

func view(m rows.Matrix) linalg.Matrix { return linalg.View(m.Rows, m.Cols, m.Data) }

// beside returns the columns of a, and then those of b.
func beside(a, b rows.Matrix) rows.Matrix {
	both := rows.New(a.Rows, a.Cols+b.Cols)
	for i := range both.Rows {
		copy(both.Row(i), a.Row(i))
		copy(both.Row(i)[a.Cols:], b.Row(i))
	}
	return both
}

// gaussian is a normal distribution, with the Cholesky factor of its covariance.
type gaussian struct {
	mean   []float64
	factor linalg.Matrix
}

// moments returns the mean and covariance of points. nil shares are all equal.
func moments(points rows.Matrix, shares []float64) ([]float64, linalg.Matrix) {
	if shares == nil {
		shares = slices.Repeat([]float64{1 / float64(points.Rows)}, points.Rows)
	}
	mean, residuals, covariance := make([]float64, points.Cols), points.Clone(), linalg.New(points.Cols, points.Cols)
	linalg.Gemv(linalg.Trans, 1, view(points), shares, 0, mean)
	for i, share := range shares {
		root := math.Sqrt(share)
		for j, v := range residuals.Row(i) {
			residuals.Row(i)[j] = root * (v - mean[j])
		}
	}
	linalg.Syrk(linalg.Trans, 1, view(residuals), 0, covariance)
	return mean, covariance
}

// fitGaussian returns the Gaussian with the moments of some points.
func fitGaussian(points rows.Matrix, shares []float64) gaussian {
	mean, covariance := moments(points, shares)
	return gaussian{mean, factorise(covariance)}
}

// factorise returns the Cholesky factor of a symmetric matrix, whose diagonal is
// raised as far as that takes. One that is not finite gets the identity.
func factorise(a linalg.Matrix) linalg.Matrix {
	factor := linalg.New(a.Rows, a.Cols)
	for jitter := 1e-12; jitter < 1e3; jitter *= 100 {
		linalg.Copy(factor, a)
		for j := range a.Rows {
			factor.Set(j, j, a.At(j, j)*(1+jitter)+jitter*1e-8)
		}
		if linalg.Cholesky(context.Background(), factor) == nil {
			return factor
		}
	}
	return identity(a.Rows)
}

func identity(n int) linalg.Matrix {
	m := linalg.New(n, n)
	for j := range n {
		m.Set(j, j, 1)
	}
	return m
}

// gaussianOf returns a component as a gaussian.
func gaussianOf(c flow.Component) gaussian {
	g := gaussian{c.Mean, linalg.New(len(c.Mean), len(c.Mean))}
	for i, r := range c.Dense().Factor {
		copy(g.factor.Row(i), r)
	}
	return g
}

// component returns g as one of a mixture, with its deviations stretched.
func (g gaussian) component(weight, stretch float64) flow.Component {
	c := flow.Component{Weight: weight, Mean: slices.Clone(g.mean), Factor: make([][]float64, len(g.mean))}
	for i := range c.Factor {
		c.Factor[i] = make([]float64, i+1)
		simd.Scale(c.Factor[i], stretch, g.factor.Row(i))
	}
	return c
}

// whiten returns the points in the coordinates in which g is standard.
func (g gaussian) whiten(points rows.Matrix) rows.Matrix {
	white := points.Clone()
	for i := range white.Rows {
		for j, centre := range g.mean {
			white.Row(i)[j] -= centre
		}
	}
	linalg.SolveRows(linalg.NoTrans, g.factor, view(white))
	return white
}

// colour takes a Gaussian from those coordinates back to the original ones.
func (g gaussian) colour(white gaussian) gaussian {
	coloured := gaussian{slices.Clone(g.mean), linalg.New(len(g.mean), len(g.mean))}
	linalg.Gemv(linalg.NoTrans, 1, g.factor, white.mean, 1, coloured.mean)
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, g.factor, white.factor, 0, coloured.factor)
	return coloured
}

// overlaps reports whether each mean lies within five deviations of the other Gaussian.
func (g gaussian) overlaps(h gaussian) bool {
	a, b := g.whiten(rows.Of(h.mean)).Data, h.whiten(rows.Of(g.mean)).Data
	return max(simd.Dot(a, a), simd.Dot(b, b)) < 25
}

// stretched returns a mixture with every deviation multiplied by a factor.
func stretched(m flow.Mixture, factor float64) flow.Mixture {
	wide := make(flow.Mixture, len(m))
	for k, c := range m {
		wide[k] = gaussianOf(c).component(c.Weight, factor)
	}
	return wide
}

// flowOf returns a mixture as a flow that is centred on its first component, so
// that float32 resolves a narrow posterior.
func flowOf(m flow.Mixture) (*flow.Flow, error) {
	centre, centred := m[0].Mean, slices.Clone(m)
	for k, c := range m {
		centred[k].Mean = make([]float64, len(centre))
		simd.Sub(centred[k].Mean, c.Mean, centre)
	}
	f, err := centred.Flow()
	if err != nil {
		return nil, err
	}
	return f, f.SetOuter(centre, slices.Repeat([]float64{1}, len(centre)))
}
