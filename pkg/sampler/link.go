package sampler

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// edge is the nearest that a unit coordinate comes to 0 or to 1.
const edge = 0x1p-53

// Farthest is the probit of 1 − edge.
var Farthest = distuv.UnitNormal.Quantile(1 - edge)

// Unit is Φ. It resolves both ends of the range equally finely, so that an
// output that diverges at an end looks the same at either.
func Unit(probit float64) float64 {
	return min(max(math.Round(distuv.UnitNormal.CDF(probit)/edge)*edge, edge), 1-edge)
}

// Probit is Φ⁻¹, kept within ±[Farthest].
func Probit(unit float64) float64 {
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

// Probits returns the probits of points. A discrete value stands for a whole
// cell of its unit coordinate, and gets a random place in it.
func Probits(s *space.Space, points rows.Matrix, stream random.Stream) rows.Matrix {
	unit := s.Unit(points)
	for j, parameter := range s.Free() {
		if s.Discrete(parameter) {
			for i := range unit.Rows {
				lo, hi := s.Cell(parameter, points.At(i, parameter))
				unit.Row(i)[j] = lo + (hi-lo)*stream.Float64()
			}
		}
	}
	return mapped(unit, Probit)
}

// Points returns the points that have the given probits.
func Points(s *space.Space, probits rows.Matrix) rows.Matrix {
	points := s.Points(mapped(probits, Unit))
	for i, x := range probits.Data {
		if math.Abs(x) > coarse {
			if parameter := s.Free()[i%probits.Cols]; open(s, parameter, x) {
				points.Row(i / probits.Cols)[parameter] = valueInTail(s, parameter, min(max(x, -Farthest), Farthest))
			}
		}
	}
	return points
}

// ProbitsOfUnit returns the probits of unit coordinates.
func ProbitsOfUnit(unit rows.Matrix) rows.Matrix { return mapped(unit, Probit) }

// LogDensity returns ln q at each row of probits, where a nil q is the prior.
func LogDensity(q *flow.Flow, probits rows.Matrix) []float64 {
	if q != nil {
		return q.LogDensity(probits)
	}
	logs, peak := make([]float64, probits.Rows), -float64(probits.Cols)*math.Log(2*math.Pi)/2
	for i := range logs {
		squares := 0.0
		for _, x := range probits.Row(i) {
			squares += x * x
		}
		logs[i] = peak - squares/2
	}
	return logs
}

// LogRatio returns ln q − ln p at each row of probits: the density of q on the
// unit cube. Constraints are left aside.
func LogRatio(q *flow.Flow, probits rows.Matrix) []float64 {
	logs := LogDensity(q, probits)
	simd.Sub(logs, logs, LogDensity(nil, probits))
	return logs
}
