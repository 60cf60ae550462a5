package explore

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// The flow lives on probits x, and a unit coordinate is u = Φ(x). So a standard
// normal flow is exactly the uniform proposal, and a rate of 1e-9 is only six
// deviations out.

// edge is the nearest that a unit coordinate comes to 0 or to 1.
const edge = 0x1p-53

// farthest is the probit of 1 − edge.
var farthest = distuv.UnitNormal.Quantile(1 - edge)

// unitOf is Φ. It resolves both ends of the range equally finely, so that an
// output that diverges at an end looks the same at either.
func unitOf(probit float64) float64 {
	return min(max(math.Round(distuv.UnitNormal.CDF(probit)/edge)*edge, edge), 1-edge)
}

func probitOf(unit float64) float64 {
	return distuv.UnitNormal.Quantile(min(max(unit, edge), 1-edge))
}

func mapped(m rows.Matrix, f func(float64) float64) rows.Matrix {
	out := rows.New(m.Rows, m.Cols)
	parallel.Each(len(m.Data), 8192, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			out.Data[i] = f(m.Data[i])
		}
	})
	return out
}

// probitsOf returns the probits of points. A discrete value stands for a whole
// cell of its unit coordinate, and gets a random place in it.
func probitsOf(s *space.Space, points rows.Matrix, stream random.Stream) rows.Matrix {
	unit := s.Unit(points)
	for j, parameter := range s.Free() {
		if s.Discrete(parameter) {
			for i := range unit.Rows {
				lo, hi := s.Cell(parameter, points.At(i, parameter))
				unit.Row(i)[j] = lo + (hi-lo)*stream.Float64()
			}
		}
	}
	return mapped(unit, probitOf)
}
