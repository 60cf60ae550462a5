package explore

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

type pathwiseState struct {
	Trainer *flow.Trainer
	// Rival is the reweighted flow that training started from, if there was one.
	Rival *flow.Flow
	// Rejected is set if that did better on fresh runs.
	Rejected bool
	// FrameRows is how many rows of the pool the frame was last fitted to.
	FrameRows int
	// Best is the highest entropy so far, which epoch BestEpoch had.
	Best      float64
	BestEpoch int
}

func (p *Problem) derivatives() sim.Derivatives { return cmp.Or(p.Pathwise.Surrogate, sim.Exact) }

// drawEpoch draws the batch of one gradient step.
func (e *Exploration) drawEpoch(ctx context.Context, n int, r *rand.Rand) (Rows, error) {
	st, pw := &e.state, &e.state.Pathwise
	if pw.Trainer == nil {
		start, err := e.pathwiseStart()
		if err != nil {
			return Rows{}, err
		}
		pw.Rival, pw.Trainer = st.Flow, flow.NewTrainer(start, e.problem.optimiser())
	}
	st.Flow = pw.Trainer.Flow().Clone()
	return e.drawLearned(ctx, n, r)
}

// pathwiseStart returns the reweighted flow, or else a wide one: from a
// standard normal the gradient leads to the nearest edge and stays there.
func (e *Exploration) pathwiseStart() (*flow.Flow, error) {
	if e.state.Flow != nil {
		return e.state.Flow.Clone(), nil
	}
	dim := e.problem.Space.Dim()
	f, err := flow.New(e.problem.Flow.architecture(dim), e.problem.Seed)
	if err != nil || e.problem.Space.Constrained() {
		return f, err
	}
	return f, f.SetOuter(make([]float64, dim), slices.Repeat([]float64{wideSpread}, dim))
}

// stepPathwise takes one step up the entropy of a batch, by the chain rule
// through the frame, the simulator, the link and the flow.
func (e *Exploration) stepPathwise(ctx context.Context, batch Rows, answers *sim.Answers) error {
	p, st, pw := &e.problem, &e.state, &e.state.Pathwise
	if answers.Jacobians.Rows == 0 && len(answers.Failures) < batch.Len() {
		return errors.New("the pathwise method needs derivatives, and the model gave none; use method: reweight")
	}
	// Refitting the frame each time the pool has grown by a share keeps its cost linear.
	if st.Pool.Len() > pw.FrameRows*5/4 {
		pw.FrameRows = st.Pool.Len()
		e.watchTails(st.Pool.soundOutputs())
	}
	frame, err := e.frameOf(ctx, pw.FrameRows)
	soundRows := batch.where(batch.succeeded)
	if err != nil || frame.Dim == 0 || len(soundRows) < leastBatch {
		return err
	}
	sound := batch.pick(soundRows)
	_, pushes, err := entropy.Gradient(ctx, frame.Spread(sound.Outputs, e.rand("spread").Int64()), 2, 8)
	if err != nil {
		return err
	}
	gradient := p.lossGradient(frame, sound, pushes, answers.Jacobians.Pick(soundRows))
	clipRows(gradient)

	if pw.Trainer.Rate = p.Optimiser.Rate; pw.Rival != nil {
		pw.Trainer.Rate *= 0.3
	}
	if *p.Optimiser.Anneal {
		pw.Trainer.Rate *= (1 + math.Cos(math.Pi*float64(st.Step-1)/float64(e.schedule.epochs))) / 2
	}
	pw.Trainer.Push(pw.Trainer.Flow().Latent(sound.Scores))
	pw.Trainer.PathStep(gradient, 0)
	st.Flow = pw.Trainer.Flow().Clone()

	nats, err := estimate(ctx, frame, sound.Outputs, p.Seed)
	e.record(Pathwise, nats)
	if st.Step == 1 || nats.Nats > pw.Best {
		pw.Best, pw.BestEpoch = nats.Nats, st.Step
	} else if patience := p.Pathwise.Patience; patience > 0 && st.Step-pw.BestEpoch >= patience {
		st.Stop = driver.Converged
	}
	return err
}

// lossGradient returns the derivative of minus the entropy by each row's
// scores, given the entropy's by its place in the frame.
func (p *Problem) lossGradient(frame *entropy.Frame, batch Rows, pushes, jacobians rows.Matrix) rows.Matrix {
	gradient, pulled := rows.New(batch.Len(), p.Space.Dim()), make([]float64, batch.Outputs.Cols)
	for i := range batch.Len() {
		frame.Pull(pulled, batch.Outputs.Row(i), pushes.Row(i))
		for j, parameter := range p.Space.Free() {
			score := batch.Scores.At(i, j)
			slope := p.Space.Slope(parameter, unitOf(score)) * distuv.UnitNormal.Prob(score)
			for o, push := range pulled {
				if push != 0 && slope != 0 { // an unknown derivative that nothing needs is harmless
					gradient.Row(i)[j] -= push * jacobians.At(i, o*p.Space.Len()+parameter) * slope
				}
			}
		}
	}
	return gradient
}

// clipRows zeroes the rows that are not finite and shortens the longest, since
// one run's surrogate gradient can outweigh all the others'.
func clipRows(gradient rows.Matrix) {
	lengths := make([]float64, gradient.Rows)
	var moving []float64
	for i := range lengths {
		if lengths[i] = floats.Norm(gradient.Row(i), 2); !allFinite(lengths[i : i+1]) {
			clear(gradient.Row(i))
			lengths[i] = 0
		} else if lengths[i] > 0 {
			moving = append(moving, lengths[i])
		}
	}
	if moving == nil {
		return
	}
	slices.Sort(moving)
	longest := min(3*moving[int(float64(len(moving))*0.9)], 30/float64(gradient.Rows))
	for i, length := range lengths {
		if length > longest {
			floats.Scale(longest/length, gradient.Row(i))
		}
	}
}

// drawTrial draws n rows from the pathwise flow and n from its rival. Both use
// the same noise, so that their entropies differ by less chance.
func (e *Exploration) drawTrial(ctx context.Context, n int) (Rows, error) {
	var both Rows
	for _, f := range []*flow.Flow{e.state.Flow, e.state.Pathwise.Rival} {
		drawn, err := Proposal{e.problem.Space, f}.draw(ctx, n, e.rand("trial"))
		if err != nil {
			return Rows{}, err
		}
		both.Extend(drawn)
	}
	return both, nil
}

// judgeTrial goes back to the reweighted flow unless the pathwise one did better.
func (e *Exploration) judgeTrial(ctx context.Context, trial Rows) error {
	st := &e.state
	frame, err := e.frameOf(ctx, st.Pool.Len())
	if err != nil {
		return err
	}
	var worth [2]float64
	for i := range worth {
		half := trial.Slice(i*trial.Len()/2, (i+1)*trial.Len()/2)
		outputs := half.soundOutputs()
		nats, err := estimate(ctx, frame, outputs, e.problem.Seed)
		if err != nil {
			return err
		}
		worth[i] = nats.Nats + math.Log(float64(outputs.Rows)) // a failed run covers nothing
	}
	if !(worth[0] > worth[1]) {
		st.Flow, st.Pathwise.Rejected = st.Pathwise.Rival, true
	}
	return nil
}
