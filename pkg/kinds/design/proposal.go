package design

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/gamut-sim/gamut/pkg/design/sequential"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// readProposalCandidates draws a design's candidates from an exploration's
// proposal. A spec without parameters takes the exploration's.
func (p Planner) readProposalCandidates(ctx context.Context) *CandidateSet {
	const field = "candidates.job"
	spec := p.Design
	files := p.Earlier(ctx, field, spec.Candidates.Job)
	if files == nil {
		return nil
	}
	proposal, err := explore.ReadProposal(files)
	if !p.OK(field, err) {
		return nil
	}
	data, err := json.Marshal(proposal)
	if !p.OK(field, err) {
		return nil
	}
	if p.Space == nil {
		p.Space, spec.Parameters, spec.Constraints = proposal.Space, proposal.Space.Parameters(), proposal.Space.Constraints()
	}
	if !p.OK("parameters", checkSameParameters(p.Space, proposal.Space)) {
		return nil
	}
	if spec.Scaling != "" && spec.Scaling != gp.Bounds {
		p.Faults.Add("scaling", "does not apply: the coordinates are those in which the proposal is even")
	}
	set := &CandidateSet{
		Space: p.Space, Names: p.Space.Names(), axes: gp.SpaceAxes(p.Space),
		Count: sequential.CandidateCount(spec.Size), Proposal: data, Chart: proposal.Chart(),
	}
	if len(spec.Derivatives.Inputs) > 0 {
		p.Faults.Add("derivatives", "the proposal's coordinates mix the inputs, so write true for all derivatives, or leave them out")
	}
	set.Points = func(ctx context.Context) (rows.Matrix, error) {
		points, err := proposal.Sample(ctx, set.Count, *spec.Seed)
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
