package equations

import (
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

type entry = autodiff.Entry

// matrix holds expressions in sparse rows. Its zeros cost nothing.
type matrix [][]entry

// addProduct returns sum + row·x.
func addProduct(g *autodiff.Graph, sum node, row []entry, x []node) node {
	for _, e := range row {
		sum = g.AddProduct(sum, e.Value, x[e.Column])
	}
	return sum
}

// addProduct returns sums + m·x.
func (m matrix) addProduct(g *autodiff.Graph, sums, x []node) []node {
	return each(count(0, len(m)), func(i int) node { return addProduct(g, sums[i], m[i], x) })
}

// values returns the entries, row after row.
func (m matrix) values() []node {
	return each(slices.Concat(m...), func(e entry) node { return e.Value })
}

// with returns a matrix of the same pattern that has other values.
func (m matrix) with(values []node) matrix {
	other := make(matrix, len(m))
	for i, row := range m {
		for k, e := range row {
			other[i] = append(other[i], entry{Column: e.Column, Value: values[k]})
		}
		values = values[len(row):]
	}
	return other
}

// factors are the LU factors of a matrix, signed so that a solve only adds.
type factors struct {
	pivots       []int
	lower, upper matrix
	// scales holds −1 over each pivot.
	scales []node
}

var errTooDense = errors.New("the run is stiff, and its states are too many and too densely coupled to solve implicitly")

// factorise eliminates the rows of m in a given order, on the diagonal. A poor
// pivot shows as a large error, and a shorter step makes the diagonal dominate.
//
// Each entry is finished as one dot product, which the interpreter sums without
// going to memory.
func (m matrix) factorise(g *autodiff.Graph, pivots []int) (*factors, error) {
	n, limit := len(m), g.Len()+2*maxFactorWork
	f := &factors{pivots, make(matrix, n), make(matrix, n), make([]node, n)}
	// These are by column, for the row in hand.
	values, terms := make([]node, n), make([][][2]node, n)
	for turn, i := range pivots {
		for _, e := range m[i] {
			values[e.Column] = g.Add(values[e.Column], e.Value)
		}
		for columnTurn, j := range pivots {
			value := values[j]
			for _, term := range terms[j] {
				value = g.AddProduct(value, term[0], term[1])
			}
			switch values[j], terms[j] = zero, terms[j][:0]; {
			case j == i:
				f.scales[i] = g.Div(g.Const(-1), value)
			case value == zero:
			case columnTurn > turn:
				f.upper[i] = append(f.upper[i], entry{Column: j, Value: value})
			default:
				multiplier := g.Mul(value, f.scales[j])
				f.lower[i] = append(f.lower[i], entry{Column: j, Value: multiplier})
				for _, e := range f.upper[j] {
					terms[e.Column] = append(terms[e.Column], [2]node{multiplier, e.Value})
				}
			}
		}
		if g.Len() > limit {
			return nil, errTooDense
		}
	}
	return f, nil
}

// solve returns the x for which m·x + b = 0, given each element of b.
func (f *factors) solve(g *autodiff.Graph, b func(i int) node) []node {
	x := make([]node, len(f.pivots))
	for _, i := range f.pivots {
		x[i] = addProduct(g, b(i), f.lower[i], x)
	}
	for _, i := range slices.Backward(f.pivots) {
		x[i] = g.AddProduct(zero, f.scales[i], addProduct(g, x[i], f.upper[i], x))
	}
	return x
}
