package explore

import (
	"context"
	"slices"

	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// Probability returns the chance under the prior that a run meets a condition,
// from a finished exploration's fresh runs. It runs no model. A [fault.List] is
// the caller's fault.
func Probability(ctx context.Context, files job.Files, request job.ProbabilityRequest) (job.Probability, error) {
	proposal, err := ReadProposal(files)
	if err != nil {
		return job.Probability{}, err
	}
	c, err := readOutcome(files, request.Where, proposal.Space)
	if err != nil {
		return job.Probability{}, err
	}
	var (
		points  rows.Matrix
		hits    []bool
		weights []float64
		before  explore.Rows
	)
	for _, name := range []string{SamplesFile, UniformFile} {
		made, t, err := readRunsFile(files, name, c.space, c.outputs)
		if err != nil {
			return job.Probability{}, err
		}
		met, err := c.hits(made, t)
		if err != nil {
			return job.Probability{}, err
		}
		if slices.Equal(made.Seeds, before.Seeds) { // as they are if learning was given up
			points, hits, weights = rows.Matrix{}, nil, nil
		}
		if column, err := t.Find(runs.WeightColumn); err == nil {
			stored, err := runs.FiniteNumbers(t, column)
			if err != nil {
				return job.Probability{}, err
			}
			weights = append(weights, stored...)
		}
		points.Extend(made.Points)
		hits, before = append(hits, met...), made
	}
	if len(weights) < len(hits) { // the first release stored none
		if weights, err = proposal.Weights(ctx, points, before.Len()); err != nil {
			return job.Probability{}, err
		}
	}
	return weighted.Probability(weights, func(run int) bool { return hits[run] }), nil
}
