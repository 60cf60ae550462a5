package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"reflect"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/pkg/design/sequential"
	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// readProposalCandidates draws a design's candidates from an exploration's
// proposal. A spec without parameters takes the exploration's.
func (p *planner) readProposalCandidates(ctx context.Context) *candidateSet {
	const field = "candidates.job"
	spec := p.Spec
	files := p.earlier(ctx, field, spec.Candidates.Job)
	if files == nil {
		return nil
	}
	proposal, err := readProposal(files)
	if !p.ok(field, err) {
		return nil
	}
	data, err := json.Marshal(proposal)
	if !p.ok(field, err) {
		return nil
	}
	if p.Space == nil {
		p.Space, spec.Parameters, spec.Constraints = proposal.Space, proposal.Space.Parameters(), proposal.Space.Constraints()
	}
	if !p.ok("parameters", checkSameParameters(p.Space, proposal.Space)) {
		return nil
	}
	if spec.Scaling != "" && spec.Scaling != gp.Bounds {
		p.faults.Add("scaling", "does not apply: the coordinates are those in which the proposal is even")
	}
	set := &candidateSet{
		space: p.Space, names: p.Space.Names(), axes: gp.SpaceAxes(p.Space),
		count: sequential.CandidateCount(spec.Size), proposal: data, chart: chartOf(proposal),
	}
	if len(spec.Derivatives.Inputs) > 0 {
		p.faults.Add("derivatives", "the proposal's coordinates mix the inputs, so write true for all derivatives, or leave them out")
	}
	set.points = func(ctx context.Context) (rows.Matrix, error) {
		points, err := proposal.Sample(ctx, set.count, *spec.Seed)
		return points.Pick(set.allowed(points)), err
	}
	return set
}

func checkSameParameters(own, explored *space.Space) error {
	if own.Len() != explored.Len() {
		return fmt.Errorf("must be those of the exploration, which has %d: %q", explored.Len(), explored.Names())
	}
	for i, parameter := range explored.Parameters() {
		if !reflect.DeepEqual(own.Parameters()[i], parameter) {
			return fmt.Errorf("must be those of the exploration, in its order and with its ranges, but %s differs", parameter.Name)
		}
	}
	return nil
}

func openChart(data []byte) (gp.Chart, error) {
	proposal, err := explore.ReadProposal(data)
	return chartOf(proposal), err
}

// chartOf returns the coordinates in which a proposal is even. Those alone
// would squeeze all that it never draws on to the faces of the cube, where an
// emulator would be sure of it. So beyond three standard deviations a
// coordinate goes on growing, and intervals widen as for any extrapolation.
func chartOf(proposal explore.Proposal) gp.Chart {
	const usual, farthest, growth = 3, 7, 0.1
	if proposal.Flow == nil {
		return proposal.Even
	}
	return func(points rows.Matrix) rows.Matrix {
		even := proposal.Even(points)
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

// checkCharted refuses a point outside the ranges, where a proposal has no coordinates.
func checkCharted(t *table.Table, points rows.Matrix, s *space.Space) error {
	for row := range points.Rows {
		if !s.Inside(points.Row(row)) {
			return fmt.Errorf("row %d is outside the parameters' ranges, where the proposal has no coordinates", t.Line(row))
		}
	}
	return nil
}
