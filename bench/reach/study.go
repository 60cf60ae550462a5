package main

import (
	"context"
	"fmt"

	"github.com/gamut-sim/gamut/bench/internal/cpu"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/explore"
	explorejob "github.com/gamut-sim/gamut/pkg/kinds/explore"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/models"
)

// freshRuns is how many runs a proposal is judged on.
const freshRuns = 10_000

// study is a finished exploration, and its model to make more runs with.
type study struct {
	result   *explorejob.Result
	proposal explore.Proposal
	model    sim.Simulator
	seed     int64
	// made holds the outputs of the runs that a black box was asked for.
	made rows.Matrix
	// seconds is the CPU time of the job, its model's included.
	seconds float64
}

// explored runs a spec. As a black box, its model is hidden from the job, which
// then treats it as a user's own program and counts every call.
func explored(ctx context.Context, spec string, seed int64, blackBox bool) (*study, error) {
	plan, err := engine.Read(ctx, fmt.Appendf(nil, "seed: %d\n%s", seed, spec), engine.Inputs{})
	if err != nil {
		return nil, err
	}
	s := &study{seed: seed}
	if s.model, _, err = models.Compile(ctx, plan.Model, plan.Space, nil); err != nil {
		return nil, err
	}
	if blackBox {
		hidden := &explorejob.Spec{Kind: plan.Kind, Seed: &seed, Parameters: plan.Parameters, Budget: plan.Budget, Model: &sim.Model{External: true}}
		for _, o := range plan.Model.Outputs {
			hidden.Model.Outputs = append(hidden.Model.Outputs, sim.Output{Name: o.Name})
		}
		if plan, err = engine.Prepare(ctx, hidden, engine.Inputs{}); err != nil {
			return nil, err
		}
	}
	return s, s.run(ctx, plan)
}

// Run is the model, as a black box whose answers are kept.
func (s *study) Run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	answers, err := s.model.Run(ctx, batch)
	if err == nil {
		s.made.Extend(answers.Outputs)
	}
	return answers, err
}

func (s *study) run(ctx context.Context, plan *engine.Plan) error {
	before := cpu.Seconds()
	out, err := plan.Run(ctx, engine.Env{External: s})
	if err != nil {
		return err
	}
	s.seconds = cpu.Seconds() - before
	s.result = out.Result.(*explorejob.Result)
	s.proposal, err = explore.ReadProposal(out.Files[explorejob.ProposalFile])
	return err
}

// outputs makes n runs at points from a proposal, under seeds of its own.
func (s *study) outputs(ctx context.Context, from explore.Proposal, n int) (rows.Matrix, error) {
	points, err := from.Sample(ctx, n, s.seed)
	if err != nil {
		return rows.Matrix{}, err
	}
	batch := &sim.Batch{Points: points, Seeds: make([]int32, n)}
	for i := range batch.Seeds {
		batch.Seeds[i] = int32(i)
	}
	answers, err := s.model.Run(ctx, batch)
	if err != nil {
		return rows.Matrix{}, err
	}
	return answers.Outputs, nil
}
