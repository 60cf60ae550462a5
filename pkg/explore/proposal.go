package explore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Proposal is a distribution over a space: a flow on probits, restricted to the
// points that meet the constraints.
type Proposal struct {
	Space *space.Space
	// Flow is nil for the uniform proposal.
	Flow *flow.Flow
}

// ProposalVersion is the newest format of proposal.json. Version 2 adds priors.
const ProposalVersion = 2

type proposalFile struct {
	Version     int               `json:"version"`
	Parameters  []space.Parameter `json:"parameters"`
	Constraints []string          `json:"constraints,omitempty"`
	Flow        *flow.Flow        `json:"flow"`
}

// MarshalJSON writes proposal.json, which holds all that is needed to draw.
func (p Proposal) MarshalJSON() ([]byte, error) {
	// A reader of version 1 would take a prior's min and max for a uniform range.
	version := 1
	if slices.ContainsFunc(p.Space.Parameters(), func(p space.Parameter) bool { return p.Prior != nil }) {
		version = 2
	}
	return json.Marshal(proposalFile{version, p.Space.Parameters(), p.Space.Constraints(), p.Flow})
}

// ReadProposal reads proposal.json.
func ReadProposal(data []byte) (Proposal, error) {
	var file proposalFile
	err := json.Unmarshal(data, &file)
	if file.Version > ProposalVersion {
		return Proposal{}, fmt.Errorf("the proposal has format %d, and this release reads up to %d", file.Version, ProposalVersion)
	}
	p := Proposal{Flow: file.Flow}
	if err == nil {
		p.Space, err = space.New(file.Parameters, file.Constraints)
	}
	if err == nil && p.Flow != nil && p.Flow.Architecture().Dim != p.Space.Dim() {
		err = errors.New("its flow does not match its parameters")
	}
	if err != nil {
		return Proposal{}, fmt.Errorf("the proposal is damaged: %w", err)
	}
	return p, nil
}

// Sample returns n independent points, all feasible.
func (p Proposal) Sample(ctx context.Context, n int, seed int64) (rows.Matrix, error) {
	drawn, err := p.draw(ctx, n, random.Rand(seed, "sample"))
	return drawn.Points, err
}

// draw returns n rows with their points and probits.
func (p Proposal) draw(ctx context.Context, n int, r *rand.Rand) (Rows, error) {
	if p.Flow == nil {
		unit, err := p.Space.Uniform(ctx, n, r.Int64())
		return Rows{Probits: mapped(unit, probitOf), Points: p.Space.Points(unit)}, err
	}
	return drawWhere(ctx, p.Space, n, func(n int) rows.Matrix { return p.Flow.Push(p.Flow.Draw(n, r)) }, nil)
}

// errTooThin means that almost none of a distribution's draws could be used.
var errTooThin = errors.New("fewer than one draw in a thousand is allowed")

// drawWhere draws probits until n give points that are feasible and, if accept is
// not nil, accepted. A flow fitted to feasible points wastes few.
func drawWhere(ctx context.Context, s *space.Space, n int, probits func(n int) rows.Matrix, accept func(probits rows.Matrix) []bool) (Rows, error) {
	const largestTry, triesPerDraw = 1 << 16, 1000
	kept := Rows{Probits: rows.WithRoom(n, s.Dim()), Points: rows.WithRoom(n, s.Len())}
	for tried := 0; kept.Len() < n; {
		if tried > triesPerDraw*(kept.Len()+20) {
			return kept, errTooThin
		}
		if err := ctx.Err(); err != nil {
			return kept, err
		}
		x := probits(min((n-kept.Len())*(tried+1)/(kept.Len()+1), largestTry))
		tried += x.Rows
		for i, v := range x.Data {
			x.Data[i] = min(max(v, -farthest), farthest)
		}
		points := s.Points(mapped(x, unitOf))
		allowed, accepted := s.Feasible(points), []bool(nil)
		if accept != nil {
			accepted = accept(x)
		}
		for i := 0; i < x.Rows && kept.Len() < n; i++ {
			if allowed[i] && (accept == nil || accepted[i]) && allFinite(x.Row(i)) {
				kept.Probits.Append(x.Row(i))
				kept.Points.Append(points.Row(i))
			}
		}
	}
	return kept, nil
}
