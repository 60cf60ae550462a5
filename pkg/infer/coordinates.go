package infer

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// ownScales returns the free ones of the first parameters of some points, each on
// its own scale. A model is simpler there than on probits.
func ownScales(s *space.Space, points rows.Matrix, parameters int) (scaled rows.Matrix) {
	var row []float64
	for i := range points.Rows {
		row = row[:0]
		for _, parameter := range s.Free() {
			if v := points.At(i, parameter); parameter < parameters && s.Log(parameter) {
				row = append(row, math.Log(v))
			} else if parameter < parameters {
				row = append(row, v)
			}
		}
		scaled.Append(row)
	}
	return scaled
}

// standardiser gives each column that varies a mean of 0 and a deviation of 1,
// and drops the others.
type standardiser struct {
	columns        []int
	means, spreads []float64
}

func newStandardiser(m rows.Matrix) (s standardiser) {
	for j := range m.Cols {
		if mean, sd := stat.PopMeanStdDev(m.Column(j), nil); sd > 1e-12*math.Abs(mean) && !math.IsInf(sd, 0) {
			s.columns, s.means, s.spreads = append(s.columns, j), append(s.means, mean), append(s.spreads, sd)
		}
	}
	return s
}

func (s standardiser) apply(m rows.Matrix) rows.Matrix {
	standard := rows.New(m.Rows, len(s.columns))
	for i := range m.Rows {
		for k, j := range s.columns {
			standard.Row(i)[k] = (m.At(i, j) - s.means[k]) / s.spreads[k]
		}
	}
	return standard
}

func standardised(m rows.Matrix) rows.Matrix { return newStandardiser(m).apply(m) }
