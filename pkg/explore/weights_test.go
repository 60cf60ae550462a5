package explore

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
)

func TestWeightsAreSetAgainstTheirNeighbours(t *testing.T) {
	r, logs := random.Rand(1, "neighbours"), make([]float64, 300)
	for i := range logs {
		logs[i] = r.NormFloat64()
	}
	for _, k := range []int{1, 4, 7, 12} {
		near := entropy.Neighbours{K: k}
		for range k * len(logs) {
			near.Indices = append(near.Indices, r.Int32N(int32(len(logs))))
		}
		byMean, byMedian := overMean(logs, near), overMedian(logs, near)
		for i, own := range logs {
			var others []float64
			for _, other := range near.Indices[i*k:][:k] {
				others = append(others, logs[other])
			}
			slices.Sort(others)
			testkit.Near(t, "over the median", byMedian[i], min(max(own-(others[k/2]+others[(k-1)/2])/2, -2), 0.5), 1e-12)
			testkit.Near(t, "over the sum", byMean[i], own-floats.LogSumExp(append(others, own)), 1e-12)
		}
	}
}

func TestAPartitionHalvesTheWeightAcrossTheWidestCoordinate(t *testing.T) {
	r, points, weights := random.Rand(2, "boxes"), rows.New(1000, 2), make([]float64, 1000)
	for i := range weights {
		weights[i] = r.Float64()
		copy(points.Row(i), []float64{r.Float64(), 3 * r.Float64()})
	}
	p := newPartition(points, weights, 4)
	if p.axes[1] != 1 {
		t.Errorf("the first cut is across coordinate %d", p.axes[1])
	}
	for node, count := range p.count(points) {
		if int(count) != len(p.members[node]) || node > 1 && math.Abs(p.weights[node]-p.weights[node/2]/2) > 0.5 {
			t.Errorf("node %d has %d members of weight %g, and %g points within its cuts", node, len(p.members[node]), p.weights[node], count)
		}
	}
}
