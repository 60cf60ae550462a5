package emulator

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Gap is a wide stretch of one coordinate that holds no run. Cross-validation
// cannot see into it: the corners of a box fit a plane exactly, whatever the
// output does between them. So a prediction there gains the variance of an
// unknown parabola that is zero at both ends.
type Gap struct {
	Coordinate int     `json:"coordinate"`
	From       float64 `json:"from"`
	To         float64 `json:"to"`
	// Curvature·(u − From)·(To − u) is the parabola's standard deviation.
	Curvature float64 `json:"curvature"`

	description string
}

func (g Gap) deviation(coordinates []float64) float64 {
	u := coordinates[g.Coordinate]
	return g.Curvature * max((u-g.From)*(g.To-u), 0)
}

// gapVariance returns the standardised variance that the gaps add at a point.
func (p *Process) gapVariance(coordinates []float64) (sum float64) {
	for _, g := range p.Gaps {
		sum += g.deviation(coordinates) * g.deviation(coordinates)
	}
	return sum
}

// findGaps returns the stretches that span over a third of an input's range,
// unless random runs might have left them by chance. Across a whole range the
// parabola is as large as the output's standard deviation. points holds the data
// that the runs came from.
func (r *Runs) findGaps(scaling *gp.Scaling, points rows.Matrix) (gaps []Gap) {
	const third, chance = 0.34, 1e-4
	n := float64(len(r.folds) - 1)
	for axis, a := range scaling.Axes {
		if a.Span == 0 {
			continue
		}
		c, length := scaling.First(axis), a.Extent()/a.Span
		widest := third
		if r.levels(c) == nil {
			widest = max(third, 1-math.Pow(chance/n, 1/n))
		}
		type level struct{ u, x float64 }
		levels := []level{{0, a.Min}, {length, a.Max}}
		for run, row := range r.source {
			levels = append(levels, level{min(max(r.Coordinates.at(run, c), 0), length), points.At(row, a.Column)})
		}
		slices.SortStableFunc(levels[2:], func(a, b level) int { return cmp.Compare(a.u, b.u) })
		levels = slices.Concat(levels[:1], levels[2:], levels[1:2])
		for i, last := 0, len(levels)-2; i <= last; i++ {
			from, to := levels[i], levels[i+1]
			// Leaving out a lone run beyond a gap tests a prediction across it.
			if to.u-from.u <= widest*length || i == 1 || i == last-1 {
				continue
			}
			g := Gap{c, from.u, to.u, 4 / (length * length), fmt.Sprintf("%s between %.4g and %.4g", a.Name, from.x, to.x)}
			switch i { // no run holds the parabola down at an end of the range
			case 0:
				g.From -= to.u - from.u
			case last:
				g.To += to.u - from.u
			}
			gaps = append(gaps, g)
		}
	}
	return gaps
}

// describeGaps names the gaps that hold any of some points.
func (p *Process) describeGaps(coordinates rows.Matrix) string {
	const most = 3
	var named []string
	for _, g := range p.Gaps {
		for i := range coordinates.Rows {
			if g.deviation(coordinates.Row(i)) > 0 {
				named = append(named, g.description)
				break
			}
		}
	}
	if len(named) > most+1 {
		return fmt.Sprintf("%s, and there are %d more such gaps", strings.Join(named[:most], ", or "), len(named)-most)
	}
	return strings.Join(named, ", or ")
}
