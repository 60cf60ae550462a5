package explore

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// normalisingDraws is how many draws measure the share that is feasible.
const normalisingDraws = 100_000

// LogDensity returns the logarithm of the proposal's density at each point: per
// unit of each continuous parameter, and a probability in the discrete ones. It
// is −Inf where the proposal never draws. With discrete parameters or
// constraints it rests on an integral that is estimated, mostly to 1%.
func (p Proposal) LogDensity(ctx context.Context, points rows.Matrix) ([]float64, error) {
	s := p.Space
	logFeasible, err := p.logFeasible(ctx)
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
		floats.Add(logWeights, logUnitDensity(p.Flow, probits))
		for k, i := range drawn {
			logs[i] = floats.LogSumExp(logWeights[k*cells.offsets.Rows:][:cells.offsets.Rows]) - logFeasible
		}
	}
	return logs, ctx.Err()
}

// logUnitDensity returns ln q(x) − ln φ(x): the density of a flow, or of the
// uniform proposal if that is nil, on the unit cube.
func logUnitDensity(f *flow.Flow, probits rows.Matrix) []float64 {
	if f == nil {
		return make([]float64, probits.Rows)
	}
	logs := f.LogDensity(probits)
	for i := range logs {
		for _, x := range probits.Row(i) {
			logs[i] -= distuv.UnitNormal.LogProb(x)
		}
	}
	return logs
}

// logFeasible returns the logarithm of the share of the proposal's unrestricted
// draws that meet the constraints. For uniform draws that can be too small to
// count, so it is found by importance sampling from a fit to feasible ones.
func (p Proposal) logFeasible(ctx context.Context) (float64, error) {
	if !p.Space.Constrained() {
		return 0, nil
	}
	r, guide := random.Rand(0, "feasible"), p.Flow
	if guide == nil {
		feasible, err := p.draw(ctx, fittedRows, r)
		if err == nil {
			guide, err = mixtureFlow(ctx, feasible.Probits, nil, fittedRows)
		}
		if err != nil {
			return 0, err
		}
	}
	probits := guide.Push(guide.Draw(normalisingDraws, r))
	logs := logUnitDensity(p.Flow, probits)
	floats.Sub(logs, logUnitDensity(guide, probits))
	for i, feasible := range p.Space.Feasible(p.Space.Points(mapped(probits, unitOf))) {
		if !feasible {
			logs[i] = math.Inf(-1)
		}
	}
	return floats.LogSumExp(logs) - math.Log(normalisingDraws), nil
}

// Rosenblatt maps points to unit coordinates in which the proposal, constraints aside,
// is uniform: back through the flow, and then each coordinate through its
// distribution function given those before it (Rosenblatt 1952).
func (p Proposal) Rosenblatt(points rows.Matrix) rows.Matrix {
	even := p.Space.Unit(points)
	if p.Flow == nil {
		return even
	}
	latent, base := p.Flow.Latent(mapped(even, probitOf)), p.Flow.Base()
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
