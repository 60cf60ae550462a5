package explore

import (
	"context"
	"math"

	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// neighbour is the k of every entropy that is reported.
const neighbour = 4

// frameOf returns the frame of the pool's first n rows.
func (e *Exploration) frameOf(ctx context.Context, n int) (*entropy.Frame, error) {
	if e.frame == nil || e.frameRows != n {
		frame, err := e.newFrame(ctx, e.soundOutputs(span{0, n}))
		if err != nil {
			return nil, err
		}
		e.frame, e.frameRows = frame, n
	}
	return e.frame, nil
}

func (e *Exploration) newFrame(ctx context.Context, outputs rows.Matrix) (*entropy.Frame, error) {
	frame, err := entropy.NewFrame(ctx, e.state.Outputs, outputs)
	if p := &e.problem; err == nil && !p.Traits.Stochastic && !p.Traits.External && !p.hasDiscrete() {
		frame.Dim = min(frame.Dim, p.Space.Dim())
	}
	return frame, err
}

func (e *Exploration) soundOutputs(s span) rows.Matrix {
	part := e.state.Pool.Slice(s.Lo, s.Hi)
	return part.soundOutputs()
}

// entropyOf returns the entropy of some rows of the pool. It has no terms if
// too few of them are sound.
func (e *Exploration) entropyOf(ctx context.Context, frame *entropy.Frame, s span) (entropy.Entropy, error) {
	return estimate(ctx, frame, e.soundOutputs(s), e.problem.Seed)
}

func estimate(ctx context.Context, frame *entropy.Frame, outputs rows.Matrix, seed int64) (entropy.Entropy, error) {
	if outputs.Rows <= neighbour || frame.Dim == 0 {
		return entropy.Entropy{}, nil
	}
	return frame.Estimate(ctx, outputs, neighbour, seed)
}

// difference returns a − b and its standard error. The factor allows for the
// correlation between the terms of neighbouring points.
func difference(a, b entropy.Entropy) (nats, standardError float64) {
	return a.Nats - b.Nats, 1.25 * math.Hypot(a.StandardError(), b.StandardError())
}

// noBetterThanUniform reports whether the latest batch shows that the flow has
// gained nothing worth having. A fit is never quite even, so it then only loses.
func (e *Exploration) noBetterThanUniform(ctx context.Context) (bool, error) {
	const worthHaving = 0.1 // nats
	st := &e.state
	n := min(st.LatestRows.Hi-st.LatestRows.Lo, st.UniformRows.Hi-st.UniformRows.Lo)
	learnedRows, uniformRows := span{st.LatestRows.Lo, st.LatestRows.Lo + n}, span{st.UniformRows.Lo, st.UniformRows.Lo + n}
	if n < leastBatch || e.soundOutputs(uniformRows).Rows < n { // avoiding failures is a gain too
		return false, nil
	}
	frame, err := e.frameOf(ctx, st.Pool.Len())
	if err != nil {
		return false, err
	}
	learned, err := e.entropyOf(ctx, frame, learnedRows)
	if err != nil || learned.Terms == nil {
		return false, err
	}
	uniform, err := e.entropyOf(ctx, frame, uniformRows)
	gain, standardError := difference(learned, uniform)
	return gain+2*standardError < worthHaving || gain < -standardError, err
}

// chasesToGiveUp is how many rounds in a row a tail must recede before it is
// taken to have no end. Until then the search follows it, since a far but
// bounded range is just what it is there to find.
const chasesToGiveUp = 4

func (e *Exploration) watchTails(outputs rows.Matrix) {
	st := &e.state
	ordinary, first := e.soundOutputs(st.UniformRows), 0
	for i := range st.Outputs {
		o := &st.Outputs[i]
		below, above := entropy.HeavyTails(*o, first, ordinary, outputs)
		for side, tail := range []struct {
			found, limit *float64
			kept         **float64
		}{{below, o.Min, &o.Below}, {above, o.Max, &o.Above}} {
			if st.Chases[i][side]++; tail.found == nil || tail.limit != nil {
				st.Chases[i][side] = 0
			} else if st.Chases[i][side] >= min(chasesToGiveUp, e.schedule.rounds-1) {
				*tail.kept = tail.found
			}
		}
		first += o.Width
	}
}
