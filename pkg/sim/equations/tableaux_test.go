package equations

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/testkit"
)

// tree is a term of the Taylor series, in Butcher's theory. Weights are exact for
// it if their product with its value at the stages is 1/density.
type tree struct {
	stages  []float64
	density float64
}

// trees returns those of each order, some more than once.
func (p pair) trees(highest int) [][]tree {
	all := [][]tree{1: {{slices.Repeat([]float64{1}, len(p.rows)+1), 1}}}
	for order := 2; order <= highest; order++ {
		all = append(all, nil)
		for part := 1; part < order; part++ {
			for _, trunk := range all[part] {
				for _, branch := range all[order-part] {
					grown := tree{[]float64{0}, trunk.density / float64(part) * branch.density * float64(order)}
					for i, row := range p.rows {
						grown.stages = append(grown.stages, trunk.stages[i+1]*floats.Dot(row, branch.stages[:len(row)]))
					}
					all[order] = append(all[order], grown)
				}
			}
		}
	}
	return all
}

func TestPairsHaveTheirOrders(t *testing.T) {
	for _, c := range []struct {
		pair
		order, middle int
	}{{dormandPrince, 5, 4}, {princeDormand, 8, 5}} {
		for i, row := range c.rows {
			testkit.Near(t, fmt.Sprint("the time of stage ", i), c.times[i], floats.Sum(row), 1e-14)
		}
		for order, trees := range c.trees(c.order) {
			for _, term := range trees {
				weigh := func(weights []float64) float64 { return floats.Dot(weights, term.stages[:len(weights)]) }
				solution := weigh(c.rows[len(c.rows)-1])
				testkit.Near(t, fmt.Sprint("the solution at order ", order), solution, 1/term.density, 1e-14)
				if order < c.order {
					testkit.Near(t, fmt.Sprint("the estimate at order ", order), weigh(c.errors), 0, 1e-14)
				}
				if order <= c.middle {
					middle := solution/2 + (term.stages[0]-term.stages[len(c.rows)])/8 + weigh(c.bulge)/16
					testkit.Near(t, fmt.Sprint("the middle at order ", order), middle, 1/term.density/float64(int(1)<<order), 1e-13)
				}
			}
		}
	}
}
