package behaviour

import (
	"cmp"
	"math"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// Bound is an end of a parameter's range against which runs press.
type Bound struct {
	Parameter string  `json:"parameter"`
	End       string  `json:"end" enum:"min,max"`
	Value     float64 `json:"value" doc:"The parameter's value at that end."`
	Share     float64 `json:"share" doc:"The share of the runs that lie in the last 5% of the prior there."`
}

// edge is an end of a parameter's range, and the share of the prior that is near it.
type edge struct {
	Bound
	near func(run int) bool
}

// edges lists the ends of the continuous parameters that have them.
func (s *Study) edges(unit rows.Matrix) (edges []edge) {
	const outer = 0.05
	for j, p := range s.Space.Free() {
		if s.Space.Discrete(p) {
			continue
		}
		least, most := s.Space.Support(p)
		// Where a prior ends by nature, as a lognormal does at 0, there is no bound to move.
		if given := s.Space.Parameters()[p]; given.Prior != nil && given.Prior.Triangular == nil {
			beta := cmp.Or(given.Prior.Beta, &space.Beta{})
			if cmp.Or(given.Min, beta.Lower) == nil {
				least = math.Inf(-1)
			}
			if cmp.Or(given.Max, beta.Upper) == nil {
				most = math.Inf(1)
			}
		}
		for _, e := range []edge{
			{Bound{End: "min", Value: least}, func(run int) bool { return unit.At(run, j) < outer }},
			{Bound{End: "max", Value: most}, func(run int) bool { return unit.At(run, j) > 1-outer }},
		} {
			if numeric.Finite(e.Value) {
				// Constraints can make this far from 5%.
				e.Parameter, e.Share = s.Space.Names()[p], weighted.Probability(s.Runs.Weights, e.near).Value
				edges = append(edges, e)
			}
		}
	}
	return edges
}

// pressed returns the edges near which a third of some runs lie, and several
// times as many as the prior puts there. Nil weights are equal.
func pressed(edges []edge, runs []int, weights []float64) (bounds []Bound) {
	for _, e := range edges {
		if near := tallyOf(runs, weights, e.near).Estimate(); near.Value >= 1.0/3 && near.Lower > 3*e.Share {
			e.Share = near.Value
			bounds = append(bounds, e.Bound)
		}
	}
	return bounds
}

func tallyOf(runs []int, weights []float64, hit func(run int) bool) (t weighted.Tally) {
	for _, run := range runs {
		weight := 1.0
		if weights != nil {
			weight = weights[run]
		}
		t.Add(weight, hit(run))
	}
	return t
}
