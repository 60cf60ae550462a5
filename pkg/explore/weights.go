package explore

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// target is weighted runs that stand for the proposal which has even outputs and is
// closest to the prior p:
//
//	q(θ) ∝ p(θ) / p_Y(y(θ)),   with p_Y the density of outputs under the prior.
type target struct {
	frame *entropy.Frame
	// places are the runs' outputs in the frame.
	probits, places rows.Matrix
	// volumes is the share of all outputs reached that each run stands for. So
	// weighted, the outputs are even.
	volumes []float64
	// measuring moves that weight, among runs with like outputs, to those that the
	// prior would give. That leaves few with any, so covering moves only a part.
	measuring, covering []float64
	// logWeights holds ln p − ln q̄, raised for a run that stands for others too light to keep.
	logWeights []float64
	// near lists the runs with the nearest outputs, and boxes divides them all.
	// Both are empty if the runs are too few.
	near  entropy.Neighbours
	boxes *partition
	// allVolumes is volumes for every row that the sampler holds.
	allVolumes []float64
}

const (
	// volumeNeighbour is small because a ball at the edge of the outputs reaches
	// outside them, and is too large by more the more neighbours it must hold. The
	// noise of a small ball does no harm: it cancels the chance gaps in the runs.
	volumeNeighbour = 2
	// likeRuns is how many neighbours count as having like outputs.
	likeRuns = 12
	// weightedRows is how many weighted runs are enough.
	weightedRows = 16_000
)

// weigh weights the valid runs that the sampler holds.
func (e *Exploration) weigh(ctx context.Context, frame *entropy.Frame) (*target, error) {
	st, seed, held := &e.state, e.problem.Seed, e.sampledRows()
	sampled := st.Pool.Slice(held.Lo, held.Hi)
	valid := sampled.where(sampled.succeeded)
	w := &target{frame: frame, allVolumes: make([]float64, sampled.Len())}
	if len(valid) < leastBatch/2 || frame.Dim == 0 { // too few to have neighbours
		even := sampler.Shares(make([]float64, len(valid)))
		w.probits, w.volumes, w.measuring, w.covering = sampled.Probits.Pick(valid), even, even, even
		return w, nil
	}
	estimate, err := frame.Estimate(ctx, sampled.validOutputs(), volumeNeighbour, seed)
	if err != nil {
		return nil, err
	}
	for i, volume := range sampler.CappedShares(estimate.Terms) {
		w.allVolumes[valid[i]] = volume
	}
	var kept []int
	kept, w.volumes = sampler.Thinned(w.allVolumes, min(weightedRows, 4*len(valid)))
	w.probits, w.places = sampled.Probits.Pick(kept), frame.Dequantise(sampled.Outputs.Pick(kept), seed)
	w.logWeights = lists.Pick(st.Search.Pool.LogWeights(), kept)

	// A box at this depth holds enough runs for its weight and mean to be kept.
	const runsPerNumber, deepest, finerLevels = 10, 7, 2
	depth := min(max(int(math.Log2(sampler.EffectiveSize(w.volumes)/runsPerNumber/float64(w.places.Cols+1))), 0), deepest)
	parallel.Do(
		func() { w.boxes = newPartition(w.places, w.volumes, depth+finerLevels) },
		func() { err = w.findNeighbours(ctx) },
	)
	if err != nil {
		return nil, err
	}
	parallel.Do(func() {
		tilts := overMedian(w.logWeights, w.near)
		if len(st.Work) >= held.Hi {
			floats.Add(tilts, slowness(lists.Pick(st.Work[held.Lo:], kept), w.near))
		}
		w.covering = w.tilted(tilts, depth)
	}, func() {
		w.measuring = w.tilted(overMean(w.logWeights, w.near), depth)
	})
	raised := lists.Pick(w.allVolumes, kept)
	simd.Div(raised, w.volumes, raised)
	simd.Log(raised, raised)
	simd.Add(w.logWeights, w.logWeights, raised)
	return w, nil
}

func (w *target) findNeighbours(ctx context.Context) error {
	index, err := entropy.NewIndex(ctx, w.places)
	if err == nil {
		w.near, err = index.Neighbours(ctx, min(likeRuns, w.places.Rows-1))
	}
	return err
}

// byRank calls use for stretches of the runs. Row k of its matrix holds the value
// at each one's k-th neighbour, so that a vector kernel serves many runs at once.
func byRank(values []float64, near entropy.Neighbours, use func(lo, hi int, others rows.Matrix)) {
	const stretch = 128
	scratch := make([]float64, near.K*stretch)
	for lo := 0; lo < len(values); lo += stretch {
		hi := min(lo+stretch, len(values))
		others := rows.Matrix{Rows: near.K, Cols: hi - lo, Data: scratch[:near.K*(hi-lo)]}
		for i := range others.Cols {
			for k, other := range near.Indices[(lo+i)*near.K:][:near.K] {
				others.Data[k*others.Cols+i] = values[other]
			}
		}
		use(lo, hi, others)
	}
}

// overMean returns the logarithm of each weight over the sum of it and its neighbours'.
func overMean(logWeights []float64, near entropy.Neighbours) []float64 {
	sums := make([]float64, len(logWeights))
	byRank(logWeights, near, func(lo, hi int, others rows.Matrix) {
		for k := range others.Rows {
			ratios := others.Row(k)
			simd.Sub(ratios, ratios, logWeights[lo:hi])
			simd.Exp(ratios, ratios)
			simd.Add(sums[lo:hi], sums[lo:hi], ratios)
		}
	})
	simd.Log1p(sums, sums)
	for i, sum := range sums {
		sums[i] = -min(sum, 50)
	}
	return sums
}

// overMedian returns the logarithm of each weight over the median of its
// neighbours', within bounds that leave at least half of the runs counting.
func overMedian(logWeights []float64, near entropy.Neighbours) []float64 {
	const least, most = -2, 0.5
	excess := make([]float64, len(logWeights))
	byRank(logWeights, near, func(lo, hi int, others rows.Matrix) {
		spare := excess[lo:hi]
		for k := range near.K/2 + 1 { // a selection sort of every column, as far as the median
			for later := k + 1; later < near.K; later++ {
				copy(spare, others.Row(k))
				simd.Min(others.Row(k), spare, others.Row(later))
				simd.Max(others.Row(later), spare, others.Row(later))
			}
		}
		for i, own := range logWeights[lo:hi] {
			excess[lo+i] = min(max(own-(others.At(near.K/2, i)+others.At((near.K-1)/2, i))/2, least), most)
		}
	})
	return excess
}

// tilted returns the volumes times the exponentials of some logarithms. Each box
// at the given depth keeps its weight and its mean outputs.
func (w *target) tilted(logs []float64, depth int) []float64 {
	shares := slices.Clone(w.volumes)
	parallel.Each(1<<depth, 1, func(_, box, _ int) {
		members := w.boxes.members[1<<depth+box]
		if len(members) < leastBatch {
			return
		}
		volumes, own := lists.Pick(w.volumes, members), make([]float64, len(members))
		simd.Log(own, volumes)
		simd.Add(own, own, lists.Pick(logs, members))
		for k, share := range rake(own, w.places.Pick(members), volumes) {
			shares[members[k]] = share * w.boxes.weights[1<<depth+box]
		}
	})
	return shares
}

// rake returns shares in proportion to exp(log + λ·place), with λ such that their
// mean place is about that under the wanted weights. Without it, weight would
// slide to the side of a box that the prior favours. It overwrites logs.
func rake(logs []float64, places rows.Matrix, wanted []float64) []float64 {
	const sweeps, longestStep = 4, 0.5 // the second for each deviation of the places
	columns, shares := make([][]float64, places.Cols), sampler.Shares(slices.Clone(logs))
	squares := rows.New(places.Cols, places.Rows)
	for j := range columns {
		columns[j] = places.Column(j)
		mean, deviation := stat.PopMeanStdDev(columns[j], wanted)
		simd.AddConst(columns[j], -mean, columns[j])
		simd.Scale(columns[j], 1/max(deviation, 1e-9), columns[j])
		simd.Mul(squares.Row(j), columns[j], columns[j])
	}
	for range sweeps {
		for j, column := range columns {
			mean := simd.Dot(column, shares)
			variance := max(simd.Dot(squares.Row(j), shares)-mean*mean, 0)
			simd.Axpy(logs, -min(max(mean/(variance+0.1), -longestStep), longestStep), column)
			copy(shares, logs)
			sampler.Shares(shares)
		}
	}
	return shares
}
