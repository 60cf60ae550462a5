package infer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Calibration finds a problem's posterior. It is a [driver.Experiment].
type Calibration struct {
	given Problem
	// problem is the given one, completed once the model's randomness is known.
	problem *Problem
	state   state
}

type state struct {
	// Probed is set once an external model has been tested for randomness.
	Probed, Stochastic bool
	Exact              exact
	Rounds             rounds
	Failures           sim.Tally
	Runs               int
}

// New returns the calibration of a problem.
func New(p Problem) *Calibration { return &Calibration{given: p} }

// State implements [driver.Task].
func (c *Calibration) State() any { return &c.state }

// Progress implements [driver.Task].
func (c *Calibration) Progress() driver.Progress {
	switch {
	case c.state.Rounds.Round > 0:
		return driver.Progress{Phase: fmt.Sprintf("round %d", c.state.Rounds.Round)}
	case c.state.Exact.Sampler.Fitted != nil:
		return driver.Progress{Phase: "sampling"}
	}
	return driver.Progress{Phase: "searching"}
}

func (c *Calibration) probing() bool { return c.given.External && !c.state.Probed }

func (c *Calibration) complete() (err error) {
	if c.problem == nil {
		p := c.given
		p.Stochastic = p.Stochastic || c.state.Stochastic
		c.problem, err = p.completed()
	}
	return err
}

// Ask implements [driver.Experiment].
func (c *Calibration) Ask(ctx context.Context, left driver.Left) (request *driver.Request, err error) {
	if c.probing() {
		return c.probe(ctx, left)
	}
	if err := c.complete(); err != nil {
		return nil, err
	}
	p := c.problem
	if p.Method() == Exact {
		request, err = c.state.Exact.ask(ctx, p, left)
	} else {
		request, err = c.state.Rounds.ask(ctx, p, left)
	}
	if errors.Is(err, sampler.ErrTooThin) {
		return nil, errors.New("the constraints leave a region too thin to sample; eliminating a parameter would help")
	} else if request == nil || err != nil {
		return nil, err
	}
	all := request.Points
	request.Points = rows.WithRoom(all.Rows, p.modelled)
	for i := range all.Rows {
		request.Points.Append(all.Row(i)[:p.modelled])
	}
	return request, nil
}

// probe asks for a few points twice over, with different seeds.
func (c *Calibration) probe(ctx context.Context, left driver.Left) (*driver.Request, error) {
	pairs := min(max(c.given.Runs/100, 2), 10, left.Runs/2)
	batch, err := sampler.Draw(ctx, c.given.Space, nil, pairs, random.Rand(c.given.Seed, "probe"))
	return &driver.Request{Points: repeated(batch.Points, 2)}, err
}

// repeated returns each row so many times running.
func repeated(m rows.Matrix, times int) rows.Matrix {
	order := make([]int, m.Rows*times)
	for i := range order {
		order[i] = i / times
	}
	return m.Pick(order)
}

// Tell implements [driver.Experiment].
func (c *Calibration) Tell(ctx context.Context, _ *sim.Batch, answers *sim.Answers) error {
	for i := range answers.Outputs.Rows {
		if reason, failed := answers.Failures[i]; failed && reason != sim.NotRun {
			c.state.Failures.Add(reason)
		}
	}
	c.state.Runs += len(answered(answers, 1))
	if c.probing() {
		c.state.Probed, c.state.Stochastic = true, c.differs(answers)
		return ctx.Err()
	}
	if err := c.complete(); err != nil {
		return err
	}
	if c.problem.Method() == Exact {
		c.state.Exact.tell(c.problem, answers)
	} else {
		c.state.Rounds.tell(c.problem, answers)
	}
	const hopeless = 1000
	if c.state.Runs >= hopeless && c.state.Failures.Total == c.state.Runs && c.given.External {
		return c.whyNone()
	}
	return ctx.Err()
}

// differs reports whether the two runs at some point of the probe gave different
// outputs, beyond rounding. If no pair succeeded, a model without noise is taken
// to have its own.
func (c *Calibration) differs(answers *sim.Answers) bool {
	compared := false
	for i := 0; i+1 < answers.Outputs.Rows; i += 2 {
		if answers.Failures[i] != "" || answers.Failures[i+1] != "" {
			continue
		}
		compared = true
		for _, column := range c.given.columns() {
			if a, b := answers.Outputs.At(i, column), answers.Outputs.At(i+1, column); square(a-b) > 1e-16*a*b {
				return true
			}
		}
	}
	return !compared && slices.ContainsFunc(c.given.Series, func(s Series) bool { return s.Family == nil })
}

// answered lists the groups of so many runs that were all made.
func answered(answers *sim.Answers, size int) []int {
	return slices.DeleteFunc(lists.UpTo(answers.Outputs.Rows/size), func(group int) bool {
		return slices.ContainsFunc(lists.UpTo(size), func(i int) bool { return answers.Failures[group*size+i] == sim.NotRun })
	})
}

// Result is a posterior with what is needed to read it.
type Result struct {
	*Posterior
	Method Method
	// Space has the model's parameters, and then those of any noise of unknown size.
	Space    *space.Space
	Failures sim.Tally
}

// Finish returns the posterior as far as it is known. It is quick.
func (c *Calibration) Finish() (*Result, error) {
	if err := c.complete(); err != nil {
		return nil, err
	}
	r := &Result{c.state.Rounds.Posterior, c.problem.Method(), c.problem.Space, c.state.Failures}
	if r.Method == Exact {
		r.Posterior = c.state.Exact.posterior(c.problem)
	}
	if r.Posterior == nil {
		return nil, c.whyNone()
	}
	return r, nil
}

func (c *Calibration) whyNone() error {
	s := &c.state
	if err := s.Failures.AllFailed(s.Runs); err != nil {
		return err
	}
	if s.Exact.Sampler.Pool.Len() > 0 {
		return fmt.Errorf("the model cannot produce these data: their likelihood was 0 in all %d runs; look at the noise and the priors", s.Runs)
	}
	return errors.New("the job stopped before it had enough good runs to learn from")
}
