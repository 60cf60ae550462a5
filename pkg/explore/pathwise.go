package explore

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/sim"
)

type pathwiseState struct {
	Trainer *flow.Trainer
	// Rival is the reweighted flow that training started from, if there was one.
	Rival *flow.Flow
	// Rejected is set if that did better on fresh runs.
	Rejected bool
	// Declined is set if Auto gave the method up for its cost, once it had made so many rows.
	Declined int
	// FrameRows is how many rows of the pool the frame was last fitted to.
	FrameRows int
	// BestRows had the highest entropy so far, in epoch BestEpoch.
	BestRows  span
	BestEpoch int
}

func (p *Problem) derivatives() sim.Derivatives { return cmp.Or(p.Pathwise.Surrogate, sim.Exact) }

// drawEpoch draws the batch of one gradient step.
func (e *Exploration) drawEpoch(ctx context.Context, n int, r *rand.Rand) (Rows, error) {
	st, pw := &e.state, &e.state.Pathwise
	if pw.Trainer == nil {
		start, err := e.pathwiseStart(ctx)
		if err != nil {
			return Rows{}, err
		}
		pw.Rival, pw.Trainer = st.Flow, flow.NewTrainer(start, e.problem.optimiser())
	}
	st.Flow = pw.Trainer.Flow().Clone()
	return e.drawLearned(ctx, n, r)
}

// pathwiseStart returns the reweighted flow or else a normal one, wide if the
// wide batch had clearly more entropy than the uniform. Where rates must be tiny,
// the gradient from a narrow start leads to the nearest edge and stays there.
func (e *Exploration) pathwiseStart(ctx context.Context) (*flow.Flow, error) {
	p, st := &e.problem, &e.state
	f, err := p.layered(st.Flow)
	if err != nil || st.Flow != nil {
		return f, err
	}
	probits := st.Pool.Probits.Slice(st.UniformRows.Lo, st.UniformRows.Hi)
	gain, standardError, err := e.gainOverUniform(ctx, span{st.UniformRows.Hi, st.Pool.Len()})
	if err != nil {
		return nil, err
	}
	shift, scale := make([]float64, probits.Cols), slices.Repeat([]float64{1}, probits.Cols)
	if p.Space.Constrained() {
		for j := range shift {
			shift[j], scale[j] = stat.PopMeanStdDev(probits.Column(j), nil)
			scale[j] = max(scale[j], 1e-6)
		}
	} else if gain > 2*standardError {
		floats.Scale(sampler.WideSpread, scale)
	}
	return f, f.SetOuter(shift, scale)
}

// refiningRate is the share of the learning rate at which Auto goes on pathwise.
const refiningRate = 0.15

// stepPathwise takes one step up the entropy of a batch, by the chain rule
// through the frame, the simulator, the link and the flow.
func (e *Exploration) stepPathwise(ctx context.Context, batch Rows, answers *sim.Answers) error {
	p, st, pw := &e.problem, &e.state, &e.state.Pathwise
	validRows := batch.where(batch.succeeded)
	if len(validRows) < leastBatch {
		return nil
	}
	if answers.Jacobians.Rows == 0 {
		return errors.New("the pathwise method needs derivatives, and the model gave none; use method: reweight")
	}
	// Refitting the frame each time the pool has grown by a share keeps its cost linear.
	if st.Pool.Len() > pw.FrameRows*5/4 {
		pw.FrameRows = st.Pool.Len()
		e.watchTails(st.Pool.validOutputs())
	}
	frame, err := e.frameOf(ctx, pw.FrameRows)
	if err != nil || frame.Dim == 0 {
		return err
	}
	valid := batch.pick(validRows)
	nearest, farthest := e.pushingNeighbours(valid.Len())
	_, pushes, err := entropy.Gradient(ctx, frame.Dequantise(valid.Outputs, e.rand("spread").Int64()), nearest, farthest)
	if err != nil {
		return err
	}
	gradient := p.lossGradient(frame, valid, pushes, answers.Jacobians.Pick(validRows))
	clipRows(gradient, p.Pathwise.Surrogate != "")

	if pw.Trainer.Rate = p.Optimiser.Rate; pw.Rival != nil {
		pw.Trainer.Rate *= refiningRate
	}
	if *p.Optimiser.Anneal {
		pw.Trainer.Rate *= (1 + math.Cos(math.Pi*float64(st.Step-1)/float64(e.schedule().epochs))) / 2
	}
	pw.Trainer.Push(pw.Trainer.Flow().Latent(valid.Probits))
	pw.Trainer.PathStep(gradient, 0)
	st.Flow = pw.Trainer.Flow().Clone()
	return e.watchPatience(ctx, frame)
}

// pushingNeighbours returns the ranks of the neighbours that push on each of n
// runs. Far ones give a steady gradient, which gets a flow moving, but in the
// end drive the runs to the edges of the outputs. So they give way to near ones
// over the first half of the epochs. The nearest's push has no finite variance.
func (e *Exploration) pushingNeighbours(n int) (nearest, farthest int) {
	k := float64(min(max(n/32, 4), 8))
	if e.state.Pathwise.Rival == nil {
		early := max(1-2*float64(e.state.Step)/float64(e.schedule().epochs), 0)
		k *= math.Pow(max(float64(min(n/5, 100))/k, 1), early)
	}
	return max(int(k/4), 2), int(k)
}

// watchPatience records the latest epoch, and stops if it is long since the
// best. That one is measured again, as the frame may have changed since.
func (e *Exploration) watchPatience(ctx context.Context, frame *entropy.Frame) error {
	st, pw := &e.state, &e.state.Pathwise
	latest, err := e.entropyOf(ctx, frame, st.LatestRows)
	e.record(Pathwise, latest)
	patience := e.problem.Pathwise.Patience
	if err != nil || patience == 0 {
		return err
	}
	best, err := e.entropyOf(ctx, frame, pw.BestRows)
	if best.Terms == nil || latest.Nats > best.Nats {
		pw.BestRows, pw.BestEpoch = st.LatestRows, st.Step
	} else if st.Step-pw.BestEpoch >= patience {
		st.Stop = driver.Converged
	}
	return err
}

// lossGradient returns the derivative of minus the entropy by each row's
// probits, given the entropy's by its place in the frame.
func (p *Problem) lossGradient(frame *entropy.Frame, batch Rows, pushes, jacobians rows.Matrix) rows.Matrix {
	gradient, pulled := rows.New(batch.Len(), p.Space.Dim()), make([]float64, batch.Outputs.Cols)
	for i := range batch.Len() {
		frame.Pullback(pulled, batch.Outputs.Row(i), pushes.Row(i))
		for j, parameter := range p.Space.Free() {
			probit := batch.Probits.At(i, j)
			slope := p.Space.Slope(parameter, sampler.Unit(probit)) * distuv.UnitNormal.Prob(probit)
			for o, push := range pulled {
				if push != 0 && slope != 0 { // an unknown derivative that nothing needs is harmless
					gradient.Row(i)[j] -= push * jacobians.At(i, o*p.Space.Len()+parameter) * slope
				}
			}
		}
	}
	return gradient
}

// clipRows zeroes the rows that are not finite and shortens the longest, so
// that one run cannot outweigh the rest. A surrogate's lengths span many orders
// of magnitude, so it is clipped harder.
func clipRows(gradient rows.Matrix, surrogate bool) {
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
	longest := 2 * moving[len(moving)*9/10]
	if surrogate {
		longest = moving[len(moving)*3/4]
	}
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
		outputs := half.validOutputs()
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
