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
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Proposal is a distribution over a space: a flow on probits, restricted to the
// points that meet the constraints and are [sampler.Reached].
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
	b, err := sampler.DrawReached(ctx, p.Space, p.Flow, n, r)
	return Rows{Probits: b.Probits, Points: b.Points}, err
}
