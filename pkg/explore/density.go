package explore

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

const (
	// cellPoints is how many points average the density over a discrete cell.
	cellPoints = 128
	// normalisingDraws is how many draws measure the share that is feasible.
	normalisingDraws = 100_000
)

// LogDensity returns the logarithm of the proposal's density at each point: per
// unit of each continuous parameter, and a probability in the discrete ones. It
// is −Inf where the proposal never draws. With discrete parameters or
// constraints it rests on an integral that is estimated to about 1%.
func (p Proposal) LogDensity(ctx context.Context, points rows.Matrix) ([]float64, error) {
	s := p.Space
	logFeasible, err := p.logFeasible(ctx)
	if err != nil {
		return nil, err
	}
	offsets := rows.New(1, s.Dim())
	if slices.ContainsFunc(s.Free(), s.Discrete) {
		offsets = space.Sobol(cellPoints, s.Dim())
	}
	logs, feasible := make([]float64, points.Rows), s.Feasible(points)
	const chunk = 1024
	for lo := 0; lo < points.Rows && ctx.Err() == nil; lo += chunk {
		part := points.Slice(lo, min(lo+chunk, points.Rows))
		unit, logStretch := spreadOverCells(s, part, offsets)
		inCells := logUnitDensity(p.Flow, mapped(unit, scoreOf))
		for i := range part.Rows {
			logs[lo+i] = math.Inf(-1)
			if feasible[lo+i] && s.Inside(part.Row(i)) {
				mean := floats.LogSumExp(inCells[i*offsets.Rows:][:offsets.Rows]) - math.Log(float64(offsets.Rows))
				logs[lo+i] = mean - logStretch[i] - logFeasible
			}
		}
	}
	return logs, ctx.Err()
}

// spreadOverCells returns a unit point for each point and offset, placed by the
// offset within the cells of the discrete values. It also returns the logarithm
// of the user's units to one unit of volume, at each point.
func spreadOverCells(s *space.Space, points, offsets rows.Matrix) (unit rows.Matrix, logStretch []float64) {
	centres := s.Unit(points)
	unit, logStretch = rows.New(points.Rows*offsets.Rows, s.Dim()), make([]float64, points.Rows)
	for i := range points.Rows {
		if !s.Inside(points.Row(i)) {
			continue
		}
		for j, parameter := range s.Free() {
			lo, hi := centres.At(i, j), centres.At(i, j)
			if s.Discrete(parameter) {
				lo, hi = s.Cell(parameter, points.At(i, parameter))
				logStretch[i] -= math.Log(hi - lo)
			} else {
				logStretch[i] += math.Log(s.Slope(parameter, lo))
			}
			for k := range offsets.Rows {
				unit.Row(i*offsets.Rows + k)[j] = lo + (hi-lo)*(offsets.At(k, j)+0.5/cellPoints)
			}
		}
	}
	return unit, logStretch
}

// logUnitDensity returns ln q(x) − ln φ(x): the density of a flow, or of the
// uniform proposal if that is nil, on the unit cube.
func logUnitDensity(f *flow.Flow, scores rows.Matrix) []float64 {
	if f == nil {
		return make([]float64, scores.Rows)
	}
	logs := f.LogDensity(scores)
	for i := range logs {
		for _, x := range scores.Row(i) {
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
			guide, err = mixtureFlow(ctx, feasible.Scores, nil, fittedRows)
		}
		if err != nil {
			return 0, err
		}
	}
	scores := guide.Push(guide.Draw(normalisingDraws, r))
	logs := logUnitDensity(p.Flow, scores)
	floats.Sub(logs, logUnitDensity(guide, scores))
	for i, feasible := range p.Space.Feasible(p.Space.Points(mapped(scores, unitOf))) {
		if !feasible {
			logs[i] = math.Inf(-1)
		}
	}
	return floats.LogSumExp(logs) - math.Log(normalisingDraws), nil
}

// mixtureFlow returns a flow with no layers, fitted to scores.
func mixtureFlow(ctx context.Context, scores rows.Matrix, weights []float64, size float64) (*flow.Flow, error) {
	f, err := flow.New(flow.Architecture{Dim: scores.Cols, Masks: flow.Coupling, Hidden: 4}, 0)
	if err != nil {
		return nil, err
	}
	base, err := fitMixture(ctx, scores, weights, size, true, 0)
	if err != nil {
		return nil, err
	}
	return f, f.SetBase(base)
}

// Even maps points to unit coordinates in which the proposal, constraints aside,
// is uniform: back through the flow, and then each coordinate through its
// distribution function given those before it (Rosenblatt 1952).
func (p Proposal) Even(points rows.Matrix) rows.Matrix {
	even := p.Space.Unit(points)
	if p.Flow == nil {
		return even
	}
	latent, base := p.Flow.Latent(mapped(even, scoreOf)), p.Flow.Base()
	logShares, white := make([]float64, len(base)), rows.New(len(base), latent.Cols)
	for i := range latent.Rows {
		for k, c := range base {
			logShares[k] = math.Log(c.Weight)
		}
		for j, z := range latent.Row(i) {
			total, below := floats.LogSumExp(logShares), 0.0
			for k, c := range base {
				w := (z - c.Mean[j] - floats.Dot(c.Factor[j][:j], white.Row(k)[:j])) / c.Factor[j][j]
				white.Row(k)[j] = w
				below += math.Exp(logShares[k]-total) * distuv.UnitNormal.CDF(w)
				logShares[k] -= w*w/2 + math.Log(c.Factor[j][j])
			}
			even.Row(i)[j] = below
		}
	}
	return even
}
