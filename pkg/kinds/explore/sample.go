package explore

import (
	"context"
	"errors"
	"io/fs"

	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Sample draws parameters from a finished exploration's proposal, and runs no
// model. Without a condition it reads only proposal.json. A [fault.List] is the
// caller's fault.
func Sample(ctx context.Context, files job.Files, request job.SampleRequest) (*kind.Draws, error) {
	proposal, err := ReadProposal(files)
	if err != nil {
		return nil, err
	}
	if err := kind.CheckSampleSize(request, proposal.Space.Len()); err != nil {
		return nil, err
	}
	var (
		sample kind.Draws
		points rows.Matrix
	)
	if request.Where == "" {
		points, err = proposal.Sample(ctx, request.N, request.Seed)
	} else {
		points, sample.HitRate, err = sampleWhere(ctx, files, proposal, request)
	}
	if err != nil {
		return nil, err
	}
	sample.Points = proposal.Space.Sheet(points)
	return &sample, nil
}

// Density returns a table of points with the column log_density added: that of
// a finished exploration's proposal. It reads only proposal.json.
func Density(ctx context.Context, files job.Files, points []byte) (table.Sheet, error) {
	proposal, err := ReadProposal(files)
	if err != nil {
		return nil, err
	}
	t, err := table.Read(points, table.Options{Want: proposal.Space.Names()})
	if err != nil {
		return nil, fault.Under("points", err)
	}
	at, err := proposal.Space.Read(t)
	if err != nil {
		return nil, fault.Under("points", err)
	}
	logs, err := proposal.LogDensity(ctx, at)
	return append(proposal.Space.Sheet(at), table.Column{Name: "log_density", Numbers: logs}), err
}

// ReadProposal reads the proposal of a finished exploration.
func ReadProposal(files job.Files) (explore.Proposal, error) {
	data, err := files(ProposalFile)
	if errors.Is(err, fs.ErrNotExist) {
		return explore.Proposal{}, fault.New("", "this needs an explore job, as any other has no proposal")
	} else if err != nil {
		return explore.Proposal{}, err
	}
	return explore.ReadProposal(data)
}

func sampleWhere(ctx context.Context, files job.Files, proposal explore.Proposal, request job.SampleRequest) (rows.Matrix, *explore.HitRate, error) {
	c, err := readOutcome(files, request.Where, proposal.Space)
	if err != nil {
		return rows.Matrix{}, nil, err
	}
	known, fresh, err := c.outcomes(files)
	if err != nil {
		return rows.Matrix{}, nil, err
	}
	points, rate, err := proposal.SampleWhere(ctx, known, fresh, c.allowed, request.N, request.Seed)
	if errors.Is(err, explore.ErrNoHit) {
		err = fault.New("where", "none of the job's %d runs met this condition", len(known.Hit)+len(fresh.Hit))
	} else if errors.Is(err, explore.ErrFewHits) {
		err = fault.Under("where", err)
	}
	return points, rate, err
}

// outcomes judges the job's stored runs: those that are fresh draws from the
// proposal, and the others.
func (c *outcome) outcomes(files job.Files) (known, fresh explore.Outcomes, err error) {
	samples, err := c.judge(&fresh, files, SamplesFile, explore.Rows{})
	if err != nil {
		return known, fresh, err
	}
	uniform, err := c.judge(&known, files, UniformFile, samples) // which they are, if learning was given up
	if err == nil && !c.readsBehaviour {                         // only fresh runs have one
		samples.Extend(uniform) // an external model's are among its runs
		_, err = c.judge(&known, files, job.RunsFile, samples)
	}
	return known, fresh, err
}

// judge adds the runs of one file to outcomes, except those already seen.
func (c *outcome) judge(outcomes *explore.Outcomes, files job.Files, name string, seen explore.Rows) (explore.Rows, error) {
	runs, t, err := readRunsFile(files, name, c.space, c.outputs)
	if err != nil {
		return runs, err
	}
	hits, err := c.hits(runs, t)
	unseen := absentFrom(seen, runs)
	for i, hit := range hits {
		if unseen(i) {
			outcomes.Points.Append(runs.Points.Row(i))
			outcomes.Hit = append(outcomes.Hit, hit)
		}
	}
	return runs, err
}
