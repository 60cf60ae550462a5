package explore

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// OpenChart is [ChartOf] for the text of proposal.json.
func OpenChart(data []byte) (gp.Chart, error) {
	proposal, err := explore.ReadProposal(data)
	return ChartOf(proposal), err
}

// ChartOf returns the coordinates in which a proposal is even. Those alone
// would squeeze all that it never draws on to the faces of the cube, where an
// emulator would be sure of it. So beyond three standard deviations a
// coordinate goes on growing, and intervals widen as for any extrapolation.
func ChartOf(proposal explore.Proposal) gp.Chart {
	const usual, farthest, growth = 3, 7, 0.1
	if proposal.Flow == nil {
		return proposal.Rosenblatt
	}
	return func(points rows.Matrix) rows.Matrix {
		even := proposal.Rosenblatt(points)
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
