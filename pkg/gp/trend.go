package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// The trends, in order of degree.
const (
	NoTrend        = "none"
	ConstantTrend  = "constant"
	LinearTrend    = "linear"
	QuadraticTrend = "quadratic"
)

var trendNames = []string{NoTrend, ConstantTrend, LinearTrend, QuadraticTrend}

// trend lists the terms of a polynomial: 1, then each xᵢ, then each xᵢ·xⱼ with
// i ≤ j, as far as its degree goes.
type trend []term

// term is factor·x[i]·x[j], where the index none stands for 1.
type term struct {
	factor float64
	i, j   int
}

const none = -1

// newTrend returns the named trend in dim coordinates.
func newTrend(name string, dim int) trend {
	var t trend
	degree := slices.Index(trendNames, name) - 1
	if degree >= 0 {
		t = append(t, term{1, none, none})
	}
	for i := 0; degree >= 1 && i < dim; i++ {
		t = append(t, term{1, i, none})
	}
	for i := 0; degree >= 2 && i < dim; i++ {
		for j := i; j < dim; j++ {
			t = append(t, term{1, i, j})
		}
	}
	return t
}

// along returns the term's derivative along coordinate c, or itself for none.
func (t term) along(c int) term {
	switch {
	case c == none:
		return t
	case t.i == c && t.j == c:
		return term{2 * t.factor, c, none}
	case t.i == c:
		return term{t.factor, t.j, none}
	case t.j == c:
		return term{t.factor, t.i, none}
	}
	return term{0, none, none}
}

func (t term) at(x []float64) float64 {
	switch {
	case t.i == none:
		return t.factor
	case t.j == none:
		return t.factor * x[t.i]
	}
	return t.factor * x[t.i] * x[t.j]
}

// addTo adds weight times the term at each point to dst.
func (t term) addTo(dst []float64, weight float64, p Points, work []float64) {
	switch {
	case t.factor == 0:
	case t.i == none:
		simd.AddConst(dst, weight*t.factor, dst)
	case t.j == none:
		simd.Axpy(dst, weight*t.factor, p.Column(t.i))
	default:
		simd.Mul(work, p.Column(t.i), p.Column(t.j))
		simd.Axpy(dst, weight*t.factor, work)
	}
}

// direction returns the coordinate along which a kind of observation differentiates.
func direction(slopes []int, kind int) int {
	if kind == 0 {
		return none
	}
	return slopes[kind-1]
}

// at sets dst to the terms at x, for one kind of observation.
func (t trend) at(dst, x []float64, slopes []int, kind int) {
	for i, term := range t {
		dst[i] = term.along(direction(slopes, kind)).at(x)
	}
}

// addPolynomial adds Σ (V·f)ₜ·termₜ, differentiated along c, at each point.
func (k *Kernel) addPolynomial(dst, vf []float64, p Points, c int, work []float64) {
	for i, term := range k.trend {
		term.along(c).addTo(dst, vf[i], p, work)
	}
}

func (k *Kernel) addTrend(dst block, x []float64, p Points, slopes []int, s *scratch) {
	if len(k.trend) == 0 {
		return
	}
	f, vf, work := s.vector(len(k.trend)), s.vector(len(k.trend)), s.vector(p.Len())
	for a := range dst.Rows {
		if a > 0 && len(k.trend) == 1 {
			return // a constant has no slope
		}
		k.trend.at(f, x, slopes, a)
		linalg.Gemv(linalg.NoTrans, 1, k.trendPrior, f, 0, vf)
		for b := range 1 + len(slopes) {
			k.addPolynomial(dst.at(a, b), vf, p, direction(slopes, b), work)
		}
	}
}

func (k *Kernel) pullTrend(byPoint []float64, weights block, x []float64, p Points, slopes []int, s *scratch) {
	if len(k.trend) <= 1 {
		return
	}
	f, vf := s.vector(len(k.trend)), s.vector(len(k.trend))
	change, work := s.vector(p.Len()), s.vector(p.Len())
	for c := range x {
		for a := range weights.Rows {
			for i, term := range k.trend {
				f[i] = term.along(direction(slopes, a)).along(c).at(x)
			}
			linalg.Gemv(linalg.NoTrans, 1, k.trendPrior, f, 0, vf)
			for b := range weights.Rows {
				clear(change)
				k.addPolynomial(change, vf, p, direction(slopes, b), work)
				byPoint[c] += simd.Dot(change, weights.at(a, b))
			}
		}
	}
}

// maxTrendTerms keeps the prior covariance small.
const maxTrendTerms = 1000

// matrix returns scale times the covariance of so many coefficients.
func (c TrendCovariance) matrix(terms int, scale float64) (linalg.Matrix, error) {
	if terms == 0 {
		return linalg.Matrix{}, nil
	}
	if terms > maxTrendTerms {
		return linalg.Matrix{}, fmt.Errorf("the trend has %d terms, and the limit is %d; lower its degree", terms, maxTrendTerms)
	}
	v := linalg.New(terms, terms)
	switch {
	case len(c) == 1 && (len(c[0]) == 1 || len(c[0]) == terms):
		for i := range terms {
			v.Set(i, i, scale*c[0][i%len(c[0])])
		}
	case len(c) == terms && !slices.ContainsFunc(c, func(row []float64) bool { return len(row) != terms }):
		for i, row := range c {
			simd.Scale(v.Row(i), scale, row)
		}
	default:
		return v, fmt.Errorf("the trend has %d terms, so give a number, a list of %[1]d or a %[1]d×%[1]d matrix", terms)
	}
	return v, checkCovariance(v)
}

func checkCovariance(v linalg.Matrix) error {
	const rounding = 1e-9
	largest := 0.0
	for i := range v.Rows {
		largest = max(largest, math.Abs(v.At(i, i)))
		for j := range i {
			if math.Abs(v.At(i, j)-v.At(j, i)) > rounding*largest {
				return fmt.Errorf("is not symmetric: row %d, column %d differs from its mirror image", i+1, j+1)
			}
		}
	}
	lifted := linalg.New(v.Rows, v.Cols)
	linalg.Copy(lifted, v)
	for i := range v.Rows {
		lifted.Row(i)[i] += rounding*largest + math.SmallestNonzeroFloat64
	}
	if linalg.Cholesky(context.Background(), lifted) != nil {
		return errors.New("is not positive semidefinite, so it is no covariance")
	}
	return nil
}
