package explore

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// climbState is a quasi-Newton ascent, from the middle of the space, of how far
// the outputs lie from those that the prior gives. Where a rare output needs
// many parameters to be right at once, no fit to scattered runs finds it, and a
// climb does.
type climbState struct {
	Runs   Rows
	Ascent sampler.Ascent
	// From is the middle of the prior's outputs, in the frame. Known is the
	// height of the highest run before the climb.
	From  []float64
	Known float64
	// Heights holds the height after each step.
	Heights []float64
	// Probing is set while the gradient at the ascent's point is being taken.
	Probing, Over bool
}

// summit returns the highest point, if the climb went beyond all other runs.
func (c *climbState) summit() []float64 {
	if len(c.Heights) == 0 || c.Ascent.Height <= c.Known {
		return nil
	}
	return c.Ascent.Point
}

// difference is the step of a finite difference, in probits. It allows for
// outputs that have about six right digits.
const difference = 1e-3

// climbSize returns the rows of the climb's next batch, or 0 if it is over.
func (e *Exploration) climbSize() int {
	c, n := &e.state.Climb, sampler.Trials
	switch {
	case c.From == nil:
		n = 1
	case c.Probing:
		n = e.problem.gradientRows()
	}
	if c.Over || c.Runs.Len()+n > e.schedule().climb {
		return 0
	}
	return n
}

// gradientRows is what a gradient costs.
func (p *Problem) gradientRows() int {
	if p.refinable() {
		return 1
	}
	return p.Space.Dim()
}

// drawClimb returns the middle of the space at first. Then batches that find the
// gradient take turns with ones that try steps along it.
func (e *Exploration) drawClimb() Rows {
	p, c := &e.problem, &e.state.Climb
	probits := rows.New(1, p.Space.Dim())
	switch {
	case c.From == nil:
	case !c.Probing:
		probits = c.Ascent.Trials()
	case p.refinable():
		copy(probits.Data, c.Ascent.Point)
	default:
		probits = rows.Matrix{}
		for j := range p.Space.Dim() {
			probits.Append(c.Ascent.Point)
			probits.Row(j)[j] += e.differenceIn(j)
		}
	}
	return Rows{Probits: probits, Points: sampler.Points(p.Space, probits)}
}

// differenceIn alternates in sign, so that the errors from curvature do not add up.
func (e *Exploration) differenceIn(j int) float64 {
	return difference * float64(1-2*((j+len(e.state.Climb.Heights))%2))
}

// tellClimb takes the climb one batch further.
func (e *Exploration) tellClimb(ctx context.Context, batch Rows, answers *sim.Answers) error {
	st, c := &e.state, &e.state.Climb
	if c.Over = batch.successes() == 0 || st.Pool.successes() < leastBatch; c.Over {
		return nil
	}
	frame, err := e.frameOf(ctx, st.Pool.Len())
	if c.Over = err != nil || frame.Dim == 0; c.Over {
		return err
	}
	switch {
	case c.From == nil:
		known := frame.Place(st.Pool.validOutputs())
		for j := range known.Cols {
			c.From = append(c.From, choose.Ranked(known.Column(j), known.Rows/2))
		}
		c.Known = floats.Max(c.heights(frame, st.Pool))
		c.Ascent = sampler.Ascent{Point: batch.Probits.Row(0), Height: c.heights(frame, batch)[0]}
		// If the middle is already far out, the start's draws around it have done the work.
		const farOut = 0.6
		c.Over = c.Ascent.Height > farOut*c.Known
	case c.Probing:
		c.Over = !c.Ascent.Turn(e.climbGradient(frame, batch, answers))
	default:
		c.Over = !c.Ascent.Step(batch.Probits, c.heights(frame, batch))
		c.Heights = append(c.Heights, c.Ascent.Height)
		c.Over = c.Over || e.stalled()
	}
	c.Probing = !c.Probing
	return nil
}

// stalled reports whether the last few steps have gained too little for their runs.
func (e *Exploration) stalled() bool {
	const steps, worthBudget = 5, 0.25 // the share of the height that the whole budget is worth
	c := &e.state.Climb
	if len(c.Heights) <= steps {
		return false
	}
	spent := float64(steps*(e.problem.gradientRows()+sampler.Trials)) / float64(e.schedule().reweighted)
	return c.Ascent.Height-c.Heights[len(c.Heights)-1-steps] < worthBudget*spent*c.Ascent.Height
}

// heights returns how far each row's outputs lie from the middle, or 0 if it failed.
func (c *climbState) heights(frame *entropy.Frame, batch Rows) []float64 {
	heights, places := make([]float64, batch.Len()), frame.Place(batch.validOutputs())
	for k, row := range batch.where(batch.succeeded) {
		heights[row] = floats.Distance(places.Row(k), c.From, 2)
	}
	return heights
}

// climbGradient returns the derivative of the height by each probit.
func (e *Exploration) climbGradient(frame *entropy.Frame, batch Rows, answers *sim.Answers) []float64 {
	c := &e.state.Climb
	if e.problem.refinable() {
		inwards := frame.Place(batch.Outputs)
		floats.Sub(inwards.Data, c.From)
		floats.Scale(-1/c.Ascent.Height, inwards.Data)
		return e.problem.lossGradient(frame, batch, inwards, answers.Jacobians).Data
	}
	gradient := make([]float64, batch.Len())
	for j, height := range c.heights(frame, batch) {
		if batch.succeeded(j) {
			gradient[j] = (height - c.Ascent.Height) / e.differenceIn(j)
		}
	}
	return gradient
}
