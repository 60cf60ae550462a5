package engine

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// maxSampledCells bounds the memory of one sample.
const maxSampledCells = 20_000_000

// Sample draws parameters from a finished exploration's proposal, and runs no
// model. Without a condition it reads only proposal.json. A [fault.List] is the
// caller's fault.
func Sample(ctx context.Context, files job.Files, request job.SampleRequest) (*job.Sample, error) {
	proposal, err := readProposal(files)
	if err != nil {
		return nil, err
	}
	if limit := maxSampledCells / proposal.Space.Len(); request.N < 1 || request.N > limit {
		return nil, fault.New("n", "must be from 1 to %d", limit)
	}
	var (
		sample job.Sample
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
	proposal, err := readProposal(files)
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

func readProposal(files job.Files) (explore.Proposal, error) {
	data, err := files(job.ProposalFile)
	if errors.Is(err, fs.ErrNotExist) {
		return explore.Proposal{}, fault.New("", "the job has no proposal; an explore job makes one")
	} else if err != nil {
		return explore.Proposal{}, err
	}
	return explore.ReadProposal(data)
}

func sampleWhere(ctx context.Context, files job.Files, proposal explore.Proposal, request job.SampleRequest) (rows.Matrix, *explore.HitRate, error) {
	result, err := explorationResult(files)
	if err != nil {
		return rows.Matrix{}, nil, err
	}
	c, err := parseOutcome(request.Where, proposal.Space, result.Outputs)
	if err != nil {
		return rows.Matrix{}, nil, fault.Under("where", err)
	}
	known, fresh, err := c.outcomes(files)
	if err != nil {
		return rows.Matrix{}, nil, err
	}
	points, rate, err := proposal.SampleWhere(ctx, known, fresh, request.N, request.Seed)
	if errors.Is(err, explore.ErrNoHit) {
		err = fault.New("where", "none of the job's %d runs met this condition", len(known.Hit)+len(fresh.Hit))
	}
	return points, rate, err
}

// outcome is a condition on a run's parameters, single outputs and behaviour.
type outcome struct {
	space          *space.Space
	outputs        []string
	program        *autodiff.Program
	readsBehaviour bool
}

func parseOutcome(text string, s *space.Space, outputs []job.ExploredOutput) (*outcome, error) {
	g := autodiff.NewGraph()
	scope := autodiff.NewScope(g)
	var inputs []autodiff.Node
	for i, name := range s.Names() {
		inputs = append(inputs, scope.Declare(name, s.Labels(i)...))
	}
	c := &outcome{space: s}
	for _, o := range outputs {
		if len(o.Columns) == 1 {
			c.outputs, inputs = append(c.outputs, o.Name), append(inputs, scope.Declare(o.Name))
		}
	}
	if c.outputs == nil { // a column is still needed to tell which runs failed
		c.outputs, inputs = outputs[0].Columns[:1], append(inputs, g.Input(""))
	}
	id := scope.Declare(job.BehaviourColumn)
	condition, err := scope.Condition(text)
	if err != nil {
		return nil, err
	}
	c.program, c.readsBehaviour = g.Compile(append(inputs, id), []autodiff.Node{condition}), g.DependsOn(condition, id)
	return c, nil
}

// outcomes judges the job's stored runs: those that are fresh draws from the
// proposal, and the others.
func (c *outcome) outcomes(files job.Files) (known, fresh explore.Outcomes, err error) {
	samples, err := c.judge(&fresh, files, job.SamplesFile, explore.Rows{})
	if err != nil {
		return known, fresh, err
	}
	uniform, err := c.judge(&known, files, job.UniformFile, explore.Rows{})
	if err == nil && !c.readsBehaviour { // only fresh runs have one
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
	runs = without(runs, seen)
	ids := slices.Repeat([]float64{math.NaN()}, runs.Len())
	if c.readsBehaviour && t.Has(job.BehaviourColumn) {
		if ids, err = numbersOf(t, job.BehaviourColumn); err != nil {
			return runs, err
		}
	}
	var inputs rows.Matrix
	for i, id := range ids {
		inputs.Append(slices.Concat(runs.Points.Row(i), runs.Outputs.Row(i), []float64{id}))
	}
	outcomes.Points.Extend(runs.Points)
	for i, met := range c.program.Eval(inputs).Data {
		outcomes.Hit = append(outcomes.Hit, met != 0 && runs.Failures[i] == "")
	}
	return runs, nil
}
