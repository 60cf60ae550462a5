package explore

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// mostMoves is how many runs a round's local moves start from.
const mostMoves = 64

// frontier picks n runs, most often those furthest from the middle of their
// neighbours: the ones at the edge of the outputs reached, or alone.
func (w *target) frontier(ctx context.Context, n int, r *rand.Rand) (f sampler.Frontier, err error) {
	if w.boxes == nil {
		return sampler.Frontier{Probits: w.probits.Pick(sampler.Resample(w.covering, n, r))}, nil
	}
	offsets, logs := rows.New(w.places.Rows, w.places.Cols), make([]float64, w.places.Rows)
	const power = 4
	for i := range logs {
		neighbours, _ := w.near.Of(i)
		for j, y := range w.places.Row(i) {
			offset := 0.0
			for _, other := range neighbours {
				offset += y - w.places.At(int(other), j)
			}
			offsets.Row(i)[j], logs[i] = offset, logs[i]+offset*offset
		}
	}
	simd.AddConst(logs, 1e-200, logs)
	simd.Log(logs, logs)
	simd.Scale(logs, power/2, logs)
	picked := sampler.Resample(sampler.CappedShares(logs), n, r)
	f.Probits, f.Outwards = w.probits.Pick(picked), offsets.Pick(picked)
	for i := range n {
		floats.Scale(1/(floats.Norm(f.Outwards.Row(i), 2)+1e-100), f.Outwards.Row(i))
	}
	f.Trends, err = sampler.Trends(ctx, w.probits, w.places, w.covering)
	return f, err
}

// movingShare returns the share of a round to spend on local moves. It grows if
// the last round's found more new outputs than its other runs, and else shrinks.
func (e *Exploration) movingShare(w *target) float64 {
	const least, first, most = 0.05, 0.25, 0.5
	st := &e.state
	yield := func(s span) float64 {
		return floats.Sum(w.allVolumes[max(s.Lo-st.Search.First, 0):max(s.Hi-st.Search.First, 0)]) / float64(s.Hi-s.Lo)
	}
	ratio := yield(st.Search.Moved) / yield(st.LatestRows)
	if math.IsNaN(ratio) {
		return first
	}
	return min(max(st.Search.MovingShare*ratio, least), most)
}
