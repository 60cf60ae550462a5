package explore

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// OpenChart is [Proposal.Chart] for the text of proposal.json.
func OpenChart(data []byte) (gp.Chart, error) {
	proposal, err := ReadProposal(data)
	return proposal.Chart(), err
}

// Chart returns the coordinates in which the proposal is even. Those alone
// would squeeze all that it never draws on to the faces of the cube, where an
// emulator would be sure of it. So beyond three standard deviations a
// coordinate goes on growing, and intervals widen as for any extrapolation.
func (p Proposal) Chart() gp.Chart {
	const usual, farthest, growth = 3, 7, 0.1
	if p.Flow == nil {
		return p.Rosenblatt
	}
	return func(points rows.Matrix) rows.Matrix {
		even := p.Rosenblatt(points)
		for i, u := range even.Data {
			if math.IsNaN(u) { // the flow overflowed
				u = 0
			}
			score := distuv.UnitNormal.Quantile(min(max(u, 0), 1))
			beyond := max(min(math.Abs(score), farthest)-usual, 0)
			even.Data[i] = u + math.Copysign(growth*beyond*beyond, score)
		}
		return even
	}
}
