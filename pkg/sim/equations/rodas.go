package equations

import (
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// The coefficients of RODAS, an L-stable Rosenbrock method of orders 4 and 3
// (Hairer and Wanner, Solving Ordinary Differential Equations II, VI.4).
const rodasGamma = 0.25

var (
	rodasTimes   = []float64{0, 0.386, 0.21, 0.63, 1, 1}
	rodasForcing = []float64{0.25, -0.1043, 0.1035, -0.03620000000000023, 0, 0}
	rodasA       = [][]float64{
		{},
		{1.544},
		{0.9466785280815826, 0.2557011698983284},
		{3.314825187068521, 2.896124015972201, 0.9986419139977817},
		{1.221224509226641, 6.019134481288629, 12.53708332932087, -0.687886036105895},
		{1.221224509226641, 6.019134481288629, 12.53708332932087, -0.687886036105895, 1},
	}
	rodasC = [][]float64{
		{},
		{-5.6688},
		{-2.430093356833875, -0.2063599157091915},
		{-0.1073529058151375, -9.594562251023355, -20.47028614809616},
		{7.496443313967647, -10.24680431464352, -33.99990352819905, 11.7089089320616},
		{8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054},
	}
)

// rodas is the scheme for stiff runs. With J = ∂f/∂x, stage i solves
//
//	(I/γ − hJ) uᵢ = h f(t + cᵢh, x + Σ aᵢⱼuⱼ) + Σ cᵢⱼuⱼ + dᵢh² ∂f/∂t.
//
// It needs no iteration, so every lane does the same work. The last u is both
// the final correction and the estimate of the error.
func rodas(o *solver, h node) (x []node, e estimate, err error) {
	g := o.g
	// An infinite slope, as of sqrt at 0, is left to the control of the error.
	partials := func(by node) []node {
		return each(g.Derive(by, o.rates()...), func(d node) node { return g.If(g.IsFinite(d), d, zero) })
	}
	w := make(matrix, len(o.states))
	for j, st := range o.states {
		for i, d := range partials(st.x) {
			w[i] = append(w[i], g.AddProduct(zero, g.Neg(h), d))
		}
		w[j][j] = g.Add(w[j][j], g.Const(1/rodasGamma))
	}
	if err := w.factorise(g); err != nil {
		return nil, e, err
	}
	var u [][]node
	forcing, f := partials(o.t), o.slopes()
	for stage := range rodasA {
		if x = combine(g, o.xs(), scaled(g, one, rodasA[stage]), u); stage > 0 {
			f = o.at(o.timeAt(rodasTimes[stage], h), x, o.rates()...)
		}
		weights := slices.Concat([]node{h}, scaled(g, g.Mul(h, h), rodasForcing[stage:stage+1]), scaled(g, one, rodasC[stage]))
		u = append(u, w.solve(g, combine(g, make([]node, len(x)), weights, append([][]node{f, forcing}, u...))))
	}
	errors := u[len(u)-1]
	return combine(g, x, []node{one}, [][]node{errors}), estimate{errors, one}, nil
}

// matrix holds expressions, row by row. Its zeros cost nothing, so a banded
// system is solved in linear time.
type matrix [][]node

// maxFactorNodes allows a dense system of about 120 states.
const maxFactorNodes = 600_000

var errTooDense = errors.New("the run is stiff, and its states are too many and too densely coupled to solve implicitly")

// factorise overwrites w with its LU factors: their negated entries, and on the
// diagonal the reciprocal pivots. It does not pivot. A poor pivot shows as a
// large error, and a shorter step makes the diagonal dominate.
func (w matrix) factorise(g *autodiff.Graph) error {
	limit := g.Len() + maxFactorNodes
	for k, pivotRow := range w {
		pivotRow[k] = g.Div(one, pivotRow[k])
		for j := k + 1; j < len(w); j++ {
			pivotRow[j] = g.Neg(pivotRow[j])
		}
		for _, row := range w[k+1:] {
			if row[k] == zero {
				continue
			}
			multiplier := g.Mul(row[k], pivotRow[k])
			for j := k + 1; j < len(w); j++ {
				row[j] = g.AddProduct(row[j], multiplier, pivotRow[j])
			}
			if row[k] = g.Neg(multiplier); g.Len() > limit {
				return errTooDense
			}
		}
	}
	return nil
}

// solve overwrites b with the solution of the factorised system, and returns it.
func (w matrix) solve(g *autodiff.Graph, b []node) []node {
	for i, row := range w {
		for j := range i {
			b[i] = g.AddProduct(b[i], row[j], b[j])
		}
	}
	for i, row := range slices.Backward(w) {
		for j := i + 1; j < len(b); j++ {
			b[i] = g.AddProduct(b[i], row[j], b[j])
		}
		b[i] = g.AddProduct(zero, row[i], b[i])
	}
	return b
}
