package equations

import (
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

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
