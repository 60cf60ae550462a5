package explore

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// neighbour is the k of every entropy that is reported.
const neighbour = 4

// frameOf returns the frame of the pool's first n rows.
func (e *Exploration) frameOf(ctx context.Context, n int) (*entropy.Frame, error) {
	if e.frame == nil || e.frameRows != n {
		frame, err := e.newFrame(ctx, e.validOutputs(span{0, n}))
		if err != nil {
			return nil, err
		}
		e.frame, e.frameRows = frame, n
	}
	return e.frame, nil
}

func (e *Exploration) newFrame(ctx context.Context, outputs rows.Matrix) (*entropy.Frame, error) {
	frame, err := entropy.NewFrame(ctx, e.outputs(), outputs)
	if p := &e.problem; err == nil && !p.Traits.Stochastic && !p.Traits.External && !p.hasDiscrete() {
		frame.Dim = min(frame.Dim, p.Space.Dim())
	}
	return frame, err
}

func (e *Exploration) validOutputs(s span) rows.Matrix {
	part := e.state.Pool.Slice(s.Lo, s.Hi)
	return part.validOutputs()
}

// entropyOf returns the entropy of some rows of the pool. It has no terms if
// too few of them are valid.
func (e *Exploration) entropyOf(ctx context.Context, frame *entropy.Frame, s span) (entropy.Entropy, error) {
	return estimate(ctx, frame, e.validOutputs(s), e.problem.Seed)
}

func estimate(ctx context.Context, frame *entropy.Frame, outputs rows.Matrix, seed int64) (entropy.Entropy, error) {
	if outputs.Rows <= neighbour || frame.Dim == 0 {
		return entropy.Entropy{}, nil
	}
	return frame.Estimate(ctx, outputs, neighbour, seed)
}

// compare sets two sets of outputs against each other. It returns nil if they
// are too few, or nothing varies.
func compare(ctx context.Context, frame *entropy.Frame, learned, uniform rows.Matrix, seed int64) (*Comparison, error) {
	n := min(learned.Rows, uniform.Rows) // the estimate's bias depends on it
	a, err := estimate(ctx, frame, learned.Pick(lists.Sample(learned.Rows, n)), seed)
	if err != nil || a.Terms == nil {
		return nil, err
	}
	b, err := estimate(ctx, frame, uniform.Slice(0, n), seed+1)
	if err != nil {
		return nil, err
	}
	// The factor allows for the correlation between neighbouring points' terms.
	gain, standardError := a.Nats-b.Nats, 1.25*math.Hypot(a.StandardError(), b.StandardError())
	bias := edgeBias(frame.Dim, n)
	return &Comparison{a.Nats, b.Nats, gain, standardError, bias, gain > bias+3*standardError, n}, nil
}

// edgeBias is the gain that n points in m dimensions can show by crowding an
// edge that the frame's support bounds do not follow. It goes with the share of them
// whose balls reach one. The factor is what cubes of 3 to 8 dimensions showed
// with no bounds at all.
func edgeBias(m, n int) float64 {
	return 0.4 * float64(m-1) * math.Pow(neighbour/float64(n), 1/float64(m))
}

// failuresAvoided returns, in nats, how many times as often the rows of one
// batch succeed as those of another. That is a gain too: a failed run covers nothing.
func failuresAvoided(batch, other Rows) float64 {
	share := func(r Rows) float64 { return float64(r.successes()) / float64(r.Len()) }
	return math.Log(share(batch) / share(other))
}

// gainOverUniform sets some rows of the pool against as many of the uniform
// ones. Both results are NaN if there are too few to tell.
func (e *Exploration) gainOverUniform(ctx context.Context, s span) (nats, standardError float64, err error) {
	frame, err := e.frameOf(ctx, e.state.Pool.Len())
	if err != nil {
		return 0, 0, err
	}
	c, err := compare(ctx, frame, e.validOutputs(s), e.validOutputs(e.state.UniformRows), e.problem.Seed)
	if c == nil {
		return math.NaN(), math.NaN(), err
	}
	return c.Gain, c.GainSE, err
}

// noBetterThanUniform reports whether the uniform runs are even already, or the
// latest batch shows that the flow has gained nothing worth having.
// A fit is never quite even, so it then only loses.
func (e *Exploration) noBetterThanUniform(ctx context.Context, runs *target) (bool, error) {
	const leastGain, leastUneven, enoughRuns = 0.1, 0.02, 200 // the first two in nats
	st := &e.state
	if st.Flow == nil {
		return false, nil
	}
	latest, uniform := st.Pool.Slice(st.LatestRows.Lo, st.LatestRows.Hi), st.Pool.Slice(st.UniformRows.Lo, st.UniformRows.Hi)
	if failuresAvoided(latest, uniform) > 0 {
		return false, nil
	}
	if outputs := uniform.validOutputs(); runs != nil && runs.boxes != nil && outputs.Rows >= enoughRuns {
		boxes := runs.boxes
		if stat.KullbackLeibler(boxes.shares(runs.frame.Dequantise(outputs, e.problem.Seed)), boxes.weights[boxes.leaves():]) < leastUneven {
			return true, nil
		}
	}
	gain, standardError, err := e.gainOverUniform(ctx, st.LatestRows)
	return gain+standardError < leastGain || gain < -standardError, err
}

// tailPatience is how many rounds in a row a tail must recede before it is
// taken to have no end. Until then the search follows it, since a far but
// bounded range is just what it is there to find.
const tailPatience = 4

func (e *Exploration) watchTails(outputs rows.Matrix) {
	st := &e.state
	ordinary, first := e.validOutputs(st.UniformRows), 0
	patience := tailPatience
	if st.Stage == reweighting { // a small budget has few rounds
		patience = min(patience, e.schedule().rounds-1)
	}
	for i, o := range e.outputs() {
		below, above := entropy.HeavyTails(o, first, ordinary, outputs)
		for side, tail := range []struct {
			found, limit *float64
			kept         **float64
		}{{below, o.Min, &st.Outputs[i].Below}, {above, o.Max, &st.Outputs[i].Above}} {
			if st.Chases[i][side]++; tail.found == nil || tail.limit != nil {
				st.Chases[i][side] = 0
			} else if st.Chases[i][side] >= patience {
				*tail.kept = tail.found
			}
		}
		first += o.Width
	}
}
