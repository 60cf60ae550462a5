package infer

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// basis is a polynomial for each of some cells of the space.
type basis struct {
	// cells gives each point to its densest component. nil is one cell.
	cells  flow.Mixture
	degree int
	// ridge, for each row of data, shrinks the terms above the first degree.
	ridge float64
}

// terms returns the number of terms in one cell.
func (b basis) terms(dim int) int {
	n := 1
	for k := 1; k <= b.degree; k++ {
		n = n * (dim + k) / k
	}
	return n
}

// expand returns the value of each term at each point.
func (b basis) expand(x rows.Matrix) rows.Matrix {
	terms := b.terms(x.Cols)
	design, shares := rows.New(x.Rows, terms*max(len(b.cells), 1)), rows.Matrix{}
	if b.cells != nil {
		shares = b.cells.Responsibilities(x)
	}
	for i := range x.Rows {
		point, row := x.Row(i), design.Row(i)
		if b.cells != nil {
			row = row[terms*max(simd.ArgMax(shares.Row(i)), 0):]
		}
		row = append(append(row[:0], 1), point...)
		for j := 0; b.degree > 1 && j < len(point); j++ {
			for k, v := range point[:j+1] {
				row = append(row, point[j]*v)
				for l := 0; b.degree > 2 && l <= k; l++ {
					row = append(row, point[j]*v*point[l]/2)
				}
			}
		}
	}
	return design
}

// penalty returns the ridge on a term, in a fit to x.
func (b basis) penalty(term int, x rows.Matrix) float64 {
	const least = 1e-7
	if term%b.terms(x.Cols) <= x.Cols {
		return least * float64(x.Rows)
	}
	return max(b.ridge, least) * float64(x.Rows)
}

// regression is the mean of some statistics, as a function of a point.
type regression struct {
	basis
	coefficients linalg.Matrix
}

// fit returns the least-squares regression, and each row's residual from a fit to
// the others. Those hold the error of the fit as well as the noise.
func (b basis) fit(x, s rows.Matrix) (regression, rows.Matrix) {
	design := b.expand(x)
	gram, r := linalg.New(design.Cols, design.Cols), regression{b, linalg.New(design.Cols, s.Cols)}
	linalg.Syrk(linalg.Trans, 1, view(design), 0, gram)
	for j := range gram.Rows {
		gram.Row(j)[j] += b.penalty(j, x)
	}
	factor, residuals := factorise(gram), s.Clone()
	linalg.SolveRows(linalg.NoTrans, factor, view(design))
	linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, view(design), view(s), 0, r.coefficients)
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, -1, view(design), r.coefficients, 1, view(residuals))
	linalg.Solve(linalg.Trans, factor, r.coefficients)
	for i := range x.Rows {
		floats.Scale(1/max(1-simd.Dot(design.Row(i), design.Row(i)), 1e-3), residuals.Row(i))
	}
	return r, residuals
}

func (r regression) residuals(x, s rows.Matrix) rows.Matrix {
	residuals := s.Clone()
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, -1, view(r.expand(x)), r.coefficients, 1, view(residuals))
	return residuals
}

// chooseBasis returns the basis whose left-out residuals have the least volume.
func chooseBasis(ctx context.Context, x, s rows.Matrix, seed int64) (best basis, err error) {
	const mostTerms, rowsPerTerm = 140, 4
	least := math.Inf(1)
	for _, count := range []int{1, 2, 4} {
		var cells flow.Mixture
		if count > 1 {
			if cells, err = flow.FitMixture(ctx, x, nil, flow.MixtureOptions{Components: count, Seed: seed, Iterations: 10}); err != nil {
				return best, err
			}
		}
		for _, b := range []basis{{cells, 1, 0}, {cells, 2, 1}, {cells, 2, 0.1}, {cells, 2, 0}, {cells, 3, 0.03}, {cells, 3, 0}} {
			terms := count * b.terms(x.Cols)
			if terms > min(mostTerms, x.Rows/rowsPerTerm) && best.degree > 0 {
				break
			}
			_, residuals := b.fit(x, s)
			// The margin keeps chance from picking a larger basis.
			margin := math.Sqrt(float64(terms*s.Cols)) / float64(x.Rows)
			if volume := linalg.LogDet(fitGaussian(residuals, nil).factor) + margin; volume < least || best.degree == 0 {
				best, least = b, volume
			}
		}
	}
	return best, ctx.Err()
}

// reweigh makes the regression the likeliest one under residuals that are a
// mixture, given each row's shares in it: a step of EM. It gains most where some
// components are far narrower than the whole.
func (r regression) reweigh(x, s rows.Matrix, noise []gaussian, shares rows.Matrix) regression {
	design := r.expand(x)
	terms, dim := design.Cols, s.Cols
	system, right := linalg.New(terms*dim, terms*dim), make([]float64, terms*dim)
	gram, precision, products := linalg.New(terms, terms), linalg.New(dim, dim), linalg.New(terms, dim)
	for k, g := range noise {
		weighted, centred := design.Clone(), s.Clone()
		for i := range x.Rows {
			root := math.Sqrt(shares.At(i, k))
			floats.Scale(root, weighted.Row(i))
			floats.Sub(centred.Row(i), g.mean)
			floats.Scale(root, centred.Row(i))
		}
		linalg.Syrk(linalg.Trans, 1, view(weighted), 0, gram)
		linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, view(weighted), view(centred), 0, products)
		_ = linalg.CholeskyInverse(context.Background(), precision, g.factor) // that context never ends
		linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, products, precision, 1, linalg.View(terms, dim, right))
		for a := range terms {
			gram.Row(a)[a] += r.penalty(a, x) / float64(len(noise))
			for b := range terms * dim {
				floats.AddScaled(system.Row(a*dim + b%dim)[b/dim*dim:][:dim], gram.At(a, b/dim), precision.Row(b%dim))
			}
		}
	}
	factor := factorise(system)
	linalg.SolveVec(linalg.NoTrans, factor, right)
	linalg.SolveVec(linalg.Trans, factor, right)
	return regression{r.basis, linalg.View(terms, dim, right)}
}
