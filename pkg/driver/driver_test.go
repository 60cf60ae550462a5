package driver

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

type memory struct{ checkpoint []byte }

func (m *memory) Load(context.Context) ([]byte, error) { return m.checkpoint, nil }

func (m *memory) Save(_ context.Context, checkpoint []byte) error {
	m.checkpoint = checkpoint
	return nil
}

// collector asks for batches of 30 runs and keeps their outputs.
type collector struct{ Outputs []float64 }

func (c *collector) State() any         { return c }
func (c *collector) Progress() Progress { return Progress{} }

func (c *collector) Ask(_ context.Context, left Left) (*Request, error) {
	if left.Runs == 0 || left.TimeUp {
		return nil, nil
	}
	return &Request{Points: rows.New(min(30, left.Runs), 1)}, nil
}

func (c *collector) Tell(_ context.Context, _ *sim.Batch, answers *sim.Answers) error {
	c.Outputs = append(c.Outputs, answers.Outputs.Data...)
	return nil
}

// echo puts out each run's seed, and calls before ahead of every piece.
type echo struct {
	made   int
	before func(made int) error
}

func (e *echo) Run(_ context.Context, batch *sim.Batch) (*sim.Answers, error) {
	if e.before != nil {
		if err := e.before(e.made); err != nil {
			return nil, err
		}
	}
	answers := &sim.Answers{Outputs: rows.New(batch.Points.Rows, 1)}
	for i, seed := range batch.Seeds {
		answers.Outputs.Data[i] = float64(seed)
	}
	e.made += batch.Points.Rows
	return answers, nil
}

func TestAnInterruptedExperimentEndsAsAnUnbrokenOne(t *testing.T) {
	unbroken := new(collector)
	stop, err := (&Driver{Budget: Budget{Runs: 100}}).Experiment(t.Context(), unbroken, new(echo))
	if stop != OutOfRuns || err != nil || len(unbroken.Outputs) != 100 {
		t.Fatalf("stopped with %q, %v after %d runs", stop, err, len(unbroken.Outputs))
	}
	for _, external := range []bool{false, true} {
		store, made := new(memory), 0
		for {
			model := &echo{before: func(made int) error {
				if made > 0 {
					return sim.ErrWaiting
				}
				return nil
			}}
			resumed := new(collector)
			d := Driver{Budget: Budget{Runs: 100}, Checkpoints: store, External: external}
			_, err := d.Experiment(t.Context(), resumed, model)
			made += model.made
			if errors.Is(err, sim.ErrWaiting) {
				continue
			}
			if err != nil || made != 100 || d.Runs() != 100 || !slices.Equal(resumed.Outputs, unbroken.Outputs) {
				t.Errorf("external %v: %v after %d runs, with outputs %v", external, err, made, resumed.Outputs)
			}
			break
		}
	}
}

func TestCancellingKeepsTheRunsMade(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	model := &echo{before: func(made int) error {
		if made > 0 {
			cancel(ErrCancelled)
		}
		return ctx.Err()
	}}
	c := new(collector)
	stop, err := new(Driver).Experiment(ctx, c, model)
	if stop != Cancelled || err != nil || len(c.Outputs) != model.made {
		t.Errorf("stopped with %q, %v and %d of %d runs", stop, err, len(c.Outputs), model.made)
	}
}

// countdown passes through zero, which gob does not write.
type countdown struct {
	Left   int
	steps  int
	onZero func()
}

func (c *countdown) State() any         { return &c.Left }
func (c *countdown) Progress() Progress { return Progress{} }

func (c *countdown) Step(context.Context) (bool, error) {
	c.Left--
	c.steps++
	if c.Left == 0 && c.onZero != nil {
		c.onZero()
	}
	return c.Left == -2, nil
}

func TestASearchResumesWhereItWasInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	d := Driver{Checkpoints: new(memory)}
	if _, err := d.Search(ctx, &countdown{Left: 5, onZero: cancel}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	resumed := &countdown{Left: 5}
	if stop, err := d.Search(t.Context(), resumed); stop != Completed || err != nil || resumed.steps != 2 {
		t.Errorf("stopped with %q, %v after %d more steps", stop, err, resumed.steps)
	}
}

func TestASpentTimeBudgetStopsASearch(t *testing.T) {
	d := Driver{Budget: Budget{Seconds: 1e-12}}
	if stop, err := d.Search(t.Context(), &countdown{Left: 1000}); stop != OutOfTime || err != nil {
		t.Errorf("stopped with %q, %v", stop, err)
	}
}
