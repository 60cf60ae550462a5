package explore

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// normalisingDraws is how many draws measure the share that is kept.
const normalisingDraws = 100_000

// logKept returns the logarithm of the share of the flow's draws that the proposal keeps.
func (p Proposal) logKept(ctx context.Context) (float64, error) {
	feasible, _, err := sampler.LogFeasible(ctx, p.Space, p.Flow, normalisingDraws)
	if err != nil {
		return 0, err
	}
	reached, err := sampler.LogReached(ctx, p.Space, p.Flow, normalisingDraws)
	return feasible + reached, err
}

// LogDensity returns the logarithm of the proposal's density at each point: per
// unit of each continuous parameter, and a probability in the discrete ones. It
// is −Inf where the proposal never draws. With discrete parameters or
// rejected draws it rests on an integral that is estimated, mostly to 1%.
func (p Proposal) LogDensity(ctx context.Context, points rows.Matrix) ([]float64, error) {
	s := p.Space
	logKept, err := p.logKept(ctx)
	if err != nil {
		return nil, err
	}
	cells := p.newCells()
	logs, feasible := slices.Repeat([]float64{math.Inf(-1)}, points.Rows), s.Feasible(points)
	const chunk = 256
	for lo := 0; lo < points.Rows && ctx.Err() == nil; lo += chunk {
		var (
			drawn      []int
			probits    rows.Matrix
			logWeights []float64
		)
		for i := lo; i < min(lo+chunk, points.Rows); i++ {
			if feasible[i] && s.Inside(points.Row(i)) {
				drawn, logWeights = append(drawn, i), append(logWeights, cells.integrate(&probits, points.Row(i))...)
			}
		}
		if drawn == nil {
			continue
		}
		floats.Add(logWeights, sampler.LogRatio(p.Flow, probits))
		for k, reached := range sampler.Reached(s, probits) {
			if !reached && p.Flow != nil {
				logWeights[k] = math.Inf(-1)
			}
		}
		for k, i := range drawn {
			logs[i] = floats.LogSumExp(logWeights[k*cells.offsets.Rows:][:cells.offsets.Rows]) - logKept
		}
	}
	return logs, ctx.Err()
}

// Rosenblatt maps points to unit coordinates in which the proposal, constraints aside,
// is uniform: back through the flow, and then each coordinate through its
// distribution function given those before it (Rosenblatt 1952).
func (p Proposal) Rosenblatt(points rows.Matrix) rows.Matrix {
	even := p.Space.Unit(points)
	if p.Flow == nil {
		return even
	}
	latent, base := p.Flow.Latent(sampler.ProbitsOfUnit(even)), p.Flow.Base()
	for k, c := range base {
		base[k] = c.Dense()
	}
	logShares, whitened := make([]float64, len(base)), rows.New(len(base), latent.Cols)
	for i := range latent.Rows {
		for k, c := range base {
			logShares[k] = math.Log(c.Weight)
		}
		for j, z := range latent.Row(i) {
			total, below := floats.LogSumExp(logShares), 0.0
			for k, c := range base {
				w := (z - c.Mean[j] - floats.Dot(c.Factor[j][:j], whitened.Row(k)[:j])) / c.Factor[j][j]
				whitened.Row(k)[j] = w
				below += math.Exp(logShares[k]-total) * distuv.UnitNormal.CDF(w)
				logShares[k] -= w*w/2 + math.Log(c.Factor[j][j])
			}
			even.Row(i)[j] = below
		}
	}
	return even
}
