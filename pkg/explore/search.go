package explore

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// searchState is what the rounds of reweighting keep.
type searchState struct {
	// Pool holds the rows of the exploration's pool from First on, until pathwise runs begin.
	Pool  sampler.Pool
	First int
	// Asked lists the parts of the batch that awaits its outputs.
	Asked []part
	// Fitted lists the rows that came from each round's fit, and Moved is those
	// from the last round's local moves.
	Fitted []span
	Moved  span
	// MovingShare is the share of that round that the moves had.
	MovingShare float64
}

// rememberedRows is how many of the latest runs are enough to fit to. With more,
// each round would cost more than the last.
const rememberedRows = 50_000

// sampledRows returns the rows of the pool that the sampler holds.
func (e *Exploration) sampledRows() span {
	search := &e.state.Search
	return span{search.First, search.First + search.Pool.Len()}
}

// part is some rows of a batch, all from one proposal.
type part struct {
	sampler.Source
	Role role
	Rows int
}

// role is why a part was drawn.
type role int

const (
	looking role = iota // from the prior, or a start
	fitted
	filling // kernels where the fit falls short
	moving
)

// drawPart adds n rows from a proposal to a batch. If the constraints leave the
// proposal too little room, they come from the prior.
func (e *Exploration) drawPart(ctx context.Context, batch *Rows, from *flow.Flow, why role, n int, r *rand.Rand) error {
	if n == 0 {
		return nil
	}
	draw := sampler.Draw
	if why == fitted || why == filling { // as the final proposal will be
		draw = sampler.DrawReached
	}
	drawn, err := draw(ctx, e.problem.Space, from, n, r)
	if errors.Is(err, sampler.ErrTooThin) {
		if why == fitted {
			e.giveUpFlow()
		}
		return e.drawPart(ctx, batch, nil, looking, n, r)
	}
	batch.Extend(Rows{Probits: drawn.Probits, Points: drawn.Points})
	e.state.Search.Asked = append(e.state.Search.Asked, part{drawn.Source, why, n})
	return err
}

// drawMixture is drawPart for a mixture.
func (e *Exploration) drawMixture(ctx context.Context, batch *Rows, from flow.Mixture, why role, n int, r *rand.Rand) error {
	if n == 0 {
		return nil
	}
	f, err := from.Flow()
	if err != nil {
		return err
	}
	return e.drawPart(ctx, batch, f, why, n, r)
}

// drawStart draws where the prior hardly goes.
func (e *Exploration) drawStart(ctx context.Context, n int, r *rand.Rand) (batch Rows, err error) {
	propose := sampler.Start
	if e.problem.Method == Pathwise { // which starts wide if this batch gains
		propose = sampler.Wide
	}
	start, err := propose(ctx, e.problem.Space, r)
	if err != nil {
		return Rows{}, err
	}
	err = e.drawMixture(ctx, &batch, start, looking, n, r)
	return batch, err
}

// drawRound fits the proposal, and draws a batch from it and from local moves.
func (e *Exploration) drawRound(ctx context.Context, n int, r *rand.Rand) (batch Rows, err error) {
	st := &e.state
	runs, err := e.weighRuns(ctx)
	if err != nil {
		return Rows{}, err
	}
	if runs == nil { // nothing has varied yet, so both ways of looking take turns
		if st.Step%2 == 1 {
			return e.drawStart(ctx, n, r)
		}
		err = e.drawPart(ctx, &batch, nil, looking, n, r)
		return batch, err
	}
	st.Search.MovingShare = e.movingShare(runs)
	moved := int(st.Search.MovingShare * float64(n))
	var (
		fit      *fit
		frontier sampler.Frontier
	)
	if err := parallel.Try(
		func() (err error) { fit, err = e.refit(ctx, runs); return err },
		func() (err error) { frontier, err = runs.frontier(ctx, min(moved/2+1, mostMoves), r); return err },
	); err != nil {
		return Rows{}, err
	}
	moves := frontier.Moves(fit.smooth(), r)
	if summit := st.Climb.summit(); summit != nil && st.Step == 0 {
		moves, moved = sampler.Around(summit), max(n-leastBatch, n/2)
	}
	filled := int(fit.kernelShare * float64(n-moved))
	err = errors.Join(
		e.drawMixture(ctx, &batch, fit.smooth(), fitted, n-moved-filled, r),
		e.drawMixture(ctx, &batch, fit.kernels, filling, filled, r),
		e.drawMixture(ctx, &batch, moves, moving, moved, r),
	)
	return batch, err
}

// latestFits is how many rounds show what the next fit will give.
const latestFits = 3

// fittedOutputs returns the valid outputs of draws from the latest few fits.
func (e *Exploration) fittedOutputs() (outputs rows.Matrix) {
	fitted := e.state.Search.Fitted
	for _, s := range fitted[max(len(fitted)-latestFits, 0):] {
		outputs.Extend(e.validOutputs(s))
	}
	return outputs
}

// tellParts adds the answered rows of a batch to the pool, part by part. It
// returns those that came from the proposal.
func (e *Exploration) tellParts(answered Rows) (proposed span) {
	st, search := &e.state, &e.state.Search
	proposed, search.Moved = span{st.Pool.Len(), st.Pool.Len()}, span{}
	for _, p := range search.Asked {
		n := min(p.Rows, answered.Len())
		told := answered.Slice(0, n)
		told, answered = told.Filter(told.made), answered.Slice(n, answered.Len())
		added := span{st.Pool.Len(), st.Pool.Len() + told.Len()}
		st.Pool.Extend(told)
		search.Pool.Add(told.Probits, p.Source)
		switch p.Role {
		case fitted:
			search.Fitted, proposed.Hi = append(search.Fitted, added), added.Hi
		case filling:
			proposed.Hi = added.Hi
		case moving:
			search.Moved = added
		}
	}
	search.Asked = nil
	search.First += search.Pool.Forget(rememberedRows)
	return proposed
}

// adoptRows gives the sampler the rows of the pool whose proposals are not known:
// those made earlier, or by a release that kept no record of them.
func (e *Exploration) adoptRows(ctx context.Context) error {
	st, pool := &e.state, &e.state.Search.Pool
	unknown := func(upTo int) rows.Matrix { return st.Pool.Probits.Slice(min(e.sampledRows().Hi, upTo), upTo) }
	if err := pool.Adopt(ctx, unknown(st.UniformRows.Lo)); err != nil {
		return err
	}
	if uniform := unknown(st.UniformRows.Hi); uniform.Rows > 0 {
		prior, err := sampler.Draw(ctx, e.problem.Space, nil, 1, e.rand("adopt"))
		if err != nil {
			return err
		}
		pool.Add(uniform, prior.Source)
	}
	return pool.Adopt(ctx, unknown(st.Pool.Len()))
}
