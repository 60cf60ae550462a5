package agents

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// simulator is the [sim.Simulator] of a model.
type simulator struct {
	// model is differentiated by the free continuous parameters, and compileBy
	// compiles the same model for others.
	model     *model
	compileBy func(moving []int) (*model, error)
	// idle keeps runners from one batch to the next.
	idle sync.Pool
}

// agentsPerChunk sizes the chunks of runs that go to the cores.
const agentsPerChunk = 4096

// Run implements [sim.Simulator].
func (s *simulator) Run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	if batch.Derivatives == sim.Gumbel && !(batch.Temperature > 0) {
		return nil, errors.New("the Gumbel-Softmax surrogate needs a temperature above 0")
	}
	m := s.model
	if batch.By != nil && !slices.Equal(batch.By, m.columns[:m.inputs.moving]) {
		var err error
		if m, err = s.compileBy(batch.By); err != nil {
			return nil, err
		}
	}
	answers := m.blankAnswers(batch)
	runners := make([]*runner, parallel.Workers())
	failures := make([]error, batch.Points.Rows)
	grain := 1
	if batch.Derivatives == sim.NoDerivatives {
		grain = agentsPerChunk / m.network.Nodes
	}
	err := parallel.For(ctx, batch.Points.Rows, grain, func(worker, lo, hi int) {
		if runners[worker] == nil {
			runners[worker] = s.runner(m, batch)
		}
		for i := lo; i < hi; i++ {
			failures[i] = runners[worker].answer(ctx, batch, i, answers)
		}
	})
	if err != nil {
		return nil, err
	}
	for _, r := range runners {
		if r != nil {
			answers.Notes, r.notes = sim.MergeNotes(answers.Notes, r.notes), nil
			s.idle.Put(r)
		}
	}
	for i, failure := range failures {
		if failure != nil {
			answers.Failures[i] = failure.Error()
		}
	}
	return answers, nil
}

// runner returns one that makes the batch's kind of derivatives.
func (s *simulator) runner(m *model, batch *sim.Batch) *runner {
	r, _ := s.idle.Get().(*runner)
	if r == nil || r.model != m || r.derivatives != batch.Derivatives || r.temperature != batch.Temperature {
		r = newRunner(m, batch.Derivatives, batch.Temperature)
	}
	return r
}

// blankAnswers returns answers in which every number is still unknown.
func (m *model) blankAnswers(batch *sim.Batch) *sim.Answers {
	unknown := func(width int) rows.Matrix {
		blank := rows.New(batch.Points.Rows, width)
		for i := range blank.Data {
			blank.Data[i] = math.NaN()
		}
		return blank
	}
	outputs, parameters := len(m.report.columns), len(m.parameters)
	answers := &sim.Answers{Outputs: unknown(outputs), Failures: map[int]string{}}
	if batch.Derivatives != sim.NoDerivatives {
		answers.Jacobians = unknown(outputs * parameters)
	}
	if batch.Derivatives == sim.Exact {
		answers.Scores = rows.New(batch.Points.Rows, parameters)
	}
	return answers
}

// bytes estimates the memory of the graph and of every core's runner.
func (m *model) bytes() int64 {
	const perEdge, perAgent, perStep = 32, 160, 16
	tangents := 8 * len(m.states) * (1 + m.inputs.moving)
	runner := m.network.Nodes * (perAgent + 2*tangents)
	runner += m.steps * (perStep + (tangents+8*m.report.subjectCount*(1+m.inputs.moving))*bit(len(m.report.summaries) > 0))
	return int64(m.network.Edges)*perEdge + int64(runner)*int64(parallel.Workers())
}
