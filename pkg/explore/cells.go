package explore

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/space"
)

// cellPoints is how many points integrate the density over a discrete cell.
const cellPoints = 512

// cells integrates a proposal over the cell that a point's discrete values own.
// A flow may put a cell's mass in a sliver of it, so the points of the
// integral follow the flow's own marginals.
type cells struct {
	space *space.Space
	// offsets place the points in a cell, with a column for each discrete parameter.
	offsets rows.Matrix
	// marginals has an entry for each of those, unless the proposal is uniform.
	marginals []marginal
}

func (p Proposal) newCells() cells {
	c := cells{space: p.Space, offsets: rows.New(1, 0)}
	if p.Flow == nil || !slices.ContainsFunc(p.Space.Free(), p.Space.Discrete) {
		return c
	}
	const enoughDraws = 8000
	draws := p.Flow.Push(p.Flow.Draw(enoughDraws, random.Rand(0, "margins")))
	for j, parameter := range p.Space.Free() {
		if p.Space.Discrete(parameter) {
			c.marginals = append(c.marginals, newMarginal(draws.Column(j)))
		}
	}
	c.offsets = space.Sobol(cellPoints, len(c.marginals))
	return c
}

// integrate adds the probits of one point's integral, and returns the logarithms of
// their weights. Those take a density on the unit cube to the user's units.
func (c cells) integrate(probits *rows.Matrix, point []float64) (logWeights []float64) {
	s, n := c.space, c.offsets.Rows
	centre, added := s.Unit(rows.Of(point)).Row(0), rows.New(n, s.Dim())
	logWeights, shared := make([]float64, n), -math.Log(float64(n))
	column := 0
	for j, parameter := range s.Free() {
		probit := sampler.ProbitOf(s, parameter, point[parameter], centre[j])
		for k := range n {
			added.Row(k)[j] = probit
		}
		if !s.Discrete(parameter) {
			shared += s.LogPrior(parameter, point[parameter])
			continue
		}
		lo, hi := s.Cell(parameter, point[parameter])
		if c.marginals != nil {
			m := c.marginals[column]
			lo, hi = m.below(lo), m.below(hi)
			for k := range n {
				x, logDensity := m.quantile(lo + (hi-lo)*(c.offsets.At(k, column)+0.5/cellPoints))
				added.Row(k)[j] = x
				logWeights[k] += distuv.UnitNormal.LogProb(x) - logDensity
			}
			column++
		}
		shared += math.Log(hi - lo)
	}
	probits.Extend(added)
	for k := range logWeights {
		logWeights[k] += shared
	}
	return logWeights
}

// marginal is a distribution close to that of one probit, but with longer tails:
// a standard normal z, taken through a piecewise linear map from zs to xs.
type marginal struct{ zs, xs []float64 }

func newMarginal(probits []float64) marginal {
	const lastZ, beyond = 6, 4
	slices.Sort(probits)
	m := marginal{[]float64{-lastZ}, []float64{min(probits[0], -sampler.Farthest) - beyond}}
	for z := -2.5; z <= 2.5; z += 1.0 / 16 {
		if x := probits[int(distuv.UnitNormal.CDF(z)*float64(len(probits)))]; x > m.xs[len(m.xs)-1] {
			m.zs, m.xs = append(m.zs, z), append(m.xs, x)
		}
	}
	return marginal{append(m.zs, lastZ), append(m.xs, max(probits[len(probits)-1], sampler.Farthest)+beyond)}
}

// below returns the share of the marginal below a unit coordinate.
func (m marginal) below(unit float64) float64 {
	if unit <= 0 || unit >= 1 {
		return unit
	}
	z, _ := interpolate(m.xs, m.zs, sampler.Probit(unit))
	return distuv.UnitNormal.CDF(z)
}

// quantile returns the probit with a given share below it, and the density there.
func (m marginal) quantile(share float64) (probit, logDensity float64) {
	z := sampler.Probit(share)
	probit, slope := interpolate(m.zs, m.xs, z)
	return probit, distuv.UnitNormal.LogProb(z) - math.Log(slope)
}

// interpolate interpolates between knots, and goes straight on past the last.
func interpolate(xs, ys []float64, x float64) (y, slope float64) {
	i, _ := slices.BinarySearch(xs[1:len(xs)-1], x)
	slope = (ys[i+1] - ys[i]) / (xs[i+1] - xs[i])
	return ys[i] + slope*(x-xs[i]), slope
}
